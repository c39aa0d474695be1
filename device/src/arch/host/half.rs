//! 16-bit floats in software.

use crate::arch::odd_f32;
use bytemuck::cast;

pub(crate) use crate::arch::plain_dot_2 as dot_2;
pub use ::half::{bf16, f16};

#[inline]
pub(crate) fn fma(a: f16, b: f16, c: f16) -> f16 {
    // Exact in `f64`, or else too far from a tie for the first rounding to matter.
    f16::from_f32(odd_f32(a.to_f64() * b.to_f64() + c.to_f64()))
}

#[inline]
pub(crate) fn fma_2(a: [f16; 2], b: [f16; 2], c: [f16; 2]) -> [f16; 2] {
    [0, 1].map(|i| fma(a[i], b[i], c[i]))
}

pub(crate) fn narrow_2_f16(wide: u64) -> u32 {
    cast(cast::<_, [f32; 2]>(wide).map(f16::from_f32))
}

pub(crate) fn narrow_2_bf16(wide: u64) -> u32 {
    cast(cast::<_, [f32; 2]>(wide).map(bf16::from_f32))
}
