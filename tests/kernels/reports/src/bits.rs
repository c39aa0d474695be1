//! Shifts, fields, counts and clamps of integers.

cases!(
    /// A uniform funnel shift gets a negative amount (llvm/llvm-project#199052).
    fn funnel_by_constants(a: u32, b: u32) -> (u32, u32) {
        (a << 1 | b >> 31, a << 13 | 0x1234)
    }
    /// Rotations by an amount that may be zero.
    fn rotate_by_any_amount(a: u64, b: u32, c: u32) -> (u64, u32) {
        (a.rotate_left(c), (((a << 32 | b as u64) << (c & 31)) >> 32) as u32)
    }
    /// Rotations of narrow values.
    fn rotate_narrow(a: u16, b: u8, c: u32) -> (u16, u8) {
        (a.rotate_right(c), b.rotate_left(c))
    }
    /// A field that may be 32 bits wide, where the instruction takes 32 for 0.
    #[inputs((u32::MAX, 0), (u32::MAX, 31))]
    fn field_up_to_a_word(a: u32, b: u32) -> (u32, i32) {
        let width = (b & 31) + 1;
        (a & u32::MAX >> (32 - width), (a as i32) << (32 - width) >> (32 - width))
    }
    /// A field that runs off the top of a signed word (llvm/llvm-project#216310).
    fn field_of_signed_word(a: i32, offset: u32, width: u32) -> (u32, u32) {
        ((a >> (offset & 31)) as u32 & ((1 << (width & 31)) - 1), (a >> 20) as u32 >> 8 & 0xff00)
    }
    /// 64-bit shifts that LLVM does in 32 bits.
    fn shift_by_at_least_32(a: i64, b: u32) -> (i64, u64) {
        (a >> (b & 63 | 32), (a as u64) << (b & 63 | 32) ^ (a as u64) >> (b & 15 | 48))
    }
    /// A 64-bit shift of which 16 bits are kept.
    fn truncated_shifts(a: i64, b: u32) -> (u16, u16) {
        ((a >> (b & 31)) as u16, (a << (b & 31)) as u16 ^ (a as u64 >> ((b & 15) + 2)) as u16)
    }
    /// Leading zeros of 16 bits, or all ones for zero, are counted in 32.
    fn half_count_or_ones(a: u16) -> u16 {
        if a == 0 { u16::MAX } else { a.leading_zeros() as u16 }
    }
    /// The same with the test turned round, and of trailing zeros.
    fn narrow_counts_or_ones(a: u8, b: u16) -> (i32, i16) {
        (
            if a != 0 { a.leading_zeros() as i32 } else { -1 },
            if b != 0 { b.trailing_zeros() as i16 } else { -1 },
        )
    }
    /// The same of 64 bits, whose halves are added with saturation (llvm/llvm-project#216707).
    fn wide_counts_or_ones(a: u64) -> (i64, u32) {
        (if a == 0 { -1 } else { a.leading_zeros() as i64 }, a.trailing_zeros())
    }
    /// Leading bits equal to the sign.
    fn count_sign_bits(a: i32, b: i64) -> (u32, u32) {
        ((a ^ a >> 31).leading_zeros() - 1, (b ^ b >> 63).leading_zeros())
    }
    /// Clamps whose bounds are in another order with the other signedness.
    fn clamps_of_mixed_signs(a: i32, b: i16) -> (u32, u16) {
        ((a.max(-5) as u32).min(70), (b as u16).clamp(9, 0x9000))
    }
    /// The median of three.
    fn median_of_three(a: i16, b: i16, c: i16) -> (i16, u8) {
        let (x, y, z) = (a as u8, b as u8, c as u8);
        (a.min(b).max(a.max(b).min(c)), x.min(y).max(x.max(y).min(z)))
    }
    /// Scalar comparisons with 16-bit constants, and tests of one bit.
    #[inputs((0x8000, 0), (0xffff_8000, 1 << 40), (0xffff, 1 << 63))]
    fn compare_with_short_constants(a: u32, b: u64) -> (u32, u32) {
        let first = if a == 0xffff_8000 {
            3
        } else if (a as i32) < 0x8000 {
            a
        } else {
            5
        };
        (first, if b & 1 << 40 == 0 { a } else { (b as i64 > -0x8000_0001) as u32 })
    }
);
