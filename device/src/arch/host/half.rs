//! 16-bit floats in software.

use crate::number::{Cast, f16x2};

pub use ::half::{bf16, f16};

#[inline]
pub(crate) fn fma(a: f16, b: f16, c: f16) -> f16 {
    // Exact in `f64`, or else too far from a tie for the first rounding to matter.
    (a.to_f64() * b.to_f64() + c.to_f64()).cast()
}

#[inline]
pub(crate) fn fma_2(a: f16x2, b: f16x2, c: f16x2) -> f16x2 {
    f16x2([0, 1].map(|i| fma(a.0[i], b.0[i], c.0[i])))
}

#[inline]
pub(crate) fn dot_2(a: f16x2, b: f16x2, c: f32) -> f32 {
    let [low, high] = [0, 1].map(|i| a.0[i].to_f32() * b.0[i].to_f32());
    low + high + c
}
