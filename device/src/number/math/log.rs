//! Logarithms and powers.

use super::exp::{exp_reduced, reduce};
use super::{
    HAS_EXPONENT_INSTRUCTIONS, Ieee, exact_product, exact_sum, is_negative, of, polynomial,
};
use crate::number::Cast;

/// `f` and `e` with `x = (1 + f) 2^e` and `1 + f` from `√½` to `√2`, for a positive, finite `x`.
#[inline]
pub(super) fn split<T: Ieee>(x: T, can_be_subnormal: bool) -> (T, T) {
    if !HAS_EXPONENT_INSTRUCTIONS || !can_be_subnormal {
        let is_tiny = can_be_subnormal && x < T::power_of_two(2 - T::OVERFLOW_EXPONENT);
        let (m, e) = T::near_one(if is_tiny { x * T::power_of_two(T::PRECISION) } else { x });
        return (m - T::ONE, e.wrapping_sub(if is_tiny { T::PRECISION } else { 0 }).cast());
    }
    let (fraction, exponent) = T::frexp(x);
    let doublings = i32::from(fraction < of(core::f64::consts::FRAC_1_SQRT_2));
    (T::ldexp(fraction, doublings) - T::ONE, exponent.wrapping_sub(doublings).cast())
}

/// `ln(1 + f) - f`.
#[inline]
fn beyond_linear<T: Ieee>(f: T) -> T {
    polynomial(f, T::LN).mul_add(f, of(-0.5)) * (f * f)
}

/// `logarithm`, unless `x` is not positive and finite.
#[inline]
fn or_special<T: Ieee>(x: T, logarithm: T) -> T {
    let special = if x < T::ZERO { T::NAN } else { x };
    let special = if x == T::ZERO { T::NEG_INFINITY } else { special };
    if (x > T::ZERO) & (x < T::INFINITY) { logarithm } else { special }
}

/// `ln x + small`.
#[inline]
fn ln_plus<T: Ieee>(x: T, small: T) -> T {
    let ((f, e), [high, low]) = (split(x, true), T::LN_2_PARTS);
    or_special(x, e.mul_add(high, f + e.mul_add(low, beyond_linear(f) + small)))
}

#[inline]
pub(crate) fn ln<T: Ieee>(x: T) -> T {
    ln_plus(x, -T::ZERO)
}

#[inline]
pub(crate) fn ln_1p<T: Ieee>(x: T) -> T {
    let sum = T::ONE + x;
    ln_plus(sum, (x - (sum - T::ONE)) / sum).copysign(x)
}

/// The logarithm of `1 + f` in the base whose logarithm of e is given, plus `small`.
#[inline]
fn in_base<T: Ieee>(f: T, [high, low]: [T; 2], small: T) -> T {
    f.mul_add(high, beyond_linear(f).mul_add(high, f.mul_add(low, small)))
}

#[inline]
pub(crate) fn log2<T: Ieee>(x: T) -> T {
    let (f, e) = split(x, true);
    or_special(x, e + in_base(f, T::LOG2_E_PARTS, -T::ZERO))
}

#[inline]
pub(crate) fn log10<T: Ieee>(x: T) -> T {
    let ((f, e), [high, low]) = (split(x, true), T::LOG10_2_PARTS);
    or_special(x, e.mul_add(high, in_base(f, T::LOG10_E_PARTS, e * low)))
}

/// `ln x` as the sum of two floats, for a positive, finite `x`: a power magnifies its error.
#[inline]
fn long_ln<T: Ieee>(x: T) -> (T, T) {
    // ln(1 + f) = 2 atanh s = 2 s + 2 s³ / 3 + ..., where s = f / (2 + f).
    let (f, e) = split(x, true);
    let (divisor, divisor_low) = exact_sum(of(2.0), f);
    let reciprocal = T::ONE / divisor;
    let s = f * reciprocal;
    let s_low = s.mul_add(-divisor_low, s.mul_add(-divisor, f)) * reciprocal;

    let (square, square_low) = exact_product(s, s);
    let (cube, cube_low) = exact_product(square, s);
    let cube_low = square_low.mul_add(s, square.mul_add(s_low * of(3.0), cube_low));
    let [two_thirds, two_thirds_low] = T::TWO_THIRDS_PARTS;
    let (factor, factor_low) =
        exact_sum(two_thirds, square.mul_add(polynomial(square, T::ATANH), two_thirds_low));
    let (tail, tail_low) = exact_product(cube, factor);
    let tail_low = cube.mul_add(factor_low, cube_low.mul_add(factor, tail_low));
    let (series, series_low) = exact_sum(s + s, tail);

    let (whole, whole_low) = exact_product(e, T::LN_2_PARTS[0]);
    let (high, low) = exact_sum(whole, series);
    let series_low = s_low.mul_add(of(2.0), tail_low) + series_low;
    (high, e.mul_add(T::LN_2_PARTS[1], whole_low) + series_low + low)
}

#[inline]
pub(crate) fn powf<T: Ieee>(x: T, y: T) -> T {
    let (high, low) = long_ln(x.abs());
    let (exponent, error) = exact_product(y, or_special(x.abs(), high));
    let (r, n) = reduce(exponent);
    // Past the range of `exp` the correction may be huge or NaN, and cannot matter.
    let in_range = exponent.abs() < of(f64::from(T::OVERFLOW_EXPONENT));
    let magnitude = exp_reduced(if in_range { r + y.mul_add(low, error) } else { r }, n);

    let half = y * of(0.5);
    let is_whole = y.trunc() == y;
    let is_odd = is_whole & (half.trunc() != half);
    if (y == T::ZERO) | (x == T::ONE) | ((x == -T::ONE) & y.is_infinite()) {
        T::ONE
    } else if (x < T::ZERO) & x.is_finite() & !is_whole {
        T::NAN
    } else if is_odd & is_negative(x) {
        -magnitude
    } else {
        magnitude
    }
}

#[inline]
pub(crate) fn powi<T: Ieee>(x: T, n: i32) -> T {
    let (mut power, mut square, mut bits) = (T::ONE, x, n.unsigned_abs());
    while bits != 0 {
        if bits & 1 != 0 {
            power *= square;
        }
        square *= square;
        bits >>= 1;
    }
    if n < 0 { T::ONE / power } else { power }
}
