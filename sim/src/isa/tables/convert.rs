//! Vector conversions. As in Rust, float to integer saturates and NaN gives zero.

use super::ieee::Float;
use crate::isa::table::Table;
use half::f16;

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
}
