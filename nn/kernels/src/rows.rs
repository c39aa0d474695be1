//! The kernels of rows of activations.

use wavesmith_device::prelude::*;
use wavesmith_nn_device::{self as nn, Activation, Digits, Pairing, SAMPLE_WORKGROUP, Sampling};

/// Stores a chunk of activations, and its digits unless there is no room for any.
#[inline]
pub(crate) fn store(
    values: Wide<f32>,
    chunk: usize,
    out: &[Slot<Wide<f32>>],
    digits: &[Slot<u32>],
) {
    out[chunk].set(values);
    if !digits.is_empty() {
        Digits::store(values, chunk, digits);
    }
}

/// A workgroup for each row.
#[kernel(max_workgroup = 1024)]
pub fn rms_norm(
    x: &[Wide<f32>],
    weight: &[Wide<f32>],
    epsilon: f32,
    out: &[Slot<Wide<f32>>],
    digits: &[Slot<u32>],
) {
    let first = workgroup::id().x * weight.len();
    nn::rms_norm(&x[first..][..weight.len()], weight, epsilon, |chunk, values| {
        store(values, first + chunk, out, digits);
    });
}

/// A workgroup for each row.
#[kernel(max_workgroup = 1024)]
pub fn layer_norm(
    x: &[Wide<f32>],
    weight: &[Wide<f32>],
    bias: &[Wide<f32>],
    epsilon: f32,
    out: &[Slot<Wide<f32>>],
    digits: &[Slot<u32>],
) {
    let first = workgroup::id().x * weight.len();
    nn::layer_norm(&x[first..][..weight.len()], [weight, bias], epsilon, |chunk, values| {
        store(values, first + chunk, out, digits);
    });
}

/// The digits of all of `x`.
#[kernel(workgroup = 256)]
pub fn quantize(x: &[Wide<f32>], digits: &[Slot<u32>]) {
    grid::stride(x.len()).for_each(|chunk| Digits::store(x[chunk].load(), chunk, digits));
}

/// A workgroup for each row of `len`.
#[kernel(max_workgroup = 1024)]
pub fn softmax(len: usize, x: &[f32], out: &[Slot<f32>]) {
    for first in grid::stride_by_workgroup(x.len() / len).map(|row| row * len) {
        nn::softmax(&x[first..][..len], |at, share| out[first + at].set(share));
    }
}

/// The activation of `gate`, times `up`.
#[kernel(workgroup = 256)]
pub fn gate(activation: u32, gate: &[f32], up: &[f32], out: Disjoint<f32>) {
    for (at, out) in out {
        *out = Activation::of(activation).apply(gate[at]) * up[at];
    }
}

/// Turns heads of `size` in rows of `len`. `turns` starts with those of the first row.
#[kernel(workgroup = 256)]
pub fn rotate(
    size: usize,
    len: usize,
    pairs_neighbours: bool,
    x: &[f32],
    turns: &[[f32; 2]],
    out: Disjoint<f32>,
) {
    let pairing = if pairs_neighbours { Pairing::Neighbours } else { Pairing::Halves };
    for (at, out) in out {
        let (head, turns) = (&x[at / size * size..][..size], &turns[at / len * (size / 2)..]);
        *out = nn::rotate(head, turns, pairing, at % size);
    }
}

/// One workgroup chooses the token after the one at `position`, and moves that on.
#[kernel(workgroup = SAMPLE_WORKGROUP)]
pub fn sample(sampling: Sampling, logits: &[f32], token: &[Slot<u32>], position: &[Slot<u32>]) {
    let next = position[0].get().saturating_add(1);
    let chosen = nn::sample(logits, sampling, next.into());
    workgroup::barrier();
    if work_item::rank() == 0 {
        token[0].set(chosen);
        position[0].set(next);
    }
}
