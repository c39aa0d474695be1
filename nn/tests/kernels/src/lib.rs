//! Kernels that call `wavesmith-nn`'s device functions, as a user's would.

#![no_std]

use wavesmith_device::prelude::*;
use wavesmith_nn_device::Digits;
use wavesmith_nn_device::blocks::Q4K;
use wavesmith_nn_device::product::{self, Split};

/// `y = relu(weights × x)`.
#[kernel(workgroup = product::WORKGROUP)]
pub fn layer(split: Split, weights: &[Wide<u32>], x: &[Digits], y: &[Slot<f32>]) {
    let sums = split.quantized::<Q4K>(weights, x);
    if let Some(row) = split.rows().nth(work_item::rank()) {
        y[row].set(sums.of(row).max(0.0));
    }
}
