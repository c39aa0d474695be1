//! Histograms.

#![no_std]
#![doc(hidden)]

use wavesmith_algorithms::histogram::{self, Bins};
use wavesmith_device::prelude::*;

/// See [`histogram::count`].
#[kernel(
    workgroup = histogram::WORKGROUP,
    T = [u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64]
)]
pub fn count_in_bins<T: Real>(bins: Bins, x: &[T], counts: &[Atomic<u64>]) {
    histogram::count(bins, x, counts);
}
