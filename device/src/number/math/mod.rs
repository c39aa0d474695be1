//! Elementary functions, written once for `f32` and `f64`.
//!
//! Their results depend only on operations that IEEE 754 defines exactly, so the host, the simulator and every
//! GPU give the same bits, and an error measured on one holds for all. None needs scratch memory.

mod exp;
mod log;
pub(super) mod short;
mod special;
mod tables;
mod trig;

pub(super) use exp::*;
pub(super) use log::*;
pub(super) use special::*;
pub(super) use trig::*;

use super::{Cast, Float};
use crate::arch::HAS_EXPONENT_INSTRUCTIONS;
pub(crate) use crate::arch::{Approximation, Instructions};
use core::f64::consts::FRAC_1_SQRT_2;

/// `f32` or `f64`.
pub trait Ieee: Float + Instructions + tables::Tables {
    /// The bits of the significand, the hidden one included.
    const PRECISION: i32;
    /// Two to this power overflows.
    const OVERFLOW_EXPONENT: i32;

    fn bits_of(x: Self) -> u64;
    /// Two to a power, which must give a normal number.
    fn power_of_two(n: i32) -> Self;
    /// `m` and `e` with `x = m 2^e` and `m` from `√½` to `√2`, for a positive, normal `x`.
    fn near_one(x: Self) -> (Self, i32);
    fn min_of(a: Self, b: Self) -> Self;
    fn max_of(a: Self, b: Self) -> Self;
}

macro_rules! ieee {
    ($($type:ty as $bits:ty),*) => {$(
        impl Ieee for $type {
            const PRECISION: i32 = Self::MANTISSA_DIGITS as i32;
            const OVERFLOW_EXPONENT: i32 = Self::MAX_EXP;

            #[inline]
            fn bits_of(x: Self) -> u64 {
                x.to_bits().into()
            }

            #[inline]
            fn power_of_two(n: i32) -> Self {
                let exponent = <$bits>::from(n.wrapping_add(Self::OVERFLOW_EXPONENT - 1));
                Self::from_bits((exponent << (Self::PRECISION - 1)).cast_unsigned())
            }

            #[inline]
            fn near_one(x: Self) -> (Self, i32) {
                let [bits, least] = [x, of(FRAC_1_SQRT_2)].map(|it: Self| it.to_bits().cast_signed());
                let e = bits.wrapping_sub(least) >> (Self::PRECISION - 1);
                let m = bits.wrapping_sub(e << (Self::PRECISION - 1));
                (Self::from_bits(m.cast_unsigned()), e as i32)
            }

            #[inline]
            fn min_of(a: Self, b: Self) -> Self {
                a.min(b)
            }

            #[inline]
            fn max_of(a: Self, b: Self) -> Self {
                a.max(b)
            }
        }
    )*};
}
ieee!(f32 as i32, f64 as i64);

/// A constant.
#[inline]
fn of<T: Ieee>(value: f64) -> T {
    value.cast()
}

#[inline]
fn is_negative<T: Ieee>(x: T) -> bool {
    T::bits_of(x) >> (8 * size_of::<T>() - 1) != 0
}

/// A polynomial's value, by Horner's rule.
#[inline]
fn polynomial<T: Ieee>(x: T, coefficients: &[T]) -> T {
    let powers = coefficients.iter().rev().copied();
    powers.reduce(|sum, coefficient| sum.mul_add(x, coefficient)).unwrap_or(T::ZERO)
}

/// The integer nearest to `x * factor`, which must be below 2^(`PRECISION` - 2), and its low bits.
#[inline]
fn nearest_integer<T: Ieee>(x: T, factor: T) -> (T, i32) {
    // Floats this large are integers, and their bits count up with them.
    let shift = of::<T>((3_u64 << (T::PRECISION - 2)) as f64);
    let shifted = x.mul_add(factor, shift);
    (shifted - shift, T::bits_of(shifted).wrapping_sub(T::bits_of(shift)) as i32)
}

/// `a + b` and its rounding error, where `a` is zero or not the smaller.
#[inline]
fn exact_sum<T: Ieee>(a: T, b: T) -> (T, T) {
    let sum = a + b;
    (sum, b - (sum - a))
}

/// `a * b` and its rounding error.
#[inline]
fn exact_product<T: Ieee>(a: T, b: T) -> (T, T) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}
