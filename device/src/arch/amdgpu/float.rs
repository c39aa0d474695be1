//! Float instructions.

use crate::number::math::{Approximation, Instructions};

/// Defines functions as the LLVM intrinsics of these names, with a suffix for the type.
macro_rules! intrinsics {
    ($suffix:literal, $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $intrinsic:literal $(+ $more:literal)?;)*) => {$(
        #[inline]
        fn $name($($argument: $type),*) -> $result {
            #[allow(improper_ctypes)]
            unsafe extern "unadjusted" {
                #[link_name = concat!("llvm.", $intrinsic, $suffix $(, $more)?)]
                safe fn intrinsic($($argument: $type),*) -> $result;
            }
            intrinsic($($argument),*)
        }
    )*};
}

macro_rules! instructions {
    ($type:ty, $suffix:literal) => {
        impl Instructions for $type {
            intrinsics! {
                $suffix,
                fn fma(a: $type, b: $type, c: $type) -> $type = "fma";
                fn square_root(x: $type) -> $type = "sqrt";
                fn round_down(x: $type) -> $type = "floor";
                fn round_up(x: $type) -> $type = "ceil";
                fn round_to_zero(x: $type) -> $type = "trunc";
                fn round_half_away(x: $type) -> $type = "round";
                fn round_half_even(x: $type) -> $type = "roundeven";
                fn minimum_of(a: $type, b: $type) -> $type = "minimum";
                fn maximum_of(a: $type, b: $type) -> $type = "maximum";
                fn ldexp(x: $type, exponent: i32) -> $type = "ldexp" + ".i32";
                fn frexp(x: $type) -> ($type, i32) = "frexp" + ".i32";
            }
        }
    };
}
instructions!(f32, ".f32");
instructions!(f64, ".f64");

intrinsics! {
    ".f32",
    fn rcp(x: f32) -> f32 = "amdgcn.rcp";
    fn sqrt(x: f32) -> f32 = "amdgcn.sqrt";
    fn rsq(x: f32) -> f32 = "amdgcn.rsq";
    fn exp2(x: f32) -> f32 = "amdgcn.exp2";
    fn log2(x: f32) -> f32 = "amdgcn.log";
    fn sin(x: f32) -> f32 = "amdgcn.sin";
    fn cos(x: f32) -> f32 = "amdgcn.cos";
}

#[inline]
pub(crate) fn approximate(function: Approximation, x: f32) -> f32 {
    match function {
        Approximation::Reciprocal => rcp(x),
        Approximation::SquareRoot => sqrt(x),
        Approximation::ReciprocalSquareRoot => rsq(x),
        Approximation::Exp2 => exp2(x),
        Approximation::Log2 => log2(x),
        Approximation::Sin => sin(x),
        Approximation::Cos => cos(x),
    }
}
