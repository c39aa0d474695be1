//! Circular functions and their inverses.

use super::tables::TWO_OVER_PI;
use super::{Ieee, is_negative, nearest_integer, of, polynomial};
use crate::number::Cast;

/// `r` and `n` with `x = r + n π/2` and `|r|` about `π/4` at most, for `x >= 0`. Only the last two
/// bits of `n` are right.
#[inline]
fn reduce<T: Ieee>(x: T) -> (T, i32) {
    // Up to here three parts of π/2 are enough, and `r` stays in the polynomials' range.
    let limit = of::<T>((1_u64 << (T::PRECISION / 2 + 4)) as f64);
    if (x > limit) & x.is_finite() {
        return reduce_huge(x);
    }
    let (whole, n) = nearest_integer(x, of(core::f64::consts::FRAC_2_PI));
    (T::HALF_PI_PARTS.iter().fold(x, |rest, &part| whole.mul_add(-part, rest)), n)
}

/// Payne and Hanek's reduction: multiplies by only those bits of 2/π that reach the last two
/// bits of the product's integer part, and its fraction.
#[inline]
fn reduce_huge<T: Ieee>(x: T) -> (T, i32) {
    const QUARTER_PI: u128 = 0xc90f_daa2_2168_c235;
    let (hidden, bits) = (1 << (T::PRECISION - 1), T::bits_of(x));
    let significand = u128::from(bits & (hidden - 1) | hidden);
    let exponent = (bits / hidden) as i32 - (T::OVERFLOW_EXPONENT - 1) - (T::PRECISION - 1);
    let skipped = (exponent + 62) as usize;
    let (first, shift) = ((skipped / 64).min(TWO_OVER_PI.len() - 4), skipped % 64);
    let term = |i: usize| {
        let (word, next) = (TWO_OVER_PI[first + i], TWO_OVER_PI[first + i + 1]);
        significand * u128::from(word << shift | next >> 1 >> (63 - shift))
    };
    let last = if T::PRECISION > 32 { term(2) >> 64 } else { 0 };
    let quarter_turns = (term(0) << 64).wrapping_add(term(1)).wrapping_add(last);

    let fraction = (quarter_turns << 2) as i128;
    let n = (quarter_turns >> 126) as i32 + i32::from(fraction < 0);
    let zeros = (fraction.unsigned_abs() | 1).leading_zeros();
    let radians = (((fraction.unsigned_abs() << zeros >> 64) * QUARTER_PI) >> 64) as u64;
    let r = T::ldexp(radians.cast(), -63 - zeros as i32);
    (if fraction < 0 { -r } else { r }, n)
}

#[inline]
pub(crate) fn sin_cos<T: Ieee>(x: T) -> (T, T) {
    let (r, n) = reduce(x.abs());
    let square = r * r;
    let sin = r.mul_add(square * polynomial(square, T::SIN), r);
    let cos = square.mul_add(polynomial(square, T::COS), T::ONE);
    let (sin, cos) = if n & 1 != 0 { (cos, -sin) } else { (sin, cos) };
    let (sin, cos) = if n & 2 != 0 { (-sin, -cos) } else { (sin, cos) };
    (if is_negative(x) { -sin } else { sin }, cos)
}

#[inline]
pub(crate) fn tan<T: Ieee>(x: T) -> T {
    let (sin, cos) = sin_cos(x);
    sin / cos
}

#[inline]
pub(crate) fn atan2<T: Ieee>(y: T, x: T) -> T {
    let is_steep = y.abs() > x.abs();
    let (rise, run) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let slope = match rise == run {
        true => (rise != T::ZERO).cast(),
        false => rise / run,
    };
    let square = slope * slope;
    let angle = slope.mul_add(square * polynomial(square, T::ATAN), slope);

    // The angle is measured from the nearest axis.
    let axis = if is_steep { T::ONE } else { of::<T>(2.0) * is_negative(x).cast() };
    let angle = if is_steep != is_negative(x) { -angle } else { angle };
    let [high, low, _] = T::HALF_PI_PARTS;
    axis.mul_add(high, axis.mul_add(low, angle)).copysign(y)
}

/// The other leg of a right triangle whose hypotenuse is 1.
#[inline]
fn other_leg<T: Ieee>(x: T) -> T {
    x.mul_add(-x, T::ONE).sqrt()
}

#[inline]
pub(crate) fn asin<T: Ieee>(x: T) -> T {
    atan2(x, other_leg(x))
}

#[inline]
pub(crate) fn acos<T: Ieee>(x: T) -> T {
    atan2(other_leg(x), x)
}
