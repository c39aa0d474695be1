//! Kernels that test number types and maths. Their plain functions run on the host too.

#![no_std]

pub mod arithmetic;
pub mod casts;
pub mod maths;
