//! Bit operations that the scalar and the vector ALU share.

#[inline(always)]
pub(super) fn low_bits(count: u32) -> u32 {
    (1 << (count & 31)) - 1
}

/// A count of leading or trailing zeros, which is -1 when there is no bit to find.
#[inline(always)]
pub(super) fn position(zeros: u32, width: u32) -> u32 {
    if zeros == width { u32::MAX } else { zeros }
}

#[inline(always)]
pub(super) fn leading_sign_bits(a: i32) -> u32 {
    position((a ^ a >> 31).leading_zeros(), 32)
}

#[inline(always)]
pub(super) fn mul_hi_u32(a: u32, b: u32) -> u32 {
    ((u64::from(a) * u64::from(b)) >> 32) as u32
}

#[inline(always)]
pub(super) fn mul_hi_i32(a: i32, b: i32) -> i32 {
    ((i64::from(a) * i64::from(b)) >> 32) as i32
}

#[inline(always)]
pub(super) fn add_with_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let partial = a.wrapping_add(b);
    let sum = partial.wrapping_add(carry.into());
    (sum, (partial < a) | (sum < partial))
}

#[inline(always)]
pub(super) fn sub_with_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | ((a == b) & borrow))
}

#[inline(always)]
pub(super) fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}
