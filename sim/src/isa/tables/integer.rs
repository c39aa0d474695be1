//! Vector integer and bit instructions.

use super::bits::*;
use crate::isa::table::Table;
use crate::isa::value::{Controls, Lane};

pub(super) fn fill(t: &mut Table) {
    moves_and_logic(t);
    addition(t);
    multiplication(t);
    ordering(t);
    bit_fields(t);
    sixteen_bits(t);
}

fn moves_and_logic(t: &mut Table) {
    t.v("v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", |a: u32| a);
    t.v("v_mov_b64", |a: u64| a);
    t.v("v_cndmask_b32", |a: u32, b: u32, pick: bool| if pick { b } else { a });
    t.v("v_not_b32", |a: u32| !a);
    t.v("v_and_b32", |a: u32, b: u32| a & b);
    t.v("v_or_b32", |a: u32, b: u32| a | b);
    t.v("v_xor_b32", |a: u32, b: u32| a ^ b);
    t.v("v_xnor_b32", |a: u32, b: u32| !(a ^ b));
    t.v("v_or3_b32", |a: u32, b: u32, c: u32| a | b | c);
    t.v("v_xor3_b32", |a: u32, b: u32, c: u32| a ^ b ^ c);
    t.v("v_and_or_b32", |a: u32, b: u32, c: u32| a & b | c);
    t.v("v_bfi_b32", |mask: u32, a: u32, b: u32| mask & a | !mask & b);
    t.v("v_bitop3_b32", look_up_bits);
    t.v("v_bitop3_b16", |a: u16, b: u16, c: u16, table: Controls| {
        look_up_bits(a.into(), b.into(), c.into(), table) as u16
    })
    .keeps_high_half();
}

/// Each bit of the result is the bit of `table` that those of `a`, `b` and `c` number.
#[inline(always)]
fn look_up_bits(a: u32, b: u32, c: u32, Controls(table): Controls) -> u32 {
    let pick = |mask: u32, clear: u32, set: u32| !mask & clear | mask & set;
    let entry = |index: u32| (table >> index & 1).wrapping_neg();
    let by_c = |first| pick(c, entry(first), entry(first + 1));
    pick(a, pick(b, by_c(0), by_c(2)), pick(b, by_c(4), by_c(6)))
}

fn addition(t: &mut Table) {
    t.v("v_add_u32 v_add_nc_u32", u32::wrapping_add).clamped(u32::saturating_add);
    t.v("v_sub_u32 v_sub_nc_u32", u32::wrapping_sub).clamped(u32::saturating_sub);
    t.v("v_subrev_u32 v_subrev_nc_u32", |a: u32, b: u32| b.wrapping_sub(a))
        .clamped(|a: u32, b: u32| b.saturating_sub(a));
    t.v("v_add_i32 v_add_nc_i32", i32::wrapping_add).clamped(i32::saturating_add);
    t.v("v_sub_i32 v_sub_nc_i32", i32::wrapping_sub).clamped(i32::saturating_sub);
    t.v("v_add_co_u32", |a: u32, b: u32| (a.wrapping_add(b), a > !b))
        .clamped(|a: u32, b: u32| (a.saturating_add(b), a > !b));
    t.v("v_sub_co_u32", |a: u32, b: u32| (a.wrapping_sub(b), a < b))
        .clamped(|a: u32, b: u32| (a.saturating_sub(b), a < b));
    t.v("v_subrev_co_u32", |a: u32, b: u32| (b.wrapping_sub(a), b < a))
        .clamped(|a: u32, b: u32| (b.saturating_sub(a), b < a));
    let at_most = |(sum, carry): (u32, bool)| (if carry { u32::MAX } else { sum }, carry);
    let at_least = |(rest, borrow): (u32, bool)| (if borrow { 0 } else { rest }, borrow);
    t.v("v_addc_co_u32 v_add_co_ci_u32", add_with_carry)
        .clamped(move |a: u32, b: u32, c: bool| at_most(add_with_carry(a, b, c)));
    t.v("v_subb_co_u32 v_sub_co_ci_u32", sub_with_borrow)
        .clamped(move |a: u32, b: u32, c: bool| at_least(sub_with_borrow(a, b, c)));
    t.v("v_subbrev_co_u32 v_subrev_co_ci_u32", |a: u32, b: u32, c: bool| sub_with_borrow(b, a, c))
        .clamped(move |a: u32, b: u32, c: bool| at_least(sub_with_borrow(b, a, c)));
    t.v("v_add3_u32", |a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c));
    t.v("v_xad_u32", |a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c));
    t.v("v_lshl_add_u32", |a: u32, n: u32, c: u32| a.wrapping_shl(n).wrapping_add(c));
    t.v("v_add_lshl_u32", |a: u32, b: u32, n: u32| a.wrapping_add(b).wrapping_shl(n));
    t.v("v_lshl_add_u64", |a: u64, n: u32, c: u64| (a << (n & 7)).wrapping_add(c));
    t.v("v_sad_u32", |a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c))
        .clamped(|a: u32, b: u32, c: u32| a.abs_diff(b).saturating_add(c));
}

#[inline(always)]
fn u24(a: u32) -> u32 {
    a & 0xff_ffff
}

#[inline(always)]
fn i24(a: i32) -> i32 {
    a << 8 >> 8
}

fn multiplication(t: &mut Table) {
    t.v("v_mul_lo_u32", u32::wrapping_mul);
    t.v("v_mul_hi_u32", mul_hi_u32);
    t.v("v_mul_hi_i32", mul_hi_i32);
    t.v("v_mul_u32_u24", |a: u32, b: u32| u24(a).wrapping_mul(u24(b)))
        .clamped(|a: u32, b: u32| u24(a).saturating_mul(u24(b)));
    t.v("v_mul_i32_i24", |a: i32, b: i32| i24(a).wrapping_mul(i24(b)))
        .clamped(|a: i32, b: i32| i24(a).saturating_mul(i24(b)));
    t.v("v_mul_hi_u32_u24", |a: u32, b: u32| mul_hi_u32(u24(a), u24(b)));
    t.v("v_mul_hi_i32_i24", |a: i32, b: i32| mul_hi_i32(i24(a), i24(b)));
    t.v("v_mad_u32_u24", |a: u32, b: u32, c: u32| u24(a).wrapping_mul(u24(b)).wrapping_add(c))
        .clamped(|a: u32, b: u32, c: u32| u24(a).saturating_mul(u24(b)).saturating_add(c));
    t.v("v_mad_i32_i24", |a: i32, b: i32, c: i32| i24(a).wrapping_mul(i24(b)).wrapping_add(c))
        .clamped(|a: i32, b: i32, c: i32| {
            let sum = i64::from(i24(a)) * i64::from(i24(b)) + i64::from(c);
            sum.clamp(i32::MIN.into(), i32::MAX.into()) as i32
        });
    t.v("v_mad_u32_u16", |a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).wrapping_add(c))
        .clamped(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).saturating_add(c));
    t.v("v_mad_i32_i16", |a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).wrapping_add(c))
        .clamped(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).saturating_add(c));
    t.v("v_mad_u64_u32 v_mad_co_u64_u32", |a: u32, b: u32, c: u64| {
        let product = u64::from(a) * u64::from(b);
        (product.wrapping_add(c), product > !c)
    });
    // The flag is bit 64 of the 65-bit sum.
    t.v("v_mad_i64_i32 v_mad_co_i64_i32", |a: i32, b: i32, c: i64| {
        let product = i64::from(a) * i64::from(b);
        (product.wrapping_add(c), product.saturating_add(c) < 0)
    });
}

fn ordering(t: &mut Table) {
    macro_rules! for_types {
        ($($type:ident)*) => {$(
            let name = |operation: &str| format!("v_{operation}_{}", stringify!($type));
            t.v(&name("min"), <$type as Ord>::min);
            t.v(&name("max"), <$type as Ord>::max);
            t.v(&name("min3"), |a: $type, b: $type, c: $type| a.min(b).min(c)).keeps_high_half();
            t.v(&name("max3"), |a: $type, b: $type, c: $type| a.max(b).max(c)).keeps_high_half();
            t.v(&name("med3"), median::<$type>).keeps_high_half();
        )*};
    }
    for_types!(u32 i32 u16 i16);
    t.v("v_minmax_u32", |a: u32, b: u32, c: u32| a.min(b).max(c));
    t.v("v_minmax_i32", |a: i32, b: i32, c: i32| a.min(b).max(c));
    t.v("v_maxmin_u32", |a: u32, b: u32, c: u32| a.max(b).min(c));
    t.v("v_maxmin_i32", |a: i32, b: i32, c: i32| a.max(b).min(c));
}

/// One byte of `v_perm_b32`.
#[inline(always)]
fn pick_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => ((bytes >> (16 * (selector - 8) + 8)) as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }
}

#[inline(always)]
fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// A step of the hardware's shift register, which also feeds stochastic rounding.
#[inline(always)]
pub(crate) fn next_random(state: u32) -> u32 {
    (state << 1) ^ ((state >> 31) * 197)
}

fn bit_fields(t: &mut Table) {
    t.v("v_lshlrev_b32", |n: u32, a: u32| a.wrapping_shl(n));
    t.v("v_lshrrev_b32", |n: u32, a: u32| a.wrapping_shr(n));
    t.v("v_ashrrev_i32", |n: u32, a: i32| a.wrapping_shr(n));
    t.v("v_lshlrev_b64", |n: u32, a: u64| a.wrapping_shl(n));
    t.v("v_lshrrev_b64", |n: u32, a: u64| a.wrapping_shr(n));
    t.v("v_ashrrev_i64", |n: u32, a: i64| a.wrapping_shr(n));
    t.v("v_lshl_or_b32", |a: u32, n: u32, c: u32| a.wrapping_shl(n) | c);
    t.v("v_bfe_u32", |a: u32, at: u32, width: u32| a.wrapping_shr(at) & low_bits(width));
    t.v("v_bfe_i32", |a: i32, at: u32, width: u32| {
        let unused = width.wrapping_neg();
        if width & 31 == 0 {
            0
        } else {
            a.wrapping_shr(at).wrapping_shl(unused).wrapping_shr(unused)
        }
    });
    t.v("v_bfm_b32", |width: u32, at: u32| low_bits(width).wrapping_shl(at));
    t.v("v_alignbit_b32", |a: u32, b: u32, n: u16| (join(a, b) >> (n & 31)) as u32);
    t.v("v_alignbyte_b32", |a: u32, b: u32, n: u16| (join(a, b) >> (8 * (n & 3))) as u32);
    t.v("v_perm_b32", |a: u32, b: u32, picks: u32| {
        u32::from_le_bytes(picks.to_le_bytes().map(|pick| pick_byte(join(a, b), pick)))
    });
    t.v("v_prng_b32", next_random);
    t.v("v_bfrev_b32", u32::reverse_bits);
    t.v("v_bcnt_u32_b32", |a: u32, b: u32| a.count_ones().wrapping_add(b));
    t.v("v_ffbh_u32 v_clz_i32_u32", |a: u32| position(a.leading_zeros(), 32));
    t.v("v_ffbl_b32 v_ctz_i32_b32", |a: u32| position(a.trailing_zeros(), 32));
    t.v("v_ffbh_i32 v_cls_i32", leading_sign_bits);
    t.v("v_mbcnt_lo_u32_b32", |mask: u32, b: u32, Lane(lane): Lane| {
        (mask & if lane < 32 { low_bits(lane) } else { u32::MAX }).count_ones().wrapping_add(b)
    });
    t.v("v_mbcnt_hi_u32_b32", |mask: u32, b: u32, Lane(lane): Lane| {
        (mask & if lane < 32 { 0 } else { low_bits(lane) }).count_ones().wrapping_add(b)
    });
}

fn sixteen_bits(t: &mut Table) {
    t.v("v_mov_b16", |a: u16| a);
    t.v("v_cndmask_b16", |a: u16, b: u16, pick: bool| if pick { b } else { a });
    t.v("v_not_b16", |a: u16| !a);
    t.v("v_and_b16", |a: u16, b: u16| a & b);
    t.v("v_or_b16", |a: u16, b: u16| a | b);
    t.v("v_xor_b16", |a: u16, b: u16| a ^ b);
    t.v("v_add_u16 v_add_nc_u16", u16::wrapping_add).clamped(u16::saturating_add);
    t.v("v_sub_u16 v_sub_nc_u16", u16::wrapping_sub).clamped(u16::saturating_sub);
    t.v("v_subrev_u16", |a: u16, b: u16| b.wrapping_sub(a))
        .clamped(|a: u16, b: u16| b.saturating_sub(a));
    t.v("v_add_i16 v_add_nc_i16", i16::wrapping_add).clamped(i16::saturating_add).keeps_high_half();
    t.v("v_sub_i16 v_sub_nc_i16", i16::wrapping_sub).clamped(i16::saturating_sub).keeps_high_half();
    t.v("v_mul_lo_u16", u16::wrapping_mul);
    let mad = |a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c);
    t.v("v_mad_u16", mad)
        .clamped(|a: u16, b: u16, c: u16| a.saturating_mul(b).saturating_add(c))
        .keeps_high_half();
    t.v("v_mad_i16", mad)
        .clamped(|a: i16, b: i16, c: i16| {
            (i32::from(a) * i32::from(b) + i32::from(c)).clamp(-0x8000, 0x7fff) as i16
        })
        .keeps_high_half();
    t.v("v_mad_legacy_u16 v_mad_legacy_i16", mad);
    t.v("v_lshlrev_b16", |n: u16, a: u16| a.wrapping_shl(n.into()));
    t.v("v_lshrrev_b16", |n: u16, a: u16| a.wrapping_shr(n.into()));
    t.v("v_ashrrev_i16", |n: u16, a: i16| a.wrapping_shr(n.into()));
    let packed = "add_u16 sub_u16 add_i16 sub_i16 mul_lo_u16 mad_u16 mad_i16 lshlrev_b16 \
                  lshrrev_b16 ashrrev_i16 min_u16 max_u16 min_i16 max_i16";
    for name in packed.split(' ') {
        t.packed(&format!("v_pk_{name}"), &format!("v_{name}"));
    }
}
