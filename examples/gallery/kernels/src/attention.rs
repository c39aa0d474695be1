//! Causal attention in one pass: the scores never leave the registers.
//!
//! A wave takes 16 queries through the keys, 16 at a time, keeping a running softmax. It computes
//! everything transposed, with a column for each query. Then the softmax runs down columns, and
//! the weights come out as a right factor, and both of those are nearly free.

use core::f32::consts::LOG2_E;
use wavesmith_device::matrix::{self, A, Accumulator, B, SIZE};
use wavesmith_device::prelude::*;

/// The length of a query, a key and a value.
pub const DEPTH: usize = 64;
/// The queries of one workgroup.
pub const QUERIES: usize = 128;
const TILES: usize = DEPTH / SIZE;

/// Writes `softmax(q kᵀ / √DEPTH) v`, where no query sees a later key. Each argument is, for each
/// head, `len` rows of `DEPTH`; `len` is a multiple of 16. The grid's y is the head.
#[kernel(workgroup = (256, 1))]
pub fn attention(len: usize, q: &[f16], k: &[f16], v: &[f16], out: &[Slot<f16>]) {
    let head = workgroup::id().y * len * DEPTH;
    let (q, k, v, out) = (&q[head..], &k[head..], &v[head..], &out[head..]);
    let start = workgroup::id().x * QUERIES;
    let own = start + wave::id() * SIZE..len.min(start + QUERIES);
    for first in own.step_by(workgroup::waves() * SIZE) {
        for (tile, result) in attend(first, q, k, v).iter().enumerate() {
            tuning::unroll();
            let out = &out[first * DEPTH + tile * SIZE..][..(SIZE - 1) * DEPTH + SIZE];
            result.for_each(|place, query, value| out[query * DEPTH + place].set(value.cast()));
        }
    }
}

/// The transposed results of the 16 queries from `first` on.
fn attend(first: usize, q: &[f16], k: &[f16], v: &[f16]) -> [Accumulator<f32>; TILES] {
    // Scores are kept in base 2, which is what the hardware's exponential takes.
    let scale = LOG2_E / (DEPTH as f32).sqrt();
    let q = &q[first * DEPTH..][..SIZE * DEPTH];
    let queries: [_; TILES] = tuning::array(|tile| B::load_transposed(&q[tile * SIZE..], DEPTH));
    let (mut peak, mut total) = (Accumulator::splat(f32::NEG_INFINITY), Accumulator::splat(0.0));
    let mut results = [[Accumulator::splat(0.0)]; TILES];

    for seen in (0..first + SIZE).step_by(SIZE) {
        let [k, v] = [k, v].map(|rows| &rows[seen * DEPTH..][..SIZE * DEPTH]);
        let keys = tuning::array(|tile| A::load(&k[tile * SIZE..], DEPTH));
        let mut scores = [[Accumulator::splat(0.0)]];
        matrix::add_products(&mut scores, &[keys], &[queries]);
        let scores = scores[0][0].map_indexed(|key, query, score: f32| {
            if seen == first && key > query { f32::NEG_INFINITY } else { score * scale }
        });

        // A new peak shrinks all that has been summed so far.
        let new_peak = peak.zip_map(&scores.reduce_columns(f32::max), f32::max);
        let below_peak = |x: f32, peak: f32| (x - peak).fast_exp2();
        let (shrink, weights) =
            (peak.zip_map(&new_peak, below_peak), scores.zip_map(&new_peak, below_peak));
        let shrunk = |sums: &Accumulator<f32>| sums.zip_map(&shrink, |sum, factor| sum * factor);
        peak = new_peak;
        total = shrunk(&total).zip_map(&weights, |sum, weight| sum + weight);
        results = tuning::array(|tile| [shrunk(&results[tile][0])]);

        let values = tuning::array(|tile| [A::load_transposed(&v[tile * SIZE..], DEPTH)]);
        matrix::add_products(&mut results, &values, &[[weights.cast::<f16>().to_b()]]);
    }
    let total = total.reduce_columns(|a, b| a + b);
    tuning::array(|tile| results[tile][0].zip_map(&total, f32::fast_div))
}
