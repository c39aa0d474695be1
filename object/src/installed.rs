//! The AMD GPUs of this machine, read from sysfs so that the answer does not depend on HIP.

use crate::{Arch, Error};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// What makes ROCm take every GPU for another. With `_N` after it, it is for the driver's node N.
const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

/// An AMD GPU that the kernel's compute driver knows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstalledGpu {
    /// The processor that ROCm takes it for, such as `gfx942`.
    pub processor: String,
    /// The processor that it is. `HSA_OVERRIDE_GFX_VERSION` makes the two differ.
    pub hardware: String,
}

fn sysfs() -> PathBuf {
    env::var_os("WAVESMITH_SYSFS").unwrap_or("/sys".into()).into()
}

/// The driver's nodes, by number. CPUs are among them.
fn nodes() -> impl Iterator<Item = (u32, PathBuf)> {
    let folder = sysfs().join("class/kfd/kfd/topology/nodes");
    (0..).map(move |node| (node, folder.join(node.to_string()))).take_while(|it| it.1.is_dir())
}

fn processor([major, minor, stepping]: [u32; 3]) -> String {
    format!("gfx{major}{minor:x}{stepping:x}")
}

/// Reads `10.3.0`. ROCm refuses to start on anything else, and says so itself.
fn overriding(text: &str) -> Option<String> {
    let numbers: Option<Vec<u32>> = text.split('.').map(|it| it.trim().parse().ok()).collect();
    Some(processor(numbers?.try_into().ok()?))
}

fn hardware(properties: &str) -> Option<String> {
    let value = properties.lines().find_map(|line| line.strip_prefix("gfx_target_version "))?;
    let version = value.trim().parse::<u32>().ok().filter(|&version| version != 0)?;
    Some(processor([version / 10_000, version / 100 % 100, version % 100]))
}

impl InstalledGpu {
    /// The GPUs of this machine, in the driver's order.
    ///
    /// `WAVESMITH_SYSFS` names a folder to read in place of `/sys`.
    pub fn all() -> Vec<Self> {
        nodes().filter_map(|(node, folder)| Self::at(node, &folder)).collect()
    }

    fn at(node: u32, folder: &Path) -> Option<Self> {
        // A container hides the properties of the GPUs that it was not given.
        let hardware = hardware(&fs::read_to_string(folder.join("properties")).ok()?)?;
        let setting = env::var(format!("{OVERRIDE}_{node}")).or_else(|_| env::var(OVERRIDE));
        let processor = setting.ok().and_then(|text| overriding(&text));
        Some(Self { processor: processor.unwrap_or_else(|| hardware.clone()), hardware })
    }

    /// Whether this is WSL2, where a GPU is reached through Windows and [`Self::all`] finds none.
    pub fn are_hidden() -> bool {
        let is_real = env::var_os("WAVESMITH_SYSFS").is_none();
        sysfs().join("class/misc/dxg").exists() || is_real && Path::new("/dev/dxg").exists()
    }

    /// The environment variables that [`Self::all`] depends on.
    #[doc(hidden)]
    pub fn variables() -> impl Iterator<Item = String> {
        let by_node = nodes().map(|(node, _)| format!("{OVERRIDE}_{node}"));
        by_node.chain([OVERRIDE, "WAVESMITH_SYSFS"].map(String::from))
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
            hardware(&format!("simd_count 4\ngfx_target_version {version}\nvendor_id 1\n"))
        };
        assert_eq!(name(90010).as_deref(), Some("gfx90a"));
        assert_eq!(name(110501).as_deref(), Some("gfx1151"));
        assert_eq!(name(0), None, "a CPU node");
    }

    #[test]
    fn overrides_are_three_decimal_numbers() {
        assert_eq!(overriding("10.3.0").as_deref(), Some("gfx1030"));
        assert_eq!(overriding("9.0.10").as_deref(), Some("gfx90a"));
        for wrong in ["", "10.3", "10.3.0.1", "9.0.a", "gfx1030"] {
            assert_eq!(overriding(wrong), None, "{wrong}");
        }
    }
}
