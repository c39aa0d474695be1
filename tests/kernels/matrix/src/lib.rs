//! Kernels that test the matrix fragments.

#![no_std]

use wavesmith_device::matrix::{self, A, Accumulator, B, MatrixElement, SIZE};
use wavesmith_device::prelude::*;

/// The depth of [`multiply`]: a pair of fragments and an odd one.
pub const DEPTH: usize = 3 * SIZE;

/// `c += a × b` for a row-major 32×`DEPTH` `a`, a column-major `DEPTH`×16 `b` and a 32×16 `c`.
#[kernel(max_workgroup = 64, T = [f16, bf16, f32, f64, i8])]
pub fn multiply<T: MatrixElement>(a: &[T], b: &[T], c: &[Slot<T::Sum>]) {
    if work_item::rank() >= WAVE_SIZE {
        return;
    }
    let a: [[_; 3]; 2] =
        tuning::array(|m| tuning::array(|k| A::load(&a[SIZE * (m * DEPTH + k)..], DEPTH)));
    let b = [tuning::array(|k| B::load_transposed(&b[SIZE * k..], DEPTH))];
    let mut sums = tuning::array(|m| {
        [Accumulator::from_fn(|row, column| c[(m * SIZE + row) * SIZE + column].get())]
    });
    matrix::add_products(&mut sums, &a, &b);
    tuning::repeat::<2>(|m| sums[m][0].store(&c[m * SIZE * SIZE..], SIZE));
}

/// Writes `x × y`, `y × x` and `xᵀ × y` with `x` passed through an accumulator, then the sums of
/// the rows of `x`, the maxima of its columns, and each element's own index.
#[kernel(workgroup = 64)]
pub fn rearrange(x: &[f32], y: &[f16], out: &[Slot<f32>]) {
    if work_item::rank() >= WAVE_SIZE {
        return;
    }
    let product = |a: A<f16>, b: B<f16>| {
        let mut sum = Accumulator::splat(0.0);
        sum.add_product(&a, &b);
        sum
    };
    let x = Accumulator::load(x, SIZE);
    let (narrow, left, right) = (x.cast::<f16>(), A::load(y, SIZE), B::load(y, SIZE));
    let mut indices = Accumulator::splat(0.0);
    for element in 0..Accumulator::<f32>::LEN {
        let (row, column) = Accumulator::<f32>::position(element);
        indices[element] = (row * SIZE + column) as f32;
    }
    let tiles = [
        product(narrow.to_a(), right),
        product(left, narrow.to_b()),
        product(narrow.to_b().transposed(), right),
        x.reduce_rows(|a, b| a + b),
        x.reduce_columns(f32::max),
        indices,
    ];
    tuning::repeat::<6>(|i| tiles[i].store(&out[i * SIZE * SIZE..], SIZE));
}
