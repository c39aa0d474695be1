//! Functions for arguments and results of 16 bits, which take about half the instructions of those for `f32`.
//!
//! The coefficients are least-squares fits, chosen among many for the fewest `f16` and `bf16`
//! results that round the wrong way. A test tries every argument.

use super::tables::Tables;
use super::{Approximation, log::split, nearest_integer, polynomial, trig};
use crate::arch::approximate;
use crate::number::{Float, Number};
use core::f32::consts::{FRAC_1_PI, FRAC_2_SQRT_PI, LN_2};

/// An odd function as `x P(x²) / Q(x²)`, up to where it rounds to 1.
struct Rational {
    limit: f32,
    numerator: &'static [f32],
    denominator: &'static [f32],
}

const TANH: Rational = Rational {
    limit: 4.625,
    numerator: &[1.0, 0.12591057, 0.0025521126, 5.4569928e-6],
    denominator: &[1.0, 0.4592438, 0.022300385, 0.00017435396],
};

const ERF: Rational = Rational {
    limit: 2.625,
    numerator: &[FRAC_2_SQRT_PI, 0.35101572, 0.06767381, 0.008761951, 0.0001622825],
    denominator: &[1.0, 0.6444123, 0.17478362, 0.025379688, 0.0018602362],
};

/// `sin r / r` in `r²`, for `|r| <= 1.005 π / 2`.
const SIN: &[f32] = &[1.0, -0.16666666, 0.008333118, -0.0001981007, 2.6027712e-6];
/// `ln(1 + f) / f`, for `1 + f` from `√½` to `√2`.
const LN: &[f32] =
    &[1.0, -0.500004, 0.33334157, -0.2496722, 0.19935371, -0.17325222, 0.15923457, -0.09458432];

impl Rational {
    /// One step of Newton's makes the quotient exact, whatever the last bits of `reciprocal` are.
    #[inline]
    fn at(&self, x: f32, reciprocal: impl Fn(f32) -> f32) -> f32 {
        let x = if x.abs() > self.limit { self.limit.copysign(x) } else { x };
        let (above, below) =
            (polynomial(x * x, self.numerator), polynomial(x * x, self.denominator));
        let reciprocal = reciprocal(below);
        let rough = above * reciprocal;
        x * Number::mul_add(Number::mul_add(rough, -below, above), reciprocal, rough)
    }
}

#[inline]
pub(crate) fn tanh(x: f32) -> f32 {
    TANH.at(x, f32::fast_recip)
}

#[inline]
pub(crate) fn erf(x: f32) -> f32 {
    ERF.at(x, f32::fast_recip)
}

#[inline]
pub(crate) fn ln(x: f32, can_be_subnormal: bool) -> f32 {
    let (f, e) = split(x, can_be_subnormal);
    let logarithm = Number::mul_add(e, LN_2, f * polynomial(f, LN));
    // The GPU's own is exact for the rest, once it cannot take a negative subnormal for zero.
    let special = approximate(Approximation::Log2, if can_be_subnormal { x * 256.0 } else { x });
    if x.to_bits().wrapping_sub(1) < f32::MAX.to_bits() { logarithm } else { special }
}

/// The sine of `x - half_turns π`, negated if bit 0 of `flips` is set.
#[inline]
fn turned_sine(x: f32, half_turns: f32, flips: u32) -> f32 {
    let less = |rest, &part: &f32| Number::mul_add(half_turns, -2.0 * part, rest);
    let r = f32::HALF_PI_PARTS.iter().fold(x, less);
    f32::from_bits((r * polynomial(r * r, SIN)).to_bits() ^ flips << 31)
}

#[inline]
fn is_huge(x: f32, can_be_huge: bool) -> bool {
    can_be_huge && x.abs() > 65_536.0
}

#[inline]
pub(crate) fn sin(x: f32, can_be_huge: bool) -> f32 {
    if is_huge(x, can_be_huge) {
        return trig::sin_cos(x).0;
    }
    let (whole, n) = nearest_integer(x.abs(), FRAC_1_PI);
    turned_sine(x.abs(), whole, n as u32 ^ x.to_bits() >> 31)
}

#[inline]
pub(crate) fn cos(x: f32, can_be_huge: bool) -> f32 {
    if is_huge(x, can_be_huge) {
        return trig::sin_cos(x).1;
    }
    let (whole, n) = nearest_integer(Number::mul_add(x.abs(), FRAC_1_PI, 0.5), 1.0);
    turned_sine(x.abs(), whole - 0.5, n as u32)
}

#[cfg(test)]
mod tests {
    use super::{ERF, TANH};
    use crate::number::{bf16, f16};

    #[test]
    fn no_result_depends_on_the_last_bits_of_a_gpus_reciprocal() {
        let all = (0..0x7c00).map(|bits| f16::from_bits(bits).to_f32());
        for x in all.chain((0..0x7f80).map(|bits| bf16::from_bits(bits).to_f32())) {
            for function in [TANH, ERF] {
                let with_error = |places| {
                    let near =
                        |y: f32| f32::from_bits(y.recip().to_bits().wrapping_add_signed(places));
                    let result = function.at(x, near);
                    (f16::from_f32(result), bf16::from_f32(result))
                };
                assert_eq!([-2, -1, 1, 2].map(with_error), [with_error(0); 4], "{x}");
            }
        }
    }
}
