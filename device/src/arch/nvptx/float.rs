//! Float instructions of NVIDIA's own.

use crate::arch::Approximation;
use core::f32::consts::TAU;

nvvm! {
    fn rcp(f32) -> f32 = "rcp.approx.ftz.f";
    fn sqrt(f32) -> f32 = "sqrt.approx.ftz.f";
    fn rsq(f32) -> f32 = "rsqrt.approx.ftz.f";
    fn exp2(f32) -> f32 = "ex2.approx.ftz.f32";
    fn log2(f32) -> f32 = "lg2.approx.ftz.f";
    fn sin(f32) -> f32 = "sin.approx.ftz.f";
    fn cos(f32) -> f32 = "cos.approx.ftz.f";
    fn nearest_whole(f32) -> f32 = "round.f";
}

#[inline]
pub(crate) fn approximate(function: Approximation, x: f32) -> f32 {
    let radians = || (x - nearest_whole(x)) * TAU;
    match function {
        Approximation::Reciprocal => rcp(x),
        Approximation::SquareRoot => sqrt(x),
        Approximation::ReciprocalSquareRoot => rsq(x),
        Approximation::Exp2 => exp2(x),
        Approximation::Log2 => log2(x),
        Approximation::Sin => sin(radians()),
        Approximation::Cos => cos(radians()),
    }
}

/// Defines what the link stage puts in place of `%`: long division, in which each step is exact.
macro_rules! remainder {
    ($name:ident, $type:ty, $symbol:literal) => {
        #[unsafe(export_name = $symbol)]
        extern "C" fn $name(x: $type, y: $type) -> $type {
            let (mut rest, divisor) = (x.abs(), y.abs());
            if !(rest.is_finite() && divisor > 0.0) {
                return <$type>::NAN;
            }
            let mut multiple = divisor;
            while multiple * 2.0 <= rest {
                multiple *= 2.0;
            }
            while rest >= divisor {
                if rest >= multiple {
                    rest -= multiple;
                }
                multiple *= 0.5;
            }
            rest.copysign(x)
        }
    };
}
remainder!(remainder_f32, f32, "wavesmith.remainder.float");
remainder!(remainder_f64, f64, "wavesmith.remainder.double");
