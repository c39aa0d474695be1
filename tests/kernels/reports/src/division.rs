//! Divisions that LLVM does in `f32`, or in fewer bits.

cases!(
    /// A GPU's reciprocal is too coarse for 23 bits as well (llvm/llvm-project#202753). The
    /// simulator's is nearer, and gets these right.
    fn divide_23_bits(b: u16) -> (u32, u32) {
        let b = (b as u32).max(1);
        // One below a multiple of the divisor is where the quotient rounds up.
        let a = (0x7f_ffff - 0x7f_ffff % b - 1) & 0x7f_ffff;
        (a / b, a % b)
    }
    /// 24 bits held in 64 (llvm/llvm-project#201186).
    #[inputs((0xe7_6425, 3), (0xff_fffe, 3), (0xff_fffd, 7))]
    fn divide_24_bits_of_u64(a: u64, b: u8) -> (u64, u64) {
        let (a, b) = (a & 0xff_ffff, b as u64 | 1);
        (a / b, a % b)
    }
    /// Signed 24 bits (llvm/llvm-project#209711).
    #[inputs((i32::MIN, -1), (i32::MAX, 3))]
    fn divide_signed_24_bits(a: i32, b: i8) -> (i32, i32) {
        let (a, b) = (a >> 8, b as i32 | 1);
        (a / b, a % b)
    }
    /// 24 bits by a constant.
    #[inputs((0xe764_2555), (0xffff_fe00), (0xffff_fd00))]
    fn divide_24_bits_by_constants(a: u32) -> (u32, u64) {
        ((a >> 8) % 3, (a >> 8) as u64 / 7)
    }
    /// 24 bits by one of two constants.
    #[inputs((0xe764_2555, 0), (0xffff_fe00, 0), (0xffff_fd00, 1))]
    fn divide_24_bits_by_choice(a: u32, b: u8) -> u32 {
        (a >> 8) / if b & 1 == 0 { 3 } else { 7 }
    }
    /// The quotient is cut to the operands' width, so 128 turns negative (llvm/llvm-project#203436).
    #[inputs((i8::MIN, -1))]
    fn divide_widened_bytes(a: i8, b: i8) -> i32 {
        (a as i32).checked_div(b as i32).unwrap_or(0)
    }
    /// The same where 64 bits shrink to 32.
    #[inputs((i32::MIN, -1))]
    fn divide_widened_words(a: i32, b: i32) -> (i64, i64) {
        let (a, b) = (a as i64, b as i64 | 1);
        (a / b, a % b)
    }
    /// The same with bit fields.
    #[inputs((i64::MIN, -1))]
    fn divide_signed_fields(a: i64, b: i64) -> i64 {
        (a >> 52) / (b >> 60 | 1)
    }
    /// Leading ones are counted as if they were zeros (llvm/llvm-project#196418).
    #[inputs((-1, 1), (-2, -1), (-300, 7))]
    fn divide_with_leading_ones(a: i16, b: i16) -> (u32, u32) {
        let (a, b) = (a as u32, b as u32 | 1);
        (a / b, a % b)
    }
    /// The same in 64 bits.
    #[inputs((-1, 1), (-2, -1), (-300, 7))]
    fn divide_u64_with_leading_ones(a: i16, b: i16) -> (u64, u64) {
        let (a, b) = (a as u64, b as u64 | 1);
        (a / b, a % b)
    }
    /// A shifted power of two as divisor is left to the instruction selector.
    fn divide_by_shifted_one(a: i16, b: u8) -> (u32, i32) {
        (a as u32 % (4 << (b & 7)), a as i32 / (1 << (b & 15)))
    }
    /// Narrow values by constants.
    fn divide_narrow_by_constants(a: i16, b: i32) -> (i16, i64) {
        (a / 7 + a % 100, (b >> 8) as i64 / 1000)
    }
    /// 64 bits by a divisor whose high half is zero.
    fn divide_u64_by_word(a: u64, b: u32) -> (u64, u64) {
        (a / (b as u64 | 1), a % (b as u64 | 1))
    }
    /// 128 bits by a constant adds the halves with their carry.
    fn remainder_of_u128(a: u64, b: u32, c: u32) -> u128 {
        ((b.wrapping_add(c) as u128) << 96 | a as u128) % 15
    }
);
