//! Running sums. Signed integers use the unsigned kernels.

#![no_std]
#![doc(hidden)]

use wavesmith_algorithms::scan;
use wavesmith_device::prelude::*;

/// See [`scan::scan`].
#[kernel(
    workgroup = scan::WORKGROUP,
    waves_per_eu = scan::WAVES_PER_EU,
    T = [u8, u16, u32, u64, f16, bf16, f32, f64]
)]
pub fn running_sum<T: Number>(x: &[T], out: &[Slot<T>], state: &[Atomic<u64>], is_exclusive: bool) {
    scan::scan(x, out, state, is_exclusive, Number::ZERO, op::Sum);
}
