//! The error function and the hypotenuse.

use super::{Ieee, exp, polynomial};

#[inline]
pub(crate) fn erf<T: Ieee>(x: T) -> T {
    if x.abs() >= T::ONE {
        let past_one = x.abs().min(T::ERF_IS_ONE) - T::ONE;
        (T::ONE - exp(polynomial(past_one, T::ERFC))).copysign(x)
    } else {
        x.mul_add(polynomial(x * x, T::ERF), x)
    }
}

#[inline]
pub(crate) fn hypot<T: Ieee>(x: T, y: T) -> T {
    // Scaled so that the squares neither overflow nor vanish.
    let (_, exponent) = T::frexp(x.abs().max(y.abs()));
    let (a, b) = (T::ldexp(x, exponent.wrapping_neg()), T::ldexp(y, exponent.wrapping_neg()));
    let length = T::ldexp(a.mul_add(a, b * b).sqrt(), exponent);
    if x.is_infinite() | y.is_infinite() { T::INFINITY } else { length }
}
