//! Matrix multiply. Unsigned integers use the signed kernels.

#![no_std]
#![doc(hidden)]

use wavesmith_algorithms::multiply::{self, Multiplied, Product};
use wavesmith_device::prelude::*;

/// See [`multiply::multiply`].
///
/// # Safety
/// That function's contract must hold for every workgroup.
#[kernel(workgroup = (multiply::WORKGROUP, 1, 1), T = [i8, i16, i32, i64, f16, bf16, f32, f64])]
pub unsafe fn product<T: Multiplied>(product: Product, a: &[T], b: &[T], out: &[Slot<T>]) {
    // SAFETY: the kernel has the same contract.
    unsafe { multiply::multiply(&product, a, b, out) }
}
