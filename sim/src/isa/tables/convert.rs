//! Vector conversions. As in Rust, float to integer saturates and NaN gives zero.

use super::ieee::Float;
use crate::isa::table::Table;
use crate::isa::value::Value;
use half::{bf16, f16};

pub(super) fn fill(t: &mut Table) {
    t.v("v_cvt_f32_i32", |a: i32| a as f32);
    t.v("v_cvt_f32_u32", |a: u32| a as f32);
    t.v("v_cvt_i32_f32", |a: f32| a as i32);
    t.v("v_cvt_u32_f32", |a: f32| a as u32);
    t.v("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", |a: f32| a.floor() as i32);
    t.v("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", |a: f32| (a + 0.5).floor() as i32);
    t.v("v_cvt_f64_i32", |a: i32| f64::from(a));
    t.v("v_cvt_f64_u32", |a: u32| f64::from(a));
    t.v("v_cvt_i32_f64", |a: f64| a as i32);
    t.v("v_cvt_u32_f64", |a: f64| a as u32);
    t.v("v_cvt_f64_f32", |a: f32| f64::from(a));
    t.v("v_cvt_f32_f64", |a: f64| a as f32);
    t.v("v_cvt_f16_f32", |a: f32| f16::narrow(a.into()));
    t.v("v_cvt_f32_f16", |a: f16| a.widen() as f32);
    t.v("v_cvt_f16_i16", |a: i16| f16::narrow(a.into()));
    t.v("v_cvt_f16_u16", |a: u16| f16::narrow(a.into()));
    t.v("v_cvt_i16_f16", |a: f16| a.widen() as i16);
    t.v("v_cvt_u16_f16", |a: f16| a.widen() as u16);
    t.v("v_cvt_i32_i16", |a: i16| i32::from(a));
    t.v("v_cvt_u32_u16", |a: u16| u32::from(a));
    for byte in 0..4 {
        t.v(&format!("v_cvt_f32_ubyte{byte}"), move |a: u32| (a >> (8 * byte) & 0xff) as f32);
    }
    t.v("v_cvt_f32_bf16", |a: u16| f32::from_bits(u32::from(a) << 16));
    t.v("v_cvt_off_f32_i4", |a: i32| (a << 28 >> 28) as f32 / 16.0);
    t.v("v_cvt_norm_i16_f16", |a: f16| signed_norm(a.widen()));
    t.v("v_cvt_norm_u16_f16", |a: f16| unsigned_norm(a.widen()));
    t.v("v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", |a: f32, byte: u32, old: u32| {
        let shift = 8 * (byte & 3);
        old & !(0xff << shift) | u32::from(a.round_ties_even() as u8) << shift
    })
    .accumulates();
    pairs(t);
}

/// Conversions that pack two results into one register.
fn pairs(t: &mut Table) {
    fn pair<T: Value>(t: &mut Table, names: &str, convert: fn(T) -> u16) {
        t.v(names, move |a: T, b: T| u32::from(convert(a)) | u32::from(convert(b)) << 16);
    }
    pair(t, "v_cvt_pk_f16_f32", |a| f16::from_f32(a).to_bits());
    pair(t, "v_cvt_pk_bf16_f32", |a| bf16::from_f32(a).to_bits());
    pair(t, "v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", f16_toward_zero);
    pair(t, "v_cvt_pk_i16_f32", |a: f32| a as i16 as u16);
    pair(t, "v_cvt_pk_u16_f32", |a: f32| a as u16);
    pair(t, "v_cvt_pk_i16_i32", |a: i32| a.clamp(i16::MIN.into(), i16::MAX.into()) as u16);
    pair(t, "v_cvt_pk_u16_u32", |a: u32| a.min(u16::MAX.into()) as u16);
    pair(t, "v_cvt_pknorm_i16_f32 v_cvt_pk_norm_i16_f32", |a: f32| signed_norm(a.into()));
    pair(t, "v_cvt_pknorm_u16_f32 v_cvt_pk_norm_u16_f32", |a: f32| unsigned_norm(a.into()));
    pair(t, "v_cvt_pknorm_i16_f16 v_cvt_pk_norm_i16_f16", |a: f16| signed_norm(a.widen()));
    pair(t, "v_cvt_pknorm_u16_f16 v_cvt_pk_norm_u16_f16", |a: f16| unsigned_norm(a.widen()));
    t.s("s_cvt_pk_rtz_f16_f32", |a: f32, b: f32| {
        u32::from(f16_toward_zero(a)) | u32::from(f16_toward_zero(b)) << 16
    });

    let bytes = |a: i32, b: i32, low: i32| {
        u16::from_le_bytes([a, b].map(|value| value.clamp(low, low + 255) as u8))
    };
    t.v("v_sat_pk_u8_i16", move |a: i32| bytes(a << 16 >> 16, a >> 16, 0));
    for (name, low) in [("v_ashr_pk_i8_i32", -128), ("v_ashr_pk_u8_i32", 0)] {
        t.v(name, move |a: i32, b: i32, n: u32| bytes(a.wrapping_shr(n), b.wrapping_shr(n), low))
            .keeps_high_half();
    }
}

fn signed_norm(value: f64) -> u16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unsigned_norm(value: f64) -> u16 {
    (value * 65535.0).round_ties_even() as u16
}

fn f16_toward_zero(value: f32) -> u16 {
    let nearest = f16::from_f32(value);
    nearest.to_bits() - u16::from(nearest.to_f32().abs() > value.abs())
}
