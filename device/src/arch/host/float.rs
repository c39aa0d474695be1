//! Float instructions in software, so that maths runs on the host too.

use crate::arch::{Approximation, Instructions};
use core::f64::consts::TAU;
use libm::Libm;

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $function:expr;)*) => {$(
        #[inline]
        fn $name($($argument: $type),*) -> $result {
            $function($($argument),*)
        }
    )*};
}

macro_rules! instructions {
    ($type:ty) => {
        impl Instructions for $type {
            forward! {
                fn fma(a: Self, b: Self, c: Self) -> Self = Libm::<Self>::fma;
                fn square_root(x: Self) -> Self = Libm::<Self>::sqrt;
                fn round_down(x: Self) -> Self = Libm::<Self>::floor;
                fn round_up(x: Self) -> Self = Libm::<Self>::ceil;
                fn round_to_zero(x: Self) -> Self = Libm::<Self>::trunc;
                fn round_half_away(x: Self) -> Self = Libm::<Self>::round;
                fn round_half_even(x: Self) -> Self = Libm::<Self>::rint;
                fn ldexp(x: Self, exponent: i32) -> Self = Libm::<Self>::ldexp;
                fn frexp(x: Self) -> (Self, i32) = Libm::<Self>::frexp;
                fn maximum_of(a: Self, b: Self) -> Self = |a: Self, b: Self| -Self::minimum_of(-a, -b);
            }

            #[inline]
            fn minimum_of(a: Self, b: Self) -> Self {
                if a.is_nan() || b.is_nan() {
                    Self::NAN
                } else {
                    core::cmp::min_by(a, b, Self::total_cmp)
                }
            }
        }
    };
}
instructions!(f32);
instructions!(f64);

/// Gives the nearest value, where a GPU may be off in the last place.
pub(crate) fn approximate(function: Approximation, x: f32) -> f32 {
    let flush = |x: f32| if x.is_subnormal() { 0.0_f32.copysign(x) } else { x };
    let x = f64::from(flush(x));
    flush(match function {
        Approximation::Reciprocal => x.recip(),
        Approximation::SquareRoot => libm::sqrt(x),
        Approximation::ReciprocalSquareRoot => libm::sqrt(x).recip(),
        Approximation::Exp2 => libm::exp2(x),
        Approximation::Log2 => libm::log2(x),
        Approximation::Sin => libm::sin(x % 1.0 * TAU),
        Approximation::Cos => libm::cos(x % 1.0 * TAU),
    } as f32)
}

pub(crate) fn add_2(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

pub(crate) fn greater_bits(a: i32, b: i32) -> i32 {
    a.max(b)
}
