//! The kernels of the blur, n-body and attention examples.

#![no_std]

pub mod attention;
pub mod blur;
pub mod nbody;
