//! Maths as methods.

use super::math::{self, Approximation, Ieee, Instructions, short};
use super::{Cast, Number, Real};
use crate::arch;
use core::f32::consts::{LN_2, LOG2_E, TAU};
use core::ops::Neg;

pub trait Computed {
    /// The type that the maths is done in.
    type In: Ieee;
}

/// Whether it has the exponents of an `f32` at least, as `bf16` does and `f16` does not.
#[inline]
fn has_long_range<T: Float>() -> bool {
    65_536.0_f32.cast::<T>().is_finite()
}

/// Methods that compute in the wide type and round to `Self`. Some have a shorter way for 16 bits.
macro_rules! in_wide {
    ($(
        $(#[$doc:meta])* fn $name:ident($($other:ident)?) = $function:expr $(, or $short:expr)?;
    )*) => {$(
        $(#[$doc])*
        #[inline]
        fn $name(self $(, $other: Self)?) -> Self {
            $(if size_of::<Self>() == 2 {
                return f32::cast($short(self.cast::<f32>()));
            })?
            Self::In::cast($function(self.cast::<Self::In>() $(, $other.cast())?))
        }
    )*};
}

/// Methods that are approximate in `f32` and narrower types, and accurate in `f64`.
macro_rules! fast {
    ($($(#[$doc:meta])* fn $name:ident($x:ident $(, $y:ident)?) = $fast:expr, $accurate:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        fn $name(self $(, $y: Self)?) -> Self {
            if size_of::<Self>() > size_of::<f32>() {
                return $accurate(self $(, $y)?);
            }
            let $x: f32 = self.cast();
            $(let $y: f32 = $y.cast();)?
            f32::cast($fast)
        }
    )*};
}

/// `f16`, `bf16`, `f32` or `f64`, with the maths that `core` leaves out.
///
/// The methods mean what they do in `std`, special values included, and give the same bits on
/// every GPU. `docs/numbers.md` lists their errors. The `fast_` ones are the GPU's own
/// approximations: one to three instructions, which take subnormal `f32`s for zero.
///
/// ```
/// use wavesmith_device::prelude::*;
///
/// fn sigmoid<T: Float>(x: T) -> T {
///     (T::ONE + (-x).fast_exp()).fast_recip()
/// }
/// assert_eq!(sigmoid(0.0_f32), 0.5);
/// ```
#[diagnostic::on_unimplemented(
    note = "in a kernel crate, take `f16` and `bf16` from `wavesmith_device`, not from `half`"
)]
pub trait Float: Real + Computed + Neg<Output = Self> {
    /// The step from 1 to the next value.
    const EPSILON: Self;
    /// Infinity.
    const INFINITY: Self;
    /// Minus infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;

    /// The magnitude of `self` with the sign of `sign`.
    fn copysign(self, sign: Self) -> Self;

    /// The absolute value.
    #[inline]
    fn abs(self) -> Self {
        self.wrapping_abs()
    }

    /// Whether it is neither infinite nor NaN.
    #[inline]
    fn is_finite(self) -> bool {
        self.abs() < Self::INFINITY
    }

    /// Whether it is infinity or minus infinity.
    #[inline]
    fn is_infinite(self) -> bool {
        self.abs() == Self::INFINITY
    }

    /// `1 / self`.
    #[inline]
    fn recip(self) -> Self {
        Self::ONE / self
    }

    /// `self` to a whole power, by repeated squaring. Its error grows with `n`.
    #[inline]
    fn powi(self, n: i32) -> Self {
        math::powi(self.cast::<Self::In>(), n).cast()
    }

    /// The sine and the cosine, for the price of one.
    #[inline]
    #[doc(alias = "sincosf")]
    fn sin_cos(self) -> (Self, Self) {
        if size_of::<Self>() == 2 {
            return (self.sin(), self.cos());
        }
        let (sin, cos) = math::sin_cos(self.cast::<Self::In>());
        (sin.cast(), cos.cast())
    }

    in_wide! {
        /// The lesser of the two, ignoring a NaN.
        #[doc(alias = "fminf")]
        fn min(other) = Ieee::min_of;
        /// The greater of the two, ignoring a NaN.
        #[doc(alias = "fmaxf")]
        fn max(other) = Ieee::max_of;
        /// The greatest integer that is not above it.
        fn floor() = Instructions::round_down;
        /// The least integer that is not below it.
        fn ceil() = Instructions::round_up;
        /// Its integer part.
        fn trunc() = Instructions::round_to_zero;
        /// What is left after its integer part, with its sign.
        fn fract() = |x: Self::In| x - x.trunc();
        /// The nearest integer, with halves rounded away from zero.
        fn round() = Instructions::round_half_away;
        /// The nearest integer, with halves rounded to the even one. Cheaper than `round`.
        #[doc(alias = "rintf")]
        fn round_ties_even() = Instructions::round_half_even;
        /// The square root, correctly rounded.
        #[doc(alias = "sqrtf")]
        fn sqrt() = Instructions::square_root;
        /// One over the square root.
        #[doc(alias = "rsqrtf")]
        fn rsqrt() = |x: Self::In| x.sqrt().recip();
        /// `√(self² + other²)`, without overflow on the way.
        fn hypot(other) = math::hypot;
        /// e to the power `self`.
        #[doc(alias = "expf")]
        fn exp() = math::exp;
        /// 2 to the power `self`.
        fn exp2() = math::exp2;
        /// `exp(self) - 1`, accurate near zero.
        #[doc(alias = "expm1f")]
        fn exp_m1() = math::exp_m1;
        /// The natural logarithm.
        #[doc(alias("log", "logf"))]
        fn ln() = math::ln, or |x| short::ln(x, has_long_range::<Self>());
        /// `ln(1 + self)`, accurate near zero.
        #[doc(alias = "log1pf")]
        fn ln_1p() = math::ln_1p;
        /// The logarithm to base 2.
        fn log2() = math::log2;
        /// The logarithm to base 10.
        fn log10() = math::log10;
        /// `self` to any power.
        #[doc(alias = "pow")]
        fn powf(exponent) = math::powf;
        /// The sine of an angle in radians, accurate however large that is.
        #[doc(alias = "sinf")]
        fn sin() = |x| math::sin_cos(x).0, or |x| short::sin(x, has_long_range::<Self>());
        /// The cosine of an angle in radians, accurate however large that is.
        #[doc(alias = "cosf")]
        fn cos() = |x| math::sin_cos(x).1, or |x| short::cos(x, has_long_range::<Self>());
        /// The tangent of an angle in radians.
        fn tan() = math::tan;
        /// The inverse sine, from -π/2 to π/2.
        fn asin() = math::asin;
        /// The inverse cosine, from 0 to π.
        fn acos() = math::acos;
        /// The inverse tangent, from -π/2 to π/2.
        fn atan() = |y| math::atan2(y, Number::ONE);
        /// The angle of the point `(x, self)`, from -π to π.
        fn atan2(x) = math::atan2;
        /// The hyperbolic sine.
        fn sinh() = math::sinh;
        /// The hyperbolic cosine.
        fn cosh() = math::cosh;
        /// The hyperbolic tangent.
        #[doc(alias = "tanhf")]
        fn tanh() = math::tanh, or short::tanh;
        /// The error function. On an `f32` or `f64`, call it as `Float::erf(x)` or as
        /// [`x.error_function()`](Self::error_function): `std` has reserved the method's name.
        #[doc(alias = "erff")]
        fn erf() = math::erf, or short::erf;
        /// [`erf`](Self::erf), by a name that `std` has not reserved.
        fn error_function() = math::erf, or short::erf;
    }

    fast! {
        /// About `1 / self`.
        #[doc(alias = "__frcp_rn")]
        fn fast_recip(x) = arch::approximate(Approximation::Reciprocal, x), Self::recip;
        /// About `self / divisor`. Zero if the divisor is beyond 2^126.
        #[doc(alias = "__fdividef")]
        fn fast_div(x, divisor) = x * divisor.fast_recip(), Self::div;
        /// About the square root.
        fn fast_sqrt(x) = arch::approximate(Approximation::SquareRoot, x), Self::sqrt;
        /// About one over the square root.
        #[doc(alias = "__frsqrt_rn")]
        fn fast_rsqrt(x) = arch::approximate(Approximation::ReciprocalSquareRoot, x), Self::rsqrt;
        /// About 2 to the power `self`.
        fn fast_exp2(x) = arch::approximate(Approximation::Exp2, x), Self::exp2;
        /// About e to the power `self`. The error grows with `|self|`.
        #[doc(alias = "__expf")]
        fn fast_exp(x) = (x * LOG2_E).fast_exp2(), Self::exp;
        /// About the logarithm to base 2.
        #[doc(alias = "__log2f")]
        fn fast_log2(x) = arch::approximate(Approximation::Log2, x), Self::log2;
        /// About the natural logarithm.
        #[doc(alias = "__logf")]
        fn fast_ln(x) = x.fast_log2() * LN_2, Self::ln;
        /// About `self` to any power, for a positive `self`.
        #[doc(alias = "__powf")]
        fn fast_powf(x, exponent) = (x.fast_log2() * exponent).fast_exp2(), Self::powf;
        /// About the sine. The error is absolute, and grows with `|self|`.
        #[doc(alias = "__sinf")]
        fn fast_sin(x) = arch::approximate(Approximation::Sin, x * TAU.recip()), Self::sin;
        /// About the cosine. The error is absolute, and grows with `|self|`.
        #[doc(alias = "__cosf")]
        fn fast_cos(x) = arch::approximate(Approximation::Cos, x * TAU.recip()), Self::cos;
        /// About the hyperbolic tangent. The error is absolute.
        fn fast_tanh(x) =
            (((x * (2.0 * LOG2_E)).fast_exp2() + 1.0).fast_recip()).mul_add(-2.0, 1.0), Self::tanh;
    }
}
