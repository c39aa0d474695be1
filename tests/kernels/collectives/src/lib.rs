//! The kernels of `tests/tests/collectives`, in modules of the same names.

#![no_std]
#![allow(missing_docs)]

pub mod atomics;
pub mod lanes;
pub mod memory;
pub mod scans;
pub mod tiles;
pub mod views;
pub mod volumes;
