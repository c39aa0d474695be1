//! Carries between the limbs of wide sums.

fn join(high: u32, low: u32) -> u64 {
    (high as u64) << 32 | low as u64
}

cases!(
    /// The borrow of an inner subtraction leaks out (llvm/llvm-project#204362).
    #[inputs((0, 1, 0, 0), (1, 2, 5, 3))]
    fn borrow_out(a: u32, b: u32, c: u32, d: u32) -> (u32, u32) {
        let (low, borrow) = c.overflowing_sub(d);
        let (high, borrow) = a.wrapping_sub(b).overflowing_sub(borrow as u32);
        (high ^ low, borrow as u32)
    }
    /// The same carry, found by a comparison.
    #[inputs((u32::MAX, 2, 0, 0))]
    fn carry_by_comparison(a: u32, b: u32, c: u32, d: u32) -> (u64, u8) {
        let wide = join(a.wrapping_add(b), c);
        let sum = wide.wrapping_add(d as u64);
        (sum, (sum < wide) as u8)
    }
    /// The same carry, deciding a saturation.
    #[inputs((u32::MAX, 2, 0, 0))]
    fn carry_saturates(a: u32, b: u32, c: u32, d: u32) -> u64 {
        join(a.wrapping_add(b), c).saturating_add(d as u64)
    }
    /// The same carry, in a chain of 32-bit limbs.
    #[inputs((u32::MAX, 2, 0, 0))]
    fn carry_between_limbs(a: u32, b: u32, c: u32, d: u32) -> (u32, u32) {
        let (low, carry) = c.overflowing_add(d);
        let (high, carry) = a.wrapping_add(b).overflowing_add(carry as u32);
        (high ^ low, carry as u32)
    }
    /// The same carry, in the middle of 128 bits.
    #[inputs((u32::MAX, 2, 0, 0))]
    fn carry_inside_u128(a: u32, b: u32, c: u64, d: u32) -> u128 {
        ((c as u128) << 64 | join(a.wrapping_add(b), c as u32) as u128).wrapping_add(d as u128)
    }
    /// The same borrow, where the limb has a constant added.
    fn checked_difference(a: u32, b: u32, c: u32) -> u64 {
        join(a.wrapping_add(77), b).checked_sub(c as u64).unwrap_or(1)
    }
    /// Comparisons become carries into an addition and a subtraction.
    fn add_comparisons(a: u32, b: u32, c: u32, d: u32) -> (u32, u32) {
        (
            a.wrapping_sub(b).wrapping_sub((c < d) as u32),
            a.wrapping_add((c == d) as u32).wrapping_add(b),
        )
    }
    /// A uniform carry feeds a per-lane limb (llvm/llvm-project#204502).
    fn uniform_carry_into_lanes(a: u64, b: u64, c: u64) -> u128 {
        ((a as u128) << 64 | b as u128).wrapping_add(c as u128)
    }
    /// A multiply-accumulate step of long multiplication.
    fn multiply_with_carry(a: u64, b: u64, c: u64, d: u64) -> u128 {
        a as u128 * b as u128 + c as u128 + d as u128
    }
    /// Signed overflow and saturation.
    fn signed_saturation(a: i64, b: i32, c: i16) -> (i64, i32) {
        (a.saturating_sub(b as i64), b.saturating_add(c.saturating_mul(a as i16) as i32))
    }
    /// Absolute differences that wrap.
    fn absolute_differences(a: i32, b: i32, c: u32) -> (i32, u32) {
        (a.wrapping_sub(b).wrapping_abs(), (a as u32).abs_diff(b as u32).wrapping_add(c))
    }
    /// Absolute differences of narrow values.
    fn narrow_absolute_differences(a: i16, b: i16, c: u16) -> (u16, u16) {
        ((a as u16).abs_diff(b as u16).wrapping_add(c), a.abs_diff(b).wrapping_add(c))
    }
    /// A uniform borrow feeds a per-lane limb.
    fn uniform_borrow_into_lanes(a: u64, b: u64, c: u64) -> u128 {
        ((a as u128) << 64 | b as u128).wrapping_sub(c as u128)
    }
    /// A per-lane carry feeds a uniform limb.
    fn lane_carry_into_uniform(a: u64, b: u64, c: u64, d: u64) -> u128 {
        ((b as u128) << 64 | a as u128).wrapping_add((c as u128) << 64 | d as u128)
    }
    /// A uniform carry feeds a per-lane limb of 32 bits.
    fn uniform_carry_into_word(a: u32, b: u32, c: u32) -> (u32, u32) {
        let (low, carry) = b.overflowing_add(c);
        (low, a.wrapping_add(carry as u32))
    }
    /// A product of 128 bits adds uniform and per-lane parts.
    fn product_of_mixed_limbs(a: u64, b: u64, c: u64, d: u64) -> u128 {
        ((a as u128) << 64 | b as u128).wrapping_mul(c as u128).wrapping_add(d as u128)
    }
);
