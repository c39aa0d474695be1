//! Kernels that test printing, statics, textures, generics and the low-level controls.

#![no_std]

pub mod generics;
pub mod printing;
#[cfg(not(wavesmith_family = "nvidia"))]
pub mod raw;
pub mod resources;
