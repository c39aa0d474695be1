//! The AMD GPUs of this machine, read from sysfs so that the answer does not depend on HIP.

use crate::{Arch, Error};
use std::{fs, path::Path};

/// An AMD GPU that the kernel's compute driver knows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstalledGpu {
    /// Its processor name, such as `gfx942`.
    pub processor: String,
}

impl InstalledGpu {
    /// The GPUs of this machine, in the driver's order.
    ///
    /// `WAVESMITH_SYSFS` names a folder to read in place of `/sys`.
    pub fn all() -> Vec<Self> {
        Self::under(Path::new(&std::env::var_os("WAVESMITH_SYSFS").unwrap_or("/sys".into())))
    }

    fn under(sysfs: &Path) -> Vec<Self> {
        let nodes = sysfs.join("class/kfd/kfd/topology/nodes");
        let folders = (0..).map(|node| nodes.join(format!("{node}"))).take_while(|f| f.is_dir());
        // A container hides the properties of the GPUs that it was not given.
        let properties =
            folders.filter_map(|node| fs::read_to_string(node.join("properties")).ok());
        properties.filter_map(|text| Self::from_properties(&text)).collect()
    }

    fn from_properties(text: &str) -> Option<Self> {
        let value = text.lines().find_map(|line| line.strip_prefix("gfx_target_version "))?;
        let version = value.trim().parse::<u32>().ok().filter(|&version| version != 0)?;
        let (major, minor, stepping) = (version / 10_000, version / 100 % 100, version % 100);
        Some(Self { processor: format!("gfx{major}{minor:x}{stepping:x}") })
    }

    /// Its architecture, if it is in the table.
    pub fn arch(&self) -> Result<Arch, Error> {
        self.processor.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn target_versions_become_processor_names() {
        let name = |version| {
            let text = format!("simd_count 4\ngfx_target_version {version}\nvendor_id 4098\n");
            InstalledGpu::from_properties(&text).map(|gpu| gpu.processor)
        };
        assert_eq!(name(90010).as_deref(), Some("gfx90a"));
        assert_eq!(name(110501).as_deref(), Some("gfx1151"));
        assert_eq!(name(0), None, "a CPU node");
    }
}
