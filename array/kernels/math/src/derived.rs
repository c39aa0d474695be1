//! Functions that are built from those of `Float`.

use core::f64::consts::LN_2;
use wavesmith_device::bytemuck;
use wavesmith_device::prelude::*;

/// Whether 1 is lost beside its square, which might overflow.
#[inline]
fn is_huge<T: Float>(x: T) -> bool {
    x * T::EPSILON > T::ONE
}

/// `ln(2x)` for a huge `x`, and else `ln(1 + small)`.
#[inline]
fn logarithm<T: Float>(x: T, small: T) -> T {
    if is_huge(x) { x.ln_1p() + LN_2.cast() } else { small.ln_1p() }
}

#[inline]
pub(crate) fn asinh<T: Float>(x: T) -> T {
    let (size, square) = (x.abs(), x * x);
    logarithm(size, size + square / (T::ONE + (T::ONE + square).sqrt())).copysign(x)
}

#[inline]
pub(crate) fn acosh<T: Float>(x: T) -> T {
    let excess = x - T::ONE;
    if x < T::ONE { T::NAN } else { logarithm(x, excess + (excess * (x + T::ONE)).sqrt()) }
}

#[inline]
pub(crate) fn atanh<T: Float>(x: T) -> T {
    let size = x.abs();
    (((size + size) / (T::ONE - size)).ln_1p() * 0.5_f32.cast()).copysign(x)
}

#[inline]
pub(crate) fn ln_add_exp<T: Float>(x: T, y: T) -> T {
    // Equal infinities have no difference.
    let gap = if x == y { T::ZERO } else { (x - y).abs() };
    x.max_or_nan(y) + (-gap).exp().ln_1p()
}

#[inline]
pub(crate) fn next_after<T: Float>(x: T, towards: T) -> T {
    let moved = |x: T, by: i64| match size_of::<T>() {
        2 => bytemuck::cast(bytemuck::cast::<T, i16>(x).wrapping_add(by as i16)),
        4 => bytemuck::cast(bytemuck::cast::<T, i32>(x).wrapping_add(by as i32)),
        _ => bytemuck::cast(bytemuck::cast::<T, i64>(x).wrapping_add(by)),
    };
    if x.is_nan() || towards.is_nan() {
        T::NAN
    } else if x == towards {
        towards
    } else if x == T::ZERO {
        moved(T::ZERO.copysign(towards), 1)
    } else {
        moved(x, if (x < towards) == (x > T::ZERO) { 1 } else { -1 })
    }
}
