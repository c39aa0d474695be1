//! Exponentials and the hyperbolic functions.

use super::{HAS_EXPONENT_INSTRUCTIONS, Ieee, nearest_integer, of, polynomial};

/// Limits an exponent, given in units of `bit`, to where the result has overflowed or vanished.
#[inline]
fn clamp_exponent<T: Ieee>(x: T, bit: T) -> T {
    let limit = of::<T>(f64::from(T::OVERFLOW_EXPONENT + T::PRECISION + 8)) * bit;
    if x.abs() > limit { limit.copysign(x) } else { x }
}

/// `r` and `n` with `x = r + n ln 2` and `|r| <= ln 2 / 2`.
#[inline]
pub(super) fn reduce<T: Ieee>(x: T) -> (T, i32) {
    let x = clamp_exponent(x, T::LN_2_PARTS[0]);
    let (whole, n) = nearest_integer(x, T::LOG2_E_PARTS[0]);
    (T::LN_2_PARTS.iter().fold(x, |rest, &part| whole.mul_add(-part, rest)), n)
}

/// `exp(r) * 2^n` for a reduced `r`.
#[inline]
pub(super) fn exp_reduced<T: Ieee>(r: T, n: i32) -> T {
    let near_one = polynomial(r, T::EXP).mul_add(r, T::ONE).mul_add(r, T::ONE);
    if HAS_EXPONENT_INSTRUCTIONS {
        return T::ldexp(near_one, n);
    }
    // Each half of the power is normal, and only the second product rounds.
    near_one * T::power_of_two(n >> 1) * T::power_of_two(n.wrapping_sub(n >> 1))
}

#[inline]
pub(crate) fn exp<T: Ieee>(x: T) -> T {
    let (r, n) = reduce(x);
    exp_reduced(r, n)
}

#[inline]
pub(crate) fn exp2<T: Ieee>(x: T) -> T {
    let x = clamp_exponent(x, T::ONE);
    let (whole, n) = nearest_integer(x, T::ONE);
    let ([high, low], fraction) = (T::LN_2_PARTS, x - whole);
    exp_reduced(fraction.mul_add(high, fraction * low), n)
}

#[inline]
pub(crate) fn exp_m1<T: Ieee>(x: T) -> T {
    let (r, n) = reduce(x);
    let small = (r * r).mul_add(polynomial(r, T::EXP), r);
    // The last power of two is applied afterwards, so that it alone can overflow.
    let kept = n.min(T::OVERFLOW_EXPONENT - 1);
    let scale = T::ldexp(T::ONE, kept);
    T::ldexp(scale.mul_add(small, scale - T::ONE), n.wrapping_sub(kept)).copysign(x)
}

/// `exp(|x|) / 2`, which is finite a little longer than `exp(|x|)`.
#[inline]
fn half_exp<T: Ieee>(x: T) -> T {
    let (r, n) = reduce(x.abs());
    exp_reduced(r, n.wrapping_sub(1))
}

#[inline]
pub(crate) fn sinh<T: Ieee>(x: T) -> T {
    let magnitude = if x.abs() < of(20.0) {
        let grown = exp_m1(x.abs());
        (grown + grown / (grown + T::ONE)) * of(0.5)
    } else {
        half_exp(x)
    };
    magnitude.copysign(x)
}

#[inline]
pub(crate) fn cosh<T: Ieee>(x: T) -> T {
    let half = half_exp(x);
    half + of::<T>(0.25) / half
}

#[inline]
pub(crate) fn tanh<T: Ieee>(x: T) -> T {
    let a = x.abs();
    let magnitude = if a < of(0.625) {
        let square = a * a;
        a.mul_add(square * polynomial(square, T::TANH), a)
    } else {
        T::ONE - of::<T>(2.0) / (exp(a + a) + T::ONE)
    };
    magnitude.copysign(x)
}
