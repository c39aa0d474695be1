//! All target-specific code. Each target supplies the same primitives, and imports none of the
//! modules that are built on them.

#[cfg(target_arch = "amdgpu")]
#[path = "amdgpu/mod.rs"]
mod vendor;
#[cfg(target_arch = "nvptx64")]
#[path = "nvptx/mod.rs"]
mod vendor;

#[cfg(any(target_arch = "amdgpu", target_arch = "nvptx64"))]
mod gpu;
#[cfg(any(target_arch = "amdgpu", target_arch = "nvptx64"))]
pub(crate) use gpu::*;
#[cfg(any(target_arch = "amdgpu", target_arch = "nvptx64"))]
pub use gpu::{Record, lds_bytes};

#[cfg(not(any(target_arch = "amdgpu", target_arch = "nvptx64")))]
mod host;
#[cfg(not(any(target_arch = "amdgpu", target_arch = "nvptx64")))]
pub use host::lds_bytes;
#[cfg(not(any(target_arch = "amdgpu", target_arch = "nvptx64")))]
pub(crate) use host::*;

pub mod dpp;
mod held;
mod order;
pub mod raw;
mod terms;

pub use held::Held;
pub use order::{Order, Scope};
pub(crate) use terms::*;

#[cfg(all(
    any(target_arch = "amdgpu", target_arch = "nvptx64"),
    not(any(wavesmith_wave = "32", wavesmith_wave = "64"))
))]
compile_error!(
    "a plain `cargo build` miscompiles GPU kernels; build this crate with `wavesmith-builder`"
);

/// The lanes in a wave: 64 on CDNA, 32 on RDNA and NVIDIA. It is 64 on the host, whatever the GPU,
/// so types that host and device share must not depend on it.
#[doc(alias = "warpSize")]
pub const WAVE_SIZE: usize = if cfg!(wavesmith_wave = "32") { 32 } else { 64 };

/// Gives an item the symbol name by which the link stage finds it, in device builds only.
#[doc(hidden)]
#[macro_export]
#[cfg(any(target_arch = "amdgpu", target_arch = "nvptx64"))]
macro_rules! __export {
    ($symbol:expr, $item:item) => {
        #[unsafe(export_name = $symbol)]
        $item
    };
}

/// Gives an item the symbol name by which the link stage finds it, in device builds only.
#[doc(hidden)]
#[macro_export]
#[cfg(not(any(target_arch = "amdgpu", target_arch = "nvptx64")))]
macro_rules! __export {
    ($symbol:expr, $item:item) => {
        #[allow(dead_code)]
        $item
    };
}
