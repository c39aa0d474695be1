//! Float instructions that LLVM has on every GPU.

use crate::arch::Instructions;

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
#[cfg(target_arch = "amdgpu")]
pub(in crate::arch) use intrinsics;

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
