//! The kernels of `wavesmith-nn`.

#![no_std]
#![doc(hidden)]
#![deny(unsafe_code)]

pub mod attention;
pub mod rows;
pub mod weights;
