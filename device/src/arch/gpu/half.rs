//! Instructions for 16-bit floats.

pub use super::half_types::{bf16, f16};
use super::link::link_ir;
pub(crate) use crate::arch::vendor::dot_2;
use bytemuck::cast;

// LLVM turns an `f32` operation between these conversions into the `f16` instruction.
link_ir!(
    "half",
    r#"
define float @wavesmith.f16.widen(i16 %bits) {
  %x = bitcast i16 %bits to half
  %wide = fpext half %x to float
  ret float %wide
}

define i16 @wavesmith.f16.narrow(float %wide) {
  %x = fptrunc float %wide to half
  %bits = bitcast half %x to i16
  ret i16 %bits
}

define i16 @wavesmith.bf16.narrow(float %wide) {
  %x = fptrunc float %wide to bfloat
  %bits = bitcast bfloat %x to i16
  ret i16 %bits
}

define i32 @wavesmith.f16x2.narrow(i64 %wide.bits) {
  %wide = bitcast i64 %wide.bits to <2 x float>
  %x = fptrunc <2 x float> %wide to <2 x half>
  %bits = bitcast <2 x half> %x to i32
  ret i32 %bits
}

define i32 @wavesmith.bf16x2.narrow(i64 %wide.bits) {
  %wide = bitcast i64 %wide.bits to <2 x float>
  %x = fptrunc <2 x float> %wide to <2 x bfloat>
  %bits = bitcast <2 x bfloat> %x to i32
  ret i32 %bits
}

define i16 @wavesmith.f16.fma(i16 %a.bits, i16 %b.bits, i16 %c.bits) {
  %a = bitcast i16 %a.bits to half
  %b = bitcast i16 %b.bits to half
  %c = bitcast i16 %c.bits to half
  %x = call half @llvm.fma.f16(half %a, half %b, half %c)
  %bits = bitcast half %x to i16
  ret i16 %bits
}

define i32 @wavesmith.f16x2.fma(i32 %a.bits, i32 %b.bits, i32 %c.bits) {
  %a = bitcast i32 %a.bits to <2 x half>
  %b = bitcast i32 %b.bits to <2 x half>
  %c = bitcast i32 %c.bits to <2 x half>
  %x = call <2 x half> @llvm.fma.v2f16(<2 x half> %a, <2 x half> %b, <2 x half> %c)
  %bits = bitcast <2 x half> %x to i32
  ret i32 %bits
}
"#
);

unsafe extern "unadjusted" {
    #[link_name = "wavesmith.f16.widen"]
    pub(super) safe fn widen_f16(bits: u16) -> f32;
    #[link_name = "wavesmith.f16.narrow"]
    pub(super) safe fn narrow_f16(wide: f32) -> u16;
    #[link_name = "wavesmith.bf16.narrow"]
    pub(super) safe fn narrow_bf16(wide: f32) -> u16;
    #[link_name = "wavesmith.f16x2.narrow"]
    pub(crate) safe fn narrow_2_f16(wide: u64) -> u32;
    #[link_name = "wavesmith.bf16x2.narrow"]
    pub(crate) safe fn narrow_2_bf16(wide: u64) -> u32;
    #[link_name = "wavesmith.f16.fma"]
    safe fn fma_bits(a: u16, b: u16, c: u16) -> u16;
    #[link_name = "wavesmith.f16x2.fma"]
    safe fn fma_2_bits(a: u32, b: u32, c: u32) -> u32;
}

#[inline]
pub(crate) fn fma(a: f16, b: f16, c: f16) -> f16 {
    f16::from_bits(fma_bits(a.to_bits(), b.to_bits(), c.to_bits()))
}

#[inline]
pub(crate) fn fma_2(a: [f16; 2], b: [f16; 2], c: [f16; 2]) -> [f16; 2] {
    cast(fma_2_bits(cast(a), cast(b), cast(c)))
}
