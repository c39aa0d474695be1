//! What the instructions that round compute in directed rounding, and with FP16_OVFL.

use super::ieee::{Float, flush};
use crate::isa::format::Format;
use crate::isa::mode::Mode;
use crate::isa::table::Table;
use half::f16;

pub(super) fn fill(t: &mut Table) {
    t.in_modes("v_add_f16 s_add_f16", add::<f16>);
    t.in_modes("v_add_f32 s_add_f32", add::<f32>);
    t.in_modes("v_add_f64", add::<f64>);
    t.in_modes("v_sub_f16 s_sub_f16", |a: f16, b: f16, mode: Mode| add(a, -b, mode));
    t.in_modes("v_sub_f32 s_sub_f32", |a: f32, b: f32, mode: Mode| add(a, -b, mode));
    t.in_modes("v_subrev_f16", |a: f16, b: f16, mode: Mode| add(b, -a, mode));
    t.in_modes("v_subrev_f32", |a: f32, b: f32, mode: Mode| add(b, -a, mode));
    t.in_modes("v_mul_f16 s_mul_f16", multiply::<f16>);
    t.in_modes("v_mul_f32 s_mul_f32", multiply::<f32>);
    t.in_modes("v_mul_f64", multiply::<f64>);
    t.in_modes("v_fma_f16 v_fma_legacy_f16 s_fmac_f16", fused::<f16, f16>);
    t.in_modes("v_fma_f32 v_fma_mix_f32 s_fmac_f32", fused::<f32, f32>);
    t.in_modes("v_fma_mixlo_f16 v_fma_mixhi_f16", fused::<f32, f16>);
    t.in_modes("v_fma_f64", fused::<f64, f64>);
    t.in_modes("v_mad_f16 v_mad_legacy_f16", unfused::<f16>);
    t.in_modes("v_mad_f32", unfused::<f32>);
    t.in_modes(
        "v_mul_legacy_f32",
        |a: f32, b: f32, mode: Mode| {
            if a == 0.0 || b == 0.0 { 0.0 } else { multiply(a, b, mode) }
        },
    );
    t.in_modes(
        "v_fma_legacy_f32",
        |a: f32, b: f32, c: f32, mode: Mode| {
            if a == 0.0 || b == 0.0 { c } else { fused(a, b, c, mode) }
        },
    );
    t.in_modes("v_ldexp_f16", |a: f16, exponent: i16, mode: Mode| ldexp(a, exponent.into(), mode));
    t.in_modes("v_ldexp_f32", ldexp::<f32>);
    t.in_modes("v_ldexp_f64", ldexp::<f64>);
    conversions(t);
    // These keep their accuracy in any rounding, and only overflow differently.
    let mut unary = |name: &str, apply: fn(f64) -> f64| {
        t.in_modes(&format!("v_{name}_f16 v_s_{name}_f16"), move |a: f16, Mode(bits): Mode| {
            convert::<f64, f16>(apply(a.widen()), Mode(bits & !0xf))
        });
    };
    unary("rcp", f64::recip);
    unary("exp", |a| if a.is_finite() { a.min(100.0).exp2() } else { a.exp2() });
}

fn conversions(t: &mut Table) {
    t.in_modes("v_cvt_f32_i32 s_cvt_f32_i32", convert::<i32, f32>);
    t.in_modes("v_cvt_f32_u32 s_cvt_f32_u32", convert::<u32, f32>);
    t.in_modes("v_cvt_f32_f64", convert::<f64, f32>);
    t.in_modes("v_cvt_f16_f32 s_cvt_f16_f32", convert::<f32, f16>);
    t.in_modes("v_cvt_f16_i16", convert::<i16, f16>);
    t.in_modes("v_cvt_f16_u16", convert::<u16, f16>);
    for (name, format, rounding) in
        [("v_cvt_pk_f16_f32", Format::F16, !0), ("v_cvt_pk_bf16_f32", Format::BF16, !0xf)]
    {
        t.in_modes(name, move |a: f32, b: f32, Mode(bits): Mode| {
            let half = |value: f32| Mode(bits & rounding).scaled(format, value.into(), 0) as u32;
            half(a) | half(b) << 16
        });
    }
}

fn convert<T: Into<f64>, R: Float>(value: T, mode: Mode) -> R {
    R::decode(mode.scaled(R::FORMAT, value.into(), 0))
}

fn ldexp<T: Float>(value: T, exponent: i32, mode: Mode) -> T {
    T::decode(mode.scaled(T::FORMAT, value.widen(), exponent))
}

fn fused<T: Float, R: Float>(a: T, b: T, c: T, mode: Mode) -> R {
    R::decode(mode.fused(R::FORMAT, a.widen(), b.widen(), c.widen()))
}

fn add<T: Float>(a: T, b: T, mode: Mode) -> T {
    fused(a, T::narrow(1.0), b, mode)
}

fn multiply<T: Float>(a: T, b: T, mode: Mode) -> T {
    let zero = 0f64.copysign(a.widen() * b.widen());
    fused(a, b, T::narrow(zero), mode)
}

fn unfused<T: Float>(a: T, b: T, c: T, mode: Mode) -> T {
    flush(add(flush(multiply(flush(a), flush(b), mode)), flush(c), mode))
}
