//! Float instructions of AMD's own.

use super::link::link_ir;
use crate::arch::gpu::float::intrinsics;
use crate::arch::half::f16;
use crate::arch::{Approximation, plain_dot_2};
use bytemuck::cast;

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

link_ir!(
    "dot",
    r#"
define float @wavesmith.f16x2.dot(i32 %a.bits, i32 %b.bits, float %c) {
  %a = bitcast i32 %a.bits to <2 x half>
  %b = bitcast i32 %b.bits to <2 x half>
  %x = call float @llvm.amdgcn.fdot2(<2 x half> %a, <2 x half> %b, float %c, i1 false)
  ret float %x
}
"#
);

#[inline]
pub(crate) fn dot_2(a: [f16; 2], b: [f16; 2], c: f32) -> f32 {
    unsafe extern "unadjusted" {
        #[link_name = "wavesmith.f16x2.dot"]
        safe fn dot_2_bits(a: u32, b: u32, c: f32) -> f32;
    }
    if cfg!(wavesmith_dot_products = "true") {
        dot_2_bits(cast(a), cast(b), c)
    } else {
        plain_dot_2(a, b, c)
    }
}
