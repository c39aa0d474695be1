//! Dot products and sums of differences of the small elements packed in a register.

use super::ieee::{Float, flush};
use crate::isa::format::Format;
use crate::isa::sums::{self, Factor, Output};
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

    floats(t, "f16", Format::F16, |x| f16::from_bits(x).to_f32());
    floats(t, "bf16", Format::BF16, |x| bf16::from_bits(x).to_f32());
    for (a, of_a) in [("fp8", Format::FP8), ("bf8", Format::BF8)] {
        for (b, of_b) in [("fp8", Format::FP8), ("bf8", Format::BF8)] {
            t.v(
                &format!("v_dot4_f32_{a}_{b}"),
                move |a: u32, b: u32, c: f32, controls: Controls| {
                    dot4(bytes(a, of_a), bytes(b, of_b), addend(c, controls))
                },
            )
            .ignores_mode();
        }
    }
    t.v("v_dot2_f16_f16", |a: u32, b: u32, c: f16| {
        f16::narrow(dot2(a, b, Controls(0), |x| f16::from_bits(x).widen()) + c.widen())
    });
    t.v("v_dot2_bf16_bf16", |a: u32, b: u32, c: u16| {
        bf16::from_f32((dot2(a, b, Controls(0), widen_bf16) + widen_bf16(c)) as f32).to_bits()
    });

    let mut differences = |name, bits: u32, shift: u32, skips_zeros: bool| {
        t.v(name, move |a: u32, b: u32, c: u32| {
            (sum_of_differences(a, b, bits, skips_zeros) << shift).wrapping_add(c)
        })
        .clamped(move |a: u32, b: u32, c: u32| {
            (sum_of_differences(a, b, bits, skips_zeros) << shift).saturating_add(c)
        });
    };
    differences("v_sad_u8", 8, 0, false);
    differences("v_sad_hi_u8", 8, 16, false);
    differences("v_sad_u16", 16, 0, false);
    differences("v_msad_u8", 8, 0, true);
    for (name, skips_zeros) in [("v_qsad_pk_u16_u8", false), ("v_mqsad_pk_u16_u8", true)] {
        t.v(name, move |window: u64, b: u32, sums: u64| {
            let sum = |n: u32| {
                let new = sum_of_differences((window >> (8 * n)) as u32, b, 8, skips_zeros);
                u64::from((new as u16).wrapping_add((sums >> (16 * n)) as u16)) << (16 * n)
            };
            (0..4).map(sum).sum::<u64>()
        });
    }
    t.v("v_lerp_u8", |a: u32, b: u32, round_up: u32| {
        (a & b) + ((a ^ b) >> 1 & 0x7f7f_7f7f) + ((a ^ b) & round_up & 0x0101_0101)
    });
}

fn floats(t: &mut Table, kind: &str, format: Format, widen: fn(u16) -> f32) {
    let names = |prefix: &str| {
        ["dot2", "dot2c", "dot2acc"].map(|name| format!("{prefix}v_{name}_f32_{kind}")).join(" ")
    };
    let exact = move |a, b, c: f32, controls: Controls| {
        let c = if controls.negates(2, 0) { -c } else { c };
        dot2(a, b, controls, |x| flush(widen(x)).into()) + f64::from(c)
    };
    t.v(&names(""), move |a: u32, b: u32, c: f32, k: Controls| exact(a, b, c, k) as f32)
        .accumulates();
    t.v(&names("seeded_"), move |a: u32, b: u32, c: f32, k: Controls| {
        sums::either_side(exact(a, b, c, k), k.seed())
    })
    .accumulates();
    for (prefix, is_rdna3) in [("gfx11_", true), ("gfx12_", false)] {
        t.v(&names(prefix), move |a: u32, b: u32, c: f32, controls: Controls| {
            measured([a, b], c, controls, (format, widen), is_rdna3)
        })
        .accumulates()
        .ignores_mode();
    }
}

#[inline(never)]
fn measured(
    words: [u32; 2],
    c: f32,
    controls: Controls,
    (format, widen): (Format, fn(u16) -> f32),
    is_rdna3: bool,
) -> f32 {
    let factor = |source: u32, half: u32| {
        let value = widen((controls.select(source, words[source as usize]) >> (16 * half)) as u16);
        let value = if controls.negates(source, half) { -value } else { value };
        Factor::new(if is_rdna3 { flush(value) } else { value }, format.smallest_normal())
    };
    let [a, b] = [0, 1].map(|source| [factor(source, 0), factor(source, 1)]);
    let c = if controls.negates(2, 0) { -c } else { c };
    let step = if is_rdna3 { sums::rdna3 } else { sums::rdna4 };
    let sum = step(a, b, c, Output::F32);
    if sum.is_nan() { Output::F32.rdna_nan(&a, &b, c) } else { sum }
}

fn bytes(word: u32, format: Format) -> [Factor; 4] {
    let factor =
        |byte: u8| Factor::new(format.decode(byte.into()) as f32, format.smallest_normal());
    word.to_le_bytes().map(factor)
}

/// Here `neg_hi` takes the magnitude.
fn addend(c: f32, controls: Controls) -> f32 {
    let c = if controls.negates(2, 1) { c.abs() } else { c };
    if controls.negates(2, 0) { -c } else { c }
}

#[inline(never)]
fn dot4(a: [Factor; 4], b: [Factor; 4], c: f32) -> f32 {
    let sum = sums::rdna4(a, b, c, Output::F32);
    if sum.is_nan() { Output::F32.rdna_nan(&a, &b, c) } else { sum }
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

#[inline(never)]
fn dot2(a: u32, b: u32, controls: Controls, widen: impl Fn(u16) -> f64) -> f64 {
    let half = |source, word, half| {
        let value = widen((controls.select(source, word) >> (16 * half)) as u16);
        if controls.negates(source, half) { -value } else { value }
    };
    half(0, a, 0) * half(1, b, 0) + half(0, a, 1) * half(1, b, 1)
}

#[inline(never)]
pub(crate) fn sum_of_differences(a: u32, b: u32, bits: u32, skips_zeros: bool) -> u32 {
    let pairs = (0..32 / bits).map(|i| (element(a, i, bits, false), element(b, i, bits, false)));
    pairs.filter(|&(_, b)| b != 0 || !skips_zeros).map(|(a, b)| a.abs_diff(b) as u32).sum()
}
