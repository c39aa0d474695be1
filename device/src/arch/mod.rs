//! All target-specific code. Each target supplies the same primitives.

#[cfg(target_arch = "amdgpu")]
mod amdgpu;
#[cfg(target_arch = "amdgpu")]
pub use amdgpu::lds_bytes;
#[cfg(target_arch = "amdgpu")]
pub(crate) use amdgpu::*;

#[cfg(not(target_arch = "amdgpu"))]
mod host;
#[cfg(not(target_arch = "amdgpu"))]
pub use host::lds_bytes;
#[cfg(not(target_arch = "amdgpu"))]
pub(crate) use host::*;

pub(crate) mod tile;

#[cfg(all(target_arch = "amdgpu", not(any(wavesmith_wave = "32", wavesmith_wave = "64"))))]
compile_error!(
    "a plain `cargo build` miscompiles GPU kernels; build this crate with `wavesmith-builder`"
);

/// The lanes in a wave: 64 on CDNA, 32 on RDNA. It is 64 on the host, whatever the GPU, so types
/// that host and device share must not depend on it.
#[doc(alias = "warpSize")]
pub const WAVE_SIZE: usize = if cfg!(wavesmith_wave = "32") { 32 } else { 64 };

/// Gives an item the symbol name by which the link stage finds it, in device builds only.
#[doc(hidden)]
#[macro_export]
#[cfg(target_arch = "amdgpu")]
macro_rules! __export {
    ($symbol:expr, $item:item) => {
        #[unsafe(export_name = $symbol)]
        $item
    };
}

/// Gives an item the symbol name by which the link stage finds it, in device builds only.
#[doc(hidden)]
#[macro_export]
#[cfg(not(target_arch = "amdgpu"))]
macro_rules! __export {
    ($symbol:expr, $item:item) => {
        #[allow(dead_code)]
        $item
    };
}
