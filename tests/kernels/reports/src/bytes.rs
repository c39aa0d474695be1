//! Bytes and halves of a word, which become permutes, SDWA selections and packing instructions.

cases!(
    /// A permute takes copies of the sign for bytes of the operand (llvm/llvm-project#198708).
    fn permute_sign_bytes(a: i32, b: u32) -> u32 {
        (a.wrapping_mul(5) >> 24) as u32 | b << 8
    }
    /// The same, with one byte from above the shift.
    fn permute_one_sign_byte(a: i32, b: u32) -> u32 {
        let [x, y] = [(a.wrapping_mul(5) >> 8) as u32, b].map(u32::to_le_bytes);
        u32::from_le_bytes([x[3], y[2], y[0], x[0]])
    }
    /// The same, of a 16-bit shift.
    fn permute_sign_of_half(a: i16, b: u32) -> u32 {
        let ([low, sign], y) = ((a >> 8).to_le_bytes(), b.to_le_bytes());
        u32::from_le_bytes([sign, y[2], low, y[0]])
    }
    /// The same, of a sign extension.
    fn permute_extended_byte(a: i8, b: u32) -> u32 {
        let (x, y) = ((a as i32).to_le_bytes(), b.to_le_bytes());
        u32::from_le_bytes([y[3], x[1], y[0], x[0]])
    }
    /// The same, of a 64-bit shift.
    fn permute_sign_of_i64(a: i64, b: u32) -> u32 {
        (a.wrapping_mul(5) >> 56) as u32 | b.swap_bytes() & !0xff
    }
    /// The same, under a funnel shift.
    fn funnel_of_sign_bytes(a: i32, b: i32) -> u32 {
        ((a.wrapping_mul(5) >> 16) as u32) << 8 | ((b.wrapping_mul(3) >> 8) as u32) >> 24
    }
    /// The same, under a byte swap.
    fn swap_of_sign_bytes(a: i32, b: u32) -> u32 {
        ((a >> 8) as u32).swap_bytes() & 0x00ff_ffff | b << 24
    }
    /// Masks and constant bytes merge into one permute.
    fn permute_with_constant_bytes(a: u32, b: u32) -> u32 {
        ((a << 8 | 0xff) & 0x00ff_00ff | (b >> 8) & 0xff00 | 0xff00_0000) & (b | 0x00ff_ffff)
    }
    /// Bytes from both halves of 64-bit words.
    fn permute_across_words(a: u64, b: u64) -> u32 {
        let (x, y) = (a.rotate_left(24).to_le_bytes(), b.to_be_bytes());
        u32::from_le_bytes([x[6], y[1], x[1], y[5]])
    }
    /// A 16-bit arithmetic shift is taken to extend to 32 bits (llvm/llvm-project#198491).
    fn half_shift_then_xor(a: i16, b: u32) -> u32 {
        (a.wrapping_mul(5) >> 8) as u16 as u32 ^ b
    }
    /// The same, into a conversion.
    fn half_shift_to_float(a: i16) -> f32 {
        (a.wrapping_add(9) >> 8) as u16 as f32
    }
    /// The same, into a comparison and a product.
    fn half_shift_compared(a: i16, b: u32, c: u16) -> (u8, u32) {
        let wide = (a.wrapping_add(9) >> 8) as u16 as u32;
        ((wide < b) as u8, wide * c as u32)
    }
    /// A selection of a selection (llvm/llvm-project#218512).
    fn byte_of_signed_byte(a: i32, b: u32) -> (u32, u32) {
        let (top, half) = ((a >> 24) as u32, (a >> 16) as u32);
        ((top >> 16).wrapping_add(b >> 16), (half >> 16) ^ (b & 0xff))
    }
    /// A destination selection on top of another.
    fn sum_shifted_twice(a: u32, b: u32) -> (u32, u32) {
        let sum = (a >> 16).wrapping_add(b >> 24) << 16;
        (sum << 8 | a & 0xff, ((a as u16).wrapping_add(b as u16) << 8) as u32 * 0x1_0000)
    }
    /// Four byte sums packed again.
    fn bytewise_average(a: u32, b: u32) -> u32 {
        let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
        u32::from_le_bytes(core::array::from_fn(|i| (a[i] as i8).midpoint(b[i] as i8) as u8))
    }
    /// A choice between signed fields.
    fn choose_signed_field(a: i32, b: i32, c: u32) -> i32 {
        if c > 9 { a >> 24 } else { b as i16 as i32 }
    }
    /// Four shifted and clamped bytes, which gfx950 packs in pairs.
    fn pack_four_clamped(a: i32, b: i32, c: i32, d: i32) -> u32 {
        u32::from_le_bytes([a, b, c, d].map(|x| (x >> 6).clamp(0, 255) as u8))
    }
    /// The signed form, widened.
    fn pack_signed_clamped(a: i32, b: i32, shift: u32) -> u32 {
        let byte = |x: i32| (x >> (shift & 31)).clamp(-128, 127) as u8 as u32;
        byte(a) | byte(b) << 8
    }
    /// Saturating narrowing of pairs.
    fn pack_saturated(a: i32, b: i32) -> (u32, u16) {
        let half = |x: i32| x.clamp(-0x8000, 0x7fff) as u16 as u32;
        let byte = |x: i32| (x as i16).clamp(0, 255) as u8;
        (half(a) | half(b) << 16, u16::from_le_bytes([byte(a), byte(a >> 16)]))
    }
    /// A pair of clamped bytes beside another half.
    fn pack_pair_beside_half(a: i32, b: i32, shift: u32) -> (u32, u16) {
        let byte = |x: i32| (x >> (shift & 31)).clamp(0, 255) as u16;
        let pair = byte(a) | byte(b) << 8;
        ((pair as u32).wrapping_add(shift), pair)
    }
    /// A pair of clamped bytes in a word whose high half is then used.
    fn pack_pair_into_word(a: i32, b: i32, shift: u32, c: u32) -> (u32, u32) {
        let byte = |x: i32| (x >> (shift & 31)).clamp(0, 255) as u8 as u32;
        let pair = byte(a) | byte(b) << 8;
        (pair, pair.wrapping_mul(c))
    }
);
