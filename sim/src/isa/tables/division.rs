//! The instructions around the Newton-Raphson steps of a division.
//!
//! The manuals' pseudocode does not give a right quotient as printed: it has one scale for
//! `v_div_fmas` where both directions are needed. These follow what AMD measured on RDNA 3 and 4.

use super::ieee::{Float, fma_to_odd, frexp, ldexp, rough};
use crate::isa::format::power_of_two;
use crate::isa::table::Table;
use half::f16;

pub(super) fn fill(t: &mut Table) {
    t.v("v_div_scale_f32", |x: f32, d: f32, n: f32| scale(x, d, n, 96, 64));
    t.v("v_div_scale_f64", |x: f64, d: f64, n: f64| scale(x, d, n, 768, 128));
    t.v("v_rcp_f64", reciprocal_f64);
    t.v("v_div_fmas_f32", fmas_f32).ignores_mode().needs_nearest();
    t.v("v_div_fmas_f64", fmas_f64).ignores_mode().needs_nearest();
    t.v("v_div_fixup_f16", fixup::<f16>).keeps_high_half();
    t.v("v_div_fixup_legacy_f16", fixup::<f16>);
    t.v("v_div_fixup_f32", fixup::<f32>);
    t.v("v_div_fixup_f64", fixup::<f64>);
}

/// Scales `value`, which is the denominator or the numerator, and says whether the quotient moved.
#[inline(never)]
fn scale<T: Float>(value: T, denominator: T, numerator: T, far: i32, step: i32) -> (T, bool) {
    let gap = numerator.exponent() - denominator.exponent();
    let is_denominator = value.bits() == denominator.bits();
    let ((of_denominator, of_numerator), moved) = if gap >= far {
        ((step, 0), true)
    } else if denominator.exponent() == 0 {
        ((step, step), false)
    } else if denominator.exponent() >= 2 * T::BIAS - 1 {
        if gap <= -far { ((-step, 0), true) } else { ((-step, -step), false) }
    } else if gap <= -far {
        ((0, step), true)
    } else if numerator.exponent() <= T::MANTISSA_BITS as i32 + 1 {
        ((step, step), false)
    } else {
        ((0, 0), false)
    };
    if denominator.widen() == 0.0 || numerator.widen() == 0.0 {
        return (T::narrow(-f64::NAN), moved);
    }
    (ldexp(value, if is_denominator { of_denominator } else { of_numerator }), moved)
}

/// Next to a power of two the estimate decides how a quotient rounds, so there it is hardware's.
#[inline(never)]
fn reciprocal_f64(value: f64) -> f64 {
    const ONES: u64 = (1 << 52) - 1;
    /// The fraction's bits that the hardware's table does not read.
    const UNREAD: u64 = (1 << 23) - 1;
    let (mantissa, exponent) = frexp(value);
    let estimate = match mantissa.to_bits() & ONES {
        _ if value.is_nan() => return value.quiet(),
        ONES => 1f64.next_up(),
        fraction if fraction | UNREAD == ONES => f64::from_bits(0x3ff0_0000_0af8_0000),
        1..=UNREAD => 2f64.next_down(),
        _ => return rough(value.recip()),
    };
    ldexp(estimate.copysign(value), -exponent)
}

#[inline(always)]
fn fmas_f32(a: f32, b: f32, quotient: f32, scaled: bool) -> f32 {
    if !scaled {
        return a.mul_add(b, quotient);
    }
    let factor = power_of_two(if quotient.abs() >= 2.0 { 64 } else { -64 });
    (fma_to_odd(a, b, quotient) * factor) as f32
}

#[inline(always)]
fn fmas_f64(a: f64, b: f64, quotient: f64, scaled: bool) -> f64 {
    let sum = a.mul_add(b, quotient);
    if !scaled {
        return sum;
    } else if quotient.abs() >= 2.0 {
        return sum * power_of_two(128);
    }
    // A denormal result rounds a second time, so a tie is broken by what the first rounding lost.
    let result = sum * power_of_two(-128);
    let lost = sum - result * power_of_two(128);
    let error = (a * power_of_two(512)).mul_add(b, (quotient - sum) * power_of_two(512));
    match lost / power_of_two(128 - 1075) {
        1.0 if error > 0.0 => result.next_up(),
        -1.0 if error < 0.0 => result.next_down(),
        _ => result,
    }
}

#[inline(never)]
fn fixup<T: Float>(quotient: T, denominator: T, numerator: T) -> T {
    let (q, d, n) = (quotient.widen(), denominator.widen(), numerator.widen());
    let underflows =
        numerator.exponent() - denominator.exponent() < -T::BIAS - T::MANTISSA_BITS as i32;
    let magnitude = if n.is_nan() {
        return numerator.quiet();
    } else if d.is_nan() {
        return denominator.quiet();
    } else if d == 0.0 && n == 0.0 || d.is_infinite() && n.is_infinite() {
        return T::narrow(-f64::NAN);
    } else if d == 0.0 || n.is_infinite() {
        f64::INFINITY
    } else if d.is_infinite() || n == 0.0 || underflows {
        0.0
    } else if q.is_nan() {
        f64::INFINITY
    } else {
        q.abs()
    };
    T::narrow(if d.is_sign_negative() == n.is_sign_negative() { magnitude } else { -magnitude })
}
