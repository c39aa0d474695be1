//! Dot products and sums of differences of the small elements packed in a register.

use super::ieee::{Float, flush};
use crate::isa::INEXACTNESS;
use crate::isa::table::Table;
use crate::isa::value::Controls;
use half::{bf16, f16};

pub(super) fn fill(t: &mut Table) {
    // A name's signs, as `neg_lo` gives them for the instructions that let the program choose.
    integers(t, "v_dot2_i32_i16 v_dot2c_i32_i16", 16, Some(3));
    integers(t, "v_dot2_u32_u16", 16, Some(0));
    integers(t, "v_dot4_i32_i8 v_dot4c_i32_i8", 8, Some(3));
    integers(t, "v_dot4_u32_u8", 8, Some(0));
    integers(t, "v_dot4_i32_iu8", 8, None);
    integers(t, "v_dot8_i32_i4 v_dot8c_i32_i4", 4, Some(3));
    integers(t, "v_dot8_u32_u4", 4, Some(0));
    integers(t, "v_dot8_i32_iu4", 4, None);

    let mut floats = |names, widen: fn(u16) -> f64, error: f64| {
        t.v(names, move |a: u32, b: u32, c: f32, controls: Controls| {
            let c = if controls.negates(2, 0) { -c } else { c };
            let [low, high] = terms(a, b, controls, widen);
            let sum = low + high + f64::from(c);
            let error = error * (low.abs() + high.abs());
            (if error.is_normal() { sum + error } else { sum }) as f32
        })
        .accumulates();
    };
    let widen_f16 = |x| f16::from_bits(x).widen();
    floats("v_dot2_f32_f16 v_dot2c_f32_f16 v_dot2acc_f32_f16", widen_f16, 0.0);
    floats("v_dot2_f32_bf16 v_dot2c_f32_bf16 v_dot2acc_f32_bf16", widen_bf16, 0.0);
    floats("inexact_v_dot2_f32_f16 inexact_v_dot2acc_f32_f16", widen_f16, INEXACTNESS);
    floats("inexact_v_dot2_f32_bf16 inexact_v_dot2acc_f32_bf16", widen_bf16, INEXACTNESS);
    t.v("v_dot2_f16_f16", |a: u32, b: u32, c: f16| {
        f16::narrow(dot2(a, b, Controls(0), |x| f16::from_bits(x).widen()) + c.widen())
    });
    t.v("v_dot2_bf16_bf16", |a: u32, b: u32, c: u16| {
        bf16::from_f32((dot2(a, b, Controls(0), widen_bf16) + widen_bf16(c)) as f32).to_bits()
    });

    let mut differences = |name, bits: u32, shift: u32, skips_zeros: bool| {
        t.v(name, move |a: u32, b: u32, c: u32| {
            (sum_of_differences(a, b, bits, skips_zeros) << shift).wrapping_add(c)
        });
    };
    differences("v_sad_u8", 8, 0, false);
    differences("v_sad_hi_u8", 8, 16, false);
    differences("v_sad_u16", 16, 0, false);
    differences("v_msad_u8", 8, 0, true);
    t.v("v_lerp_u8", |a: u32, b: u32, round_up: u32| {
        (a & b) + ((a ^ b) >> 1 & 0x7f7f_7f7f) + ((a ^ b) & round_up & 0x0101_0101)
    });
}

fn widen_bf16(bits: u16) -> f64 {
    flush(bf16::from_bits(bits).to_f32()).into()
}

#[inline(always)]
fn element(word: u32, index: u32, bits: u32, signed: bool) -> i64 {
    let top = word << (32 - bits * (index + 1));
    if signed { (top as i32 >> (32 - bits)).into() } else { (top >> (32 - bits)).into() }
}

fn integers(t: &mut Table, names: &str, bits: u32, signs: Option<u32>) {
    let (low, high) = match signs {
        Some(0) => (0, u32::MAX.into()),
        _ => (i32::MIN.into(), i32::MAX.into()),
    };
    let sum = move |a, b, c: u32, controls: Controls| {
        let signs = signs.unwrap_or(controls.0);
        let [a, b] = [controls.select(0, a), controls.select(1, b)];
        products(a, b, bits, signs) + element(c, 0, 32, low < 0)
    };
    t.v(names, move |a: u32, b: u32, c: u32, controls: Controls| sum(a, b, c, controls) as u32)
        .clamped(move |a: u32, b: u32, c: u32, controls: Controls| {
            sum(a, b, c, controls).clamp(low, high) as u32
        })
        .accumulates();
}

#[inline(never)]
fn products(a: u32, b: u32, bits: u32, signs: u32) -> i64 {
    let product = |i| element(a, i, bits, signs & 1 != 0) * element(b, i, bits, signs & 2 != 0);
    (0..32 / bits).map(product).sum()
}

fn dot2(a: u32, b: u32, controls: Controls, widen: fn(u16) -> f64) -> f64 {
    let [low, high] = terms(a, b, controls, widen);
    low + high
}

#[inline(never)]
fn terms(a: u32, b: u32, controls: Controls, widen: fn(u16) -> f64) -> [f64; 2] {
    let half = |source, word, half| {
        let value = widen((controls.select(source, word) >> (16 * half)) as u16);
        if controls.negates(source, half) { -value } else { value }
    };
    [half(0, a, 0) * half(1, b, 0), half(0, a, 1) * half(1, b, 1)]
}

#[inline(never)]
fn sum_of_differences(a: u32, b: u32, bits: u32, skips_zeros: bool) -> u32 {
    let pairs = (0..32 / bits).map(|i| (element(a, i, bits, false), element(b, i, bits, false)));
    pairs.filter(|&(_, b)| b != 0 || !skips_zeros).map(|(a, b)| a.abs_diff(b) as u32).sum()
}
