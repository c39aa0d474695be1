//! Float instructions that LLVM has on every GPU.

use super::link::link_ir;
use crate::arch::Instructions;
use bytemuck::cast;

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

link_ir!(
    "float",
    r#"
define i64 @wavesmith.f32x2.add(i64 %a.bits, i64 %b.bits) {
  %a = bitcast i64 %a.bits to <2 x float>
  %b = bitcast i64 %b.bits to <2 x float>
  %x = fadd <2 x float> %a, %b
  %bits = bitcast <2 x float> %x to i64
  ret i64 %bits
}
"#
);

/// One instruction on CDNA 2 and later.
#[inline]
pub(crate) fn add_2(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    unsafe extern "unadjusted" {
        #[link_name = "wavesmith.f32x2.add"]
        safe fn add_2_bits(a: u64, b: u64) -> u64;
    }
    cast(add_2_bits(cast(a), cast(b)))
}

/// LLVM turns `Ord::max` of the bits of floats into a comparison and a selection.
#[inline]
pub(crate) fn greater_bits(a: i32, b: i32) -> i32 {
    intrinsics!(".i32", fn smax(a: i32, b: i32) -> i32 = "smax";);
    smax(a, b)
}
