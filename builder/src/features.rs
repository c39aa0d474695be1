//! The features that cargo turned on for a kernel crate, beyond those that its host asked for.

use crate::error::{Error, Result};
use crate::files;
use crate::package::KernelCrate;
use std::collections::BTreeSet;
use std::path::Path;
use wavesmith_object::Arch;

impl KernelCrate {
    /// The features that its device build has: those asked for, and those that they turn on.
    pub(crate) fn active_features(&self) -> BTreeSet<String> {
        let mut wanted: Vec<_> = self.features.iter().map(String::as_str).collect();
        wanted.extend(self.default_features.then_some("default"));
        let mut active = BTreeSet::new();
        while let Some(feature) = wanted.pop() {
            if let Some(implied) = self.package.features.get(feature)
                && active.insert(feature.to_owned())
            {
                wanted.extend(implied.iter().filter_map(|entry| entry.split('/').next()));
            }
        }
        active
    }

    /// Turns on each of `features` that compiles for `arch`, and gives the others. Another host
    /// crate may have asked for one such as `std`, and that must not fail the build.
    pub(crate) fn add_features_that_compile(
        &mut self,
        features: &[String],
        arch: Arch,
        root: &Path,
    ) -> Result<Vec<String>> {
        let _lock = files::lock(root)?;
        let mut groups = vec![features];
        groups.extend(features.chunks(1).filter(|_| features.len() > 1));
        for group in groups {
            let (before, active) = (self.features.len(), self.active_features());
            self.features.extend(group.iter().filter(|it| !active.contains(*it)).cloned());
            if self.features.len() == before {
                continue;
            }
            match self.compile(arch, root) {
                Ok(_) => {}
                Err(Error::Compile { .. }) => self.features.truncate(before),
                Err(other) => return Err(other),
            }
        }
        let active = self.active_features();
        Ok(features.iter().filter(|it| !active.contains(*it)).cloned().collect())
    }
}
