//! Float kernels.

use wavesmith_device::number::f16x2;
use wavesmith_device::{assert_eq, prelude::*};

/// A magnitude clamped to one.
#[kernel(workgroup = 64)]
#[allow(clippy::manual_clamp)]
pub fn clamp_abs(a: f32, b: f32, expected: f32) {
    let x = a * b;
    assert_eq!(x.abs().max(x).max(0.0).min(1.0), expected);
}

/// A choice by a comparison that NaN fails.
#[kernel(workgroup = 64)]
#[allow(clippy::double_comparisons)]
pub fn select_nan(a: f32, b: f32, expected: f32) {
    assert_eq!(if a < 2.7 || a > 2.7 { b } else { 2.7 }, expected);
}

/// A product stored as f16.
#[kernel(workgroup = 64)]
pub fn f16_negative_zero(a: f32, b: f32, expected: u16) {
    assert_eq!(f16::from_f32(a * b).to_bits(), expected);
}

/// A fused multiply-add stored as f16, which rounds twice.
#[kernel(workgroup = 64)]
pub fn fma_to_f16(a: f32, b: f32, c: f32, expected: u16) {
    assert_eq!(f16::from_f32(Number::mul_add(a, b, c)).to_bits(), expected);
}

/// Every work-item adds `value`.
#[kernel(workgroup = 64)]
pub fn atomic_add_f32(total: &[Atomic<f32>], value: f32) {
    total[0].fetch_add(value, Relaxed);
}

/// The root of a difference from zero, in bits.
#[kernel(workgroup = 64)]
pub fn zero_minus(x: Disjoint<u32>) {
    for (_, x) in x {
        *x = Float::sqrt(0.0 - f32::from_bits(*x).abs()).to_bits();
    }
}

/// A multiply-add of an f16, an f32 and a tiny constant.
#[kernel(workgroup = 64)]
pub fn mixed_with_constant(halves: &[f16], x: Disjoint<f32>) {
    for (i, x) in x {
        *x = Number::mul_add(halves[i].to_f32(), *x, f32::from_bits(0xffff));
    }
}

/// The square of what is not above zero, or else zero.
#[kernel(workgroup = 64)]
pub fn negative_part(x: f16, expected: u16) {
    assert_eq!((x * if x > f16::ZERO { f16::ZERO } else { x }).to_bits(), expected);
}

/// A clamp, and then a bound that also takes NaN away.
#[kernel(workgroup = 64)]
pub fn clamp_twice(x: f32, expected: f32) {
    let clamped = x.clamp(0.0, 1.0);
    assert_eq!(if clamped < 1.0 { clamped } else { 1.0 }, expected);
}

/// The least of a value, a number and a signalling NaN.
#[kernel(workgroup = 64)]
pub fn least_with_nan(x: f32, expected: f32) {
    assert_eq!(x.min(2.0).min(f32::from_bits(0x7f80_0001)), expected);
}

/// The greatest of three.
#[kernel(workgroup = 64)]
pub fn greatest(x: &[[f32; 3]], out: Disjoint<f32>) {
    for (i, out) in out {
        *out = x[i][0].max(x[i][1]).max(x[i][2]);
    }
}

/// An integer with few significant bits, taken through f16.
#[kernel(workgroup = 64)]
pub fn through_f16(x: u32, expected: f32) {
    assert_eq!((x << 26).cast::<f16>().to_f32(), expected);
}

/// Ones in place of values that are neither above nor below zero. Others are a panic.
#[kernel(workgroup = 64)]
#[allow(clippy::double_comparisons)]
pub fn neither_sign(x: Disjoint<f32>) {
    for (_, x) in x {
        assert!(!(*x < 0.0 || *x > 0.0));
        *x = 1.0;
    }
}

/// Reciprocals.
#[kernel(workgroup = 64)]
pub fn recip(x: Disjoint<f32>) {
    for (_, x) in x {
        *x = 1.0 / *x;
    }
}

/// Quotients of pairs.
#[kernel(workgroup = 64)]
pub fn divide_f64(x: &[[f64; 2]], out: Disjoint<f64>) {
    for (i, out) in out {
        *out = x[i][0] / x[i][1];
    }
}

/// Adds up the low half of every pair, in several sums so that instructions can be paired.
#[kernel(workgroup = 64)]
pub fn dot_with_constant(x: &[[f16x2; 4]], out: Disjoint<[f32; 4]>) {
    for (i, out) in out {
        let (pairs, low) = (x[i], f16x2([f16::ONE, f16::ZERO]));
        *out = tuning::array(|k| low.dot(pairs[k], out[k]));
    }
}
