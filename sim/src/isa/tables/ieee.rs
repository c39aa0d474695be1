//! Float operations written once for f16, f32 and f64.

use crate::isa::format::{Format, power_of_two};
use crate::isa::value::{Outcome, Value};
use half::f16;

/// An IEEE binary format.
pub(crate) trait Float: Value + Outcome + PartialOrd {
    const NAME: &str;
    const MANTISSA_BITS: u32;
    const BIAS: i32;
    const FORMAT: Format;

    fn widen(self) -> f64;
    /// Rounds to nearest, ties to even.
    fn narrow(value: f64) -> Self;

    #[inline(always)]
    fn bits(self) -> u64 {
        self.encode().0
    }

    /// The biased exponent.
    #[inline(always)]
    fn exponent(self) -> i32 {
        (self.bits() >> Self::MANTISSA_BITS) as i32 & (2 * Self::BIAS + 1)
    }

    #[inline(always)]
    fn nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    #[inline(always)]
    fn quiet(self) -> Self {
        Self::decode(self.bits() | 1 << (Self::MANTISSA_BITS - 1))
    }
}

impl Float for f16 {
    const NAME: &str = "f16";
    const MANTISSA_BITS: u32 = 10;
    const BIAS: i32 = 15;
    const FORMAT: Format = Format::F16;

    #[inline(never)]
    fn widen(self) -> f64 {
        self.to_f64()
    }

    #[inline(never)]
    fn narrow(value: f64) -> Self {
        Self::from_f32(round_to_odd(value))
    }
}

/// An f32 that rounds to a shorter format as `value` itself would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let inexact = nearest.is_finite() && f64::from(nearest) != value;
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    if inexact { f32::from_bits(toward_zero | 1) } else { nearest }
}

impl Float for f32 {
    const NAME: &str = "f32";
    const MANTISSA_BITS: u32 = 23;
    const BIAS: i32 = 127;
    const FORMAT: Format = Format::F32;

    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const NAME: &str = "f64";
    const MANTISSA_BITS: u32 = 52;
    const BIAS: i32 = 1023;
    const FORMAT: Format = Format::F64;

    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
}

/// The smaller operand, with -0 below +0, or the one that is not NaN.
#[inline(always)]
pub(crate) fn min<T: Float>(a: T, b: T) -> T {
    choose(a, b, a < b, a.bits() | b.bits())
}

#[inline(always)]
pub(crate) fn max<T: Float>(a: T, b: T) -> T {
    choose(a, b, a > b, a.bits() & b.bits())
}

#[inline(always)]
fn choose<T: Float>(a: T, b: T, first: bool, if_equal: u64) -> T {
    if a == b {
        T::decode(if_equal)
    } else if a.nan() && b.nan() {
        a.quiet()
    } else if first || b.nan() {
        a
    } else {
        b
    }
}

/// Before gfx12, in the IEEE mode that kernels run in, a signalling NaN beats a number.
#[inline(always)]
pub(super) fn signalling<T: Float>(choose: impl Fn(T, T) -> T + Copy) -> impl Fn(T, T) -> T + Copy {
    let signals = |x: T| x.nan() & (x.bits() != x.quiet().bits());
    #[inline(always)]
    move |a, b| {
        if signals(a) {
            a.quiet()
        } else if signals(b) {
            b.quiet()
        } else {
            choose(a, b)
        }
    }
}

/// Like [`min`], but NaN if either operand is.
#[inline(always)]
pub(super) fn minimum<T: Float>(a: T, b: T) -> T {
    if a.nan() {
        a.quiet()
    } else if b.nan() {
        b.quiet()
    } else {
        min(a, b)
    }
}

#[inline(always)]
pub(super) fn maximum<T: Float>(a: T, b: T) -> T {
    if a.nan() {
        a.quiet()
    } else if b.nan() {
        b.quiet()
    } else {
        max(a, b)
    }
}

/// Splits into a mantissa of magnitude 0.5..1 and an exponent; zero, infinity and NaN stay whole.
#[inline(never)]
pub(super) fn frexp(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    let shift = if value.is_normal() { 0 } else { 64 };
    let normal = value * power_of_two(shift);
    let mantissa = f64::from_bits(normal.to_bits() & !(0x7ff << 52) | 1022 << 52);
    (mantissa, normal.exponent() - 1022 - shift)
}

#[inline(never)]
pub(super) fn ldexp<T: Float>(value: T, exponent: i32) -> T {
    let (mantissa, own) = frexp(value.widen());
    let total = own.saturating_add(exponent).clamp(-2000, 2000);
    // The first product is exact, so there is one rounding.
    T::narrow(mantissa * power_of_two(total / 2) * power_of_two(total - total / 2))
}

#[inline(never)]
pub(super) fn fract<T: Float>(value: T) -> T {
    let fraction = T::narrow(value.widen() - value.widen().floor());
    if fraction.widen() == 1.0 { T::decode(fraction.bits() - 1) } else { fraction }
}

/// Whether a value is in one of the classes of `v_cmp_class`.
#[inline(always)]
pub(super) fn is_class<T: Float>(value: T, classes: u32) -> bool {
    let mantissa = value.bits() & ((1 << T::MANTISSA_BITS) - 1);
    let magnitude = match (value.exponent(), mantissa) {
        (0, 0) => 0,
        (0, _) => 1,
        (exponent, _) if exponent <= 2 * T::BIAS => 2,
        (_, 0) => 3,
        _ => return classes >> (mantissa >> (T::MANTISSA_BITS - 1)) & 1 != 0,
    };
    let negative = value.bits() >> (T::TYPE.bits() - 1) != 0;
    classes >> if negative { 5 - magnitude } else { 6 + magnitude } & 1 != 0
}

#[inline(never)]
pub(super) fn fma_f16(a: f16, b: f16, c: f16) -> f16 {
    fma_to_f16(a.to_f32(), b.to_f32(), c.to_f32())
}

/// `a * b + c`, rounded once.
pub(super) fn fma_to_f16(a: f32, b: f32, c: f32) -> f16 {
    f16::narrow(fma_to_odd(a, b, c))
}

/// An f64 that rounds to a shorter format as the exact `a * b + c` would.
pub(super) fn fma_to_odd(a: f32, b: f32, c: f32) -> f64 {
    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + addend;
    let part = sum - product;
    let error = (product - (sum - part)) + (addend - part);
    let is_even = sum.to_bits() & 1 == 0;
    match error {
        _ if !is_even || !sum.is_finite() => sum,
        _ if error > 0.0 => sum.next_up(),
        _ if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

#[inline(always)]
pub(crate) fn flush<T: Float>(value: T) -> T {
    if value.exponent() == 0 { T::decode(value.bits() & 1 << (T::TYPE.bits() - 1)) } else { value }
}

/// The older multiply-add, which rounds the product and flushes denormals in every mode.
#[inline(always)]
pub(super) fn mad<T: Float>(a: T, b: T, c: T) -> T {
    let product = flush(T::narrow(flush(a).widen() * flush(b).widen()));
    flush(T::narrow(product.widen() + flush(c).widen()))
}

/// Rounds to 26 bits. `v_rcp_f64` and its like are good to about 24, so code must refine them.
#[inline(always)]
pub(super) fn rough(value: f64) -> f64 {
    if !value.is_normal() {
        return value;
    }
    f64::from_bits((value.to_bits() + (1 << 26)) >> 27 << 27).clamp(f64::MIN, f64::MAX)
}

/// An instruction that flushes denormal inputs and results in every mode.
pub(super) fn flushing(apply: impl Fn(f32) -> f32) -> impl Fn(f32) -> f32 {
    move |value| flush(apply(flush(value)))
}

pub(super) fn rsq(value: f32) -> f32 {
    f64::from(value).sqrt().recip() as f32
}
