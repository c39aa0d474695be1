//! Which architectures to build when the caller names none.

use crate::error::{Error, Result};
use std::env;
use wavesmith_object::{Arch, InstalledGpu};

/// ROCm on WSL2 runs RDNA 3 and 4 only, and is new enough for generic targets.
const ON_WSL2: &str = "gfx11-generic,gfx12-generic";

/// The environment variables that [`default`] depends on.
pub(crate) fn variables() -> impl Iterator<Item = String> {
    InstalledGpu::variables().chain(["WAVESMITH_ARCH".to_owned()])
}

/// The architectures, and a sentence for the user if they were a guess.
pub(crate) fn default() -> Result<(Vec<Arch>, Option<String>)> {
    if let Some(list) = env::var_os("WAVESMITH_ARCH").filter(|list| !list.is_empty()) {
        let archs = Arch::parse_list(&list.to_string_lossy());
        return Ok((
            archs.map_err(|cause| Error::Setup(format!("WAVESMITH_ARCH: {cause}")))?,
            None,
        ));
    }
    let gpus = InstalledGpu::all();
    let mut names: Vec<_> = gpus.iter().filter_map(|gpu| gpu.arch().ok()).map(Arch::name).collect();
    names.sort_unstable();
    names.dedup();
    let (list, reason) = match gpus.first() {
        None if InstalledGpu::are_hidden() => {
            (ON_WSL2.to_owned(), "WSL2 does not say which GPU it has".to_owned())
        }
        None => (Arch::DEFAULT.to_string(), "there is no AMD GPU here".to_owned()),
        Some(gpu) if names.is_empty() => (
            Arch::DEFAULT.to_string(),
            format!("this machine's {} is not supported", gpu.processor),
        ),
        Some(_) if gpus.iter().any(|gpu| gpu.processor != gpu.hardware) => {
            (names.join(","), "HSA_OVERRIDE_GFX_VERSION says so".to_owned())
        }
        Some(_) => (names.join(","), "that is what this machine has".to_owned()),
    };
    let note = format!("kernels are built for {list}, as {reason}; set WAVESMITH_ARCH to choose");
    Ok((Arch::parse_list(&list)?, Some(note)))
}
