//! Vector float arithmetic. Approximate instructions give the nearest value or close to it.

use super::ieee::*;
use crate::isa::table::{Mixed, Table};
use half::f16;

pub(super) fn fill(t: &mut Table) {
    common::<f16>(t);
    common::<f32>(t);
    common::<f64>(t);
    three_operands::<f16>(t);
    three_operands::<f32>(t);
    singles(t);
    doubles(t);
    halves(t);
}

fn common<T: Float>(t: &mut Table) {
    let f = T::NAME;
    ordering(t, "", signalling(min::<T>), signalling(max::<T>));
    ordering(t, "_num", min::<T>, max::<T>);
    let names = ["min", "max", "min3", "max3", "minmax", "maxmin", "med3"];
    for name in &names[..if T::TYPE.is_wide() { 2 } else { names.len() }] {
        t.outside_ieee(&format!("v_{name}_{f}"), &format!("v_{name}_num_{f}"));
    }
    t.v(&format!("v_minimum_{f}"), minimum::<T>);
    t.v(&format!("v_maximum_{f}"), maximum::<T>);
    t.v(&format!("v_floor_{f}"), |a: T| T::narrow(a.widen().floor()));
    t.v(&format!("v_ceil_{f}"), |a: T| T::narrow(a.widen().ceil()));
    t.v(&format!("v_trunc_{f}"), |a: T| T::narrow(a.widen().trunc()));
    t.v(&format!("v_rndne_{f}"), |a: T| T::narrow(a.widen().round_ties_even()));
    t.v(&format!("v_fract_{f}"), fract::<T>).needs_nearest();
    t.v(&format!("v_frexp_mant_{f}"), |a: T| T::narrow(frexp(a.widen()).0));
}

/// The instructions made of one kind of minimum and maximum, whose names end in `suffix`.
fn ordering<T: Float>(
    t: &mut Table,
    suffix: &str,
    min: impl Fn(T, T) -> T + Copy + Send + Sync + 'static,
    max: impl Fn(T, T) -> T + Copy + Send + Sync + 'static,
) {
    let name = |operation: &str| format!("v_{operation}{suffix}_{}", T::NAME);
    t.v(&name("min"), min);
    t.v(&name("max"), max);
    if const { T::TYPE.is_wide() } {
        return;
    }
    t.v(&name("min3"), move |a: T, b: T, c: T| min(min(a, b), c)).keeps_high_half();
    t.v(&name("max3"), move |a: T, b: T, c: T| max(max(a, b), c)).keeps_high_half();
    t.v(&name("minmax"), move |a: T, b: T, c: T| max(min(a, b), c));
    t.v(&name("maxmin"), move |a: T, b: T, c: T| min(max(a, b), c));
    let median = move |a: T, b: T, c: T| match a.nan() || b.nan() || c.nan() {
        true => min(min(a, b), c),
        false => max(min(a, b), min(max(a, b), c)),
    };
    t.v(&name("med3"), median).keeps_high_half();
}

fn three_operands<T: Float>(t: &mut Table) {
    let name = |operation: &str| format!("v_{operation}_{}", T::NAME);
    t.v(&name("minimum3"), |a: T, b: T, c: T| minimum(minimum(a, b), c));
    t.v(&name("maximum3"), |a: T, b: T, c: T| maximum(maximum(a, b), c));
    t.v(&name("minimummaximum"), |a: T, b: T, c: T| maximum(minimum(a, b), c));
    t.v(&name("maximumminimum"), |a: T, b: T, c: T| minimum(maximum(a, b), c));
}

fn singles(t: &mut Table) {
    t.v("v_add_f32", |a: f32, b: f32| a + b);
    t.v("v_sub_f32", |a: f32, b: f32| a - b);
    t.v("v_subrev_f32", |a: f32, b: f32| b - a);
    t.v("v_mul_f32", |a: f32, b: f32| a * b);
    t.v(
        "v_mul_legacy_f32 v_mul_dx9_zero_f32",
        |a: f32, b: f32| {
            if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
        },
    );
    t.v("v_fma_f32 v_fmac_f32 v_fmaak_f32 v_fmamk_f32", f32::mul_add).accumulates();
    t.v("v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32", mad::<f32>).accumulates();
    t.v(
        "v_fma_legacy_f32 v_fmac_legacy_f32 v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32",
        |a: f32, b: f32, c: f32| {
            if a == 0.0 || b == 0.0 { c } else { a.mul_add(b, c) }
        },
    )
    .accumulates();
    t.v("v_mullit_f32", |a: f32, b: f32, c: f32| match b > f32::MIN && c > 0.0 {
        true if a == 0.0 || b == 0.0 => 0.0,
        true => a * b,
        false => f32::MIN,
    })
    .needs_nearest();
    t.v("v_ldexp_f32", ldexp::<f32>);
    t.v("v_frexp_exp_i32_f32", |a: f32| frexp(a.into()).1);
    t.v("v_rcp_f32 v_rcp_iflag_f32", flushing(f32::recip));
    t.v("v_sqrt_f32", flushing(f32::sqrt));
    t.v("v_rsq_f32", flushing(rsq));
    t.v("v_exp_f32 v_exp_legacy_f32", flushing(f32::exp2));
    t.v("v_log_f32 v_log_legacy_f32", flushing(f32::log2));
    t.v("v_fma_mix_f32", f32::mul_add).mixed(Mixed::Low);
    t.v("v_fma_mixlo_f16", fma_to_f16).mixed(Mixed::Low);
    t.v("v_fma_mixhi_f16", fma_to_f16).mixed(Mixed::High);
    t.v("v_mad_mix_f32", mad::<f32>).mixed(Mixed::Low).needs_nearest();
    let mad_to_f16 = |a: f32, b: f32, c: f32| f16::from_f32(mad(a, b, c));
    t.v("v_mad_mixlo_f16", mad_to_f16).mixed(Mixed::Low).needs_nearest();
    t.v("v_mad_mixhi_f16", mad_to_f16).mixed(Mixed::High).needs_nearest();
    t.packed("v_pk_add_f32", "v_add_f32");
    t.packed("v_pk_mul_f32", "v_mul_f32");
    t.packed("v_pk_fma_f32", "v_fma_f32");
}

fn doubles(t: &mut Table) {
    t.v("v_add_f64", |a: f64, b: f64| a + b);
    t.v("v_mul_f64", |a: f64, b: f64| a * b);
    t.v("v_fma_f64 v_fmac_f64", f64::mul_add).accumulates();
    t.v("v_ldexp_f64", ldexp::<f64>);
    t.v("v_frexp_exp_i32_f64", |a: f64| frexp(a).1);
    t.v("v_sqrt_f64", |a: f64| rough(a.sqrt()));
    t.v("v_rsq_f64", |a: f64| rough(a.sqrt().recip()));
}

fn halves(t: &mut Table) {
    t.v("v_add_f16", |a: f16, b: f16| f16::narrow(a.widen() + b.widen()));
    t.v("v_sub_f16", |a: f16, b: f16| f16::narrow(a.widen() - b.widen()));
    t.v("v_subrev_f16", |a: f16, b: f16| f16::narrow(b.widen() - a.widen()));
    t.v("v_mul_f16", |a: f16, b: f16| f16::narrow(a.widen() * b.widen()));
    t.v("v_fma_f16 v_fmac_f16 v_fmaak_f16 v_fmamk_f16", fma_f16).accumulates().keeps_high_half();
    t.v("v_fma_legacy_f16", fma_f16);
    t.v("v_mad_f16", mad::<f16>).keeps_high_half();
    t.v("v_mad_legacy_f16 v_mac_f16 v_madak_f16 v_madmk_f16", mad::<f16>).accumulates();
    t.v("v_ldexp_f16", |a: f16, exponent: i16| ldexp(a, exponent.into()));
    t.v("v_frexp_exp_i16_f16", |a: f16| frexp(a.widen()).1 as i16);
    t.v("v_pack_b32_f16", |a: f16, b: f16| u32::from(a.to_bits()) | u32::from(b.to_bits()) << 16);
    let mut unary = |name, apply: fn(f64) -> f64| {
        t.v(name, move |a: f16| f16::narrow(apply(a.widen())));
    };
    unary("v_rcp_f16", f64::recip);
    unary("v_sqrt_f16", f64::sqrt);
    unary("v_rsq_f16", |a| a.sqrt().recip());
    unary("v_exp_f16", f64::exp2);
    unary("v_log_f16", f64::log2);
    for name in
        ["add", "mul", "fma", "fmac", "min", "max", "min_num", "max_num", "minimum", "maximum"]
    {
        t.packed(&format!("v_pk_{name}_f16"), &format!("v_{name}_f16"));
    }
    t.packed("v_pk_minimum3_f16", "v_minimum3_f16");
    t.packed("v_pk_maximum3_f16", "v_maximum3_f16");
}
