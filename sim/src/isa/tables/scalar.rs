//! Scalar instructions.

use super::bits::*;
use super::ieee::{self, Float, max, min};
use crate::isa::table::Table;
use crate::isa::value::{Outcome, Value};
use half::f16;
use std::ops::{BitAnd, BitOr, BitXor, Not};

pub(super) fn fill(t: &mut Table) {
    logic::<u32>(t, "b32");
    logic::<u64>(t, "b64");
    arithmetic(t);
    bit_fields(t);
    floats(t);
}

/// A result that sets SCC when it is not zero.
fn nonzero<T: Default + PartialEq + Copy>(value: T) -> (T, bool) {
    (value, value != T::default())
}

fn logic<T>(t: &mut Table, b: &str)
where
    T: Value + Outcome + Default + PartialEq,
    T: BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>,
{
    fn both<T: Value + Outcome + Default + PartialEq>(
        t: &mut Table,
        names: &[&str],
        b: &str,
        apply: impl Fn(T, T) -> T + Copy + Send + Sync + 'static,
    ) {
        let run = move |a, b| nonzero(apply(a, b));
        for name in names {
            t.s(&format!("s_{name}_{b}"), run);
            t.s(&format!("s_{name}_saveexec_{b}"), run).saves_exec();
            t.s(&format!("s_{name}_wrexec_{b}"), run).writes_exec();
        }
    }
    both(t, &["and"], b, |a: T, b| a & b);
    both(t, &["or"], b, |a: T, b| a | b);
    both(t, &["xor"], b, |a: T, b| a ^ b);
    both(t, &["nand"], b, |a: T, b| !(a & b));
    both(t, &["nor"], b, |a: T, b| !(a | b));
    both(t, &["xnor"], b, |a: T, b| !(a ^ b));
    both(t, &["andn2", "and_not1"], b, |a: T, b| a & !b);
    both(t, &["orn2", "or_not1"], b, |a: T, b| a | !b);
    both(t, &["andn1", "and_not0"], b, |a: T, b| !a & b);
    both(t, &["orn1", "or_not0"], b, |a: T, b| !a | b);
    t.s(&format!("s_not_{b}"), |a: T| nonzero(!a));
    t.s(&format!("s_mov_{b}"), |a: T| a);
    t.s(&format!("s_cmov_{b}"), |a: T, scc: bool, old: T| if scc { a } else { old }).accumulates();
    t.s(&format!("s_cselect_{b}"), |a: T, b: T, scc: bool| if scc { a } else { b });
}

fn arithmetic(t: &mut Table) {
    t.s("s_movk_i32", |k: i16| i32::from(k));
    t.s("s_cmovk_i32", |k: i16, scc: bool, old: i32| if scc { k.into() } else { old })
        .accumulates();
    t.s("s_addk_i32 s_addk_co_i32", |k: i16, a: i32| a.overflowing_add(k.into())).accumulates();
    t.s("s_mulk_i32", |k: i16, a: i32| a.wrapping_mul(k.into())).accumulates();
    t.s("s_add_u32 s_add_co_u32", u32::overflowing_add);
    t.s("s_sub_u32 s_sub_co_u32", u32::overflowing_sub);
    t.s("s_add_i32 s_add_co_i32", i32::overflowing_add);
    t.s("s_sub_i32 s_sub_co_i32", i32::overflowing_sub);
    t.s("s_addc_u32 s_add_co_ci_u32", add_with_carry);
    t.s("s_subb_u32 s_sub_co_ci_u32", sub_with_borrow);
    t.s("s_add_nc_u64", u64::wrapping_add);
    t.s("s_sub_nc_u64", u64::wrapping_sub);
    t.s("s_mul_i32", u32::wrapping_mul);
    t.s("s_mul_u64", u64::wrapping_mul);
    t.s("s_mul_hi_u32", mul_hi_u32);
    t.s("s_mul_hi_i32", mul_hi_i32);
    t.s("s_min_i32", |a: i32, b: i32| (a.min(b), a < b));
    t.s("s_min_u32", |a: u32, b: u32| (a.min(b), a < b));
    t.s("s_max_i32", |a: i32, b: i32| (a.max(b), a > b));
    t.s("s_max_u32", |a: u32, b: u32| (a.max(b), a > b));
    t.s("s_abs_i32", |a: i32| nonzero(a.wrapping_abs()));
    t.s("s_absdiff_i32", |a: i32, b: i32| nonzero(a.wrapping_sub(b).wrapping_abs()));
    for shift in 1..=4 {
        t.s(&format!("s_lshl{shift}_add_u32"), move |a: u32, b: u32| {
            let sum = (u64::from(a) << shift) + u64::from(b);
            (sum as u32, sum >> 32 != 0)
        });
    }
}

/// The field of `s_bfe_*`: its offset is in the low bits of `control`, its width in bits 16-22.
fn extract(value: i128, control: u32, bits: u32, signed: bool) -> i128 {
    let (field, unused) = (value >> (control % bits), 128 - (control >> 16 & 127));
    match (unused, signed) {
        (128, _) => 0,
        (_, true) => field << unused >> unused,
        (_, false) => ((field << unused) as u128 >> unused) as i128,
    }
}

/// Sets every group of four bits that has one set.
fn whole_quads(mask: u64) -> u64 {
    ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111) * 15
}

/// One bit for each group of four.
fn quad_mask(mask: u64) -> u64 {
    (0..16).map(|quad| u64::from(mask >> (4 * quad) & 15 != 0) << quad).sum()
}

fn bit_fields(t: &mut Table) {
    t.s("s_lshl_b32", |a: u32, n: u32| nonzero(a.wrapping_shl(n)));
    t.s("s_lshr_b32", |a: u32, n: u32| nonzero(a.wrapping_shr(n)));
    t.s("s_ashr_i32", |a: i32, n: u32| nonzero(a.wrapping_shr(n)));
    t.s("s_lshl_b64", |a: u64, n: u32| nonzero(a.wrapping_shl(n)));
    t.s("s_lshr_b64", |a: u64, n: u32| nonzero(a.wrapping_shr(n)));
    t.s("s_ashr_i64", |a: i64, n: u32| nonzero(a.wrapping_shr(n)));
    t.s("s_bfm_b32", |width: u32, at: u32| low_bits(width).wrapping_shl(at));
    t.s("s_bfm_b64", |width: u32, at: u32| (1u64.wrapping_shl(width) - 1).wrapping_shl(at));
    t.s("s_bfe_u32", |a: u32, field: u32| nonzero(extract(a.into(), field, 32, false) as u32));
    t.s("s_bfe_i32", |a: i32, field: u32| nonzero(extract(a.into(), field, 32, true) as u32));
    t.s("s_bfe_u64", |a: u64, field: u32| nonzero(extract(a.into(), field, 64, false) as u64));
    t.s("s_bfe_i64", |a: i64, field: u32| nonzero(extract(a.into(), field, 64, true) as u64));
    t.s("s_brev_b32", u32::reverse_bits);
    t.s("s_brev_b64", u64::reverse_bits);
    t.s("s_bcnt0_i32_b32", |a: u32| nonzero(a.count_zeros()));
    t.s("s_bcnt0_i32_b64", |a: u64| nonzero(a.count_zeros()));
    t.s("s_bcnt1_i32_b32", |a: u32| nonzero(a.count_ones()));
    t.s("s_bcnt1_i32_b64", |a: u64| nonzero(a.count_ones()));
    t.s("s_ff0_i32_b32", |a: u32| position(a.trailing_ones(), 32));
    t.s("s_ff0_i32_b64", |a: u64| position(a.trailing_ones(), 64));
    t.s("s_ff1_i32_b32 s_ctz_i32_b32", |a: u32| position(a.trailing_zeros(), 32));
    t.s("s_ff1_i32_b64 s_ctz_i32_b64", |a: u64| position(a.trailing_zeros(), 64));
    t.s("s_flbit_i32_b32 s_clz_i32_u32", |a: u32| position(a.leading_zeros(), 32));
    t.s("s_flbit_i32_b64 s_clz_i32_u64", |a: u64| position(a.leading_zeros(), 64));
    t.s("s_flbit_i32 s_cls_i32", leading_sign_bits);
    t.s("s_flbit_i32_i64 s_cls_i32_i64", |a: i64| position((a ^ a >> 63).leading_zeros(), 64));
    t.s("s_sext_i32_i8", |a: u32| i32::from(a as i8));
    t.s("s_sext_i32_i16", |a: u32| i32::from(a as i16));
    t.s("s_bitset0_b32", |n: u32, a: u32| a & !1u32.wrapping_shl(n)).accumulates();
    t.s("s_bitset1_b32", |n: u32, a: u32| a | 1u32.wrapping_shl(n)).accumulates();
    t.s("s_bitset0_b64", |n: u32, a: u64| a & !1u64.wrapping_shl(n)).accumulates();
    t.s("s_bitset1_b64", |n: u32, a: u64| a | 1u64.wrapping_shl(n)).accumulates();
    t.s("s_bitcmp0_b32", |a: u32, n: u32| a.wrapping_shr(n) & 1 == 0);
    t.s("s_bitcmp1_b32", |a: u32, n: u32| a.wrapping_shr(n) & 1 != 0);
    t.s("s_bitcmp0_b64", |a: u64, n: u32| a.wrapping_shr(n) & 1 == 0);
    t.s("s_bitcmp1_b64", |a: u64, n: u32| a.wrapping_shr(n) & 1 != 0);
    t.s("s_wqm_b32", |a: u32| nonzero(whole_quads(a.into()) as u32));
    t.s("s_wqm_b64", |a: u64| nonzero(whole_quads(a)));
    t.s("s_quadmask_b32", |a: u32| nonzero(quad_mask(a.into()) as u32));
    t.s("s_quadmask_b64", |a: u64| nonzero(quad_mask(a)));
    t.s("s_bitreplicate_b64_b32", |a: u32| {
        (0..32).map(|bit| (u64::from(a >> bit & 1) * 3) << (2 * bit)).sum::<u64>()
    });
    t.s("s_pack_ll_b32_b16", |a: u32, b: u32| a & 0xffff | b << 16);
    t.s("s_pack_lh_b32_b16", |a: u32, b: u32| a & 0xffff | b & !0xffff);
    t.s("s_pack_hl_b32_b16", |a: u32, b: u32| a >> 16 | b << 16);
    t.s("s_pack_hh_b32_b16", |a: u32, b: u32| a >> 16 | b & !0xffff);
}

fn floats(t: &mut Table) {
    t.s("s_add_f32", |a: f32, b: f32| a + b);
    t.s("s_sub_f32", |a: f32, b: f32| a - b);
    t.s("s_mul_f32", |a: f32, b: f32| a * b);
    t.s("s_fmac_f32 s_fmaak_f32 s_fmamk_f32", f32::mul_add).accumulates();
    t.s("s_min_f32", ieee::signalling(min::<f32>));
    t.s("s_min_num_f32", min::<f32>);
    t.s("s_max_f32", ieee::signalling(max::<f32>));
    t.s("s_max_num_f32", max::<f32>);
    t.s("s_minimum_f32", ieee::minimum::<f32>);
    t.s("s_maximum_f32", ieee::maximum::<f32>);
    t.s("s_ceil_f32", f32::ceil);
    t.s("s_floor_f32", f32::floor);
    t.s("s_trunc_f32", f32::trunc);
    t.s("s_rndne_f32", f32::round_ties_even);
    t.s("s_cvt_f32_i32", |a: i32| a as f32);
    t.s("s_cvt_f32_u32", |a: u32| a as f32);
    t.s("s_cvt_i32_f32", |a: f32| a as i32);
    t.s("s_cvt_u32_f32", |a: f32| a as u32);
    t.s("s_cvt_f16_f32", f16::from_f32);
    t.s("s_cvt_f32_f16", f16::to_f32);
    t.s("s_cvt_hi_f32_f16", |a: u32| f16::from_bits((a >> 16) as u16).to_f32());
    t.s("s_add_f16", |a: f16, b: f16| a + b);
    t.s("s_sub_f16", |a: f16, b: f16| a - b);
    t.s("s_mul_f16", |a: f16, b: f16| a * b);
    t.s("s_fmac_f16", ieee::fma_f16).accumulates();
    t.s("s_min_f16", ieee::signalling(min::<f16>));
    t.s("s_min_num_f16", min::<f16>);
    t.s("s_max_f16", ieee::signalling(max::<f16>));
    t.s("s_max_num_f16", max::<f16>);
    t.s("s_minimum_f16", ieee::minimum::<f16>);
    t.s("s_maximum_f16", ieee::maximum::<f16>);
    let mut half = |name, apply: fn(f64) -> f64| {
        t.s(name, move |a: f16| f16::narrow(apply(a.widen())));
    };
    half("s_ceil_f16", f64::ceil);
    half("s_floor_f16", f64::floor);
    half("s_trunc_f16", f64::trunc);
    half("s_rndne_f16", f64::round_ties_even);
    half("v_s_rcp_f16", f64::recip);
    half("v_s_sqrt_f16", f64::sqrt);
    half("v_s_rsq_f16", |a| a.sqrt().recip());
    half("v_s_exp_f16", f64::exp2);
    half("v_s_log_f16", f64::log2);
    t.s("v_s_rcp_f32", ieee::flushing(f32::recip));
    t.s("v_s_sqrt_f32", ieee::flushing(f32::sqrt));
    t.s("v_s_rsq_f32", ieee::flushing(ieee::rsq));
    t.s("v_s_exp_f32", ieee::flushing(f32::exp2));
    t.s("v_s_log_f32", ieee::flushing(f32::log2));
}
