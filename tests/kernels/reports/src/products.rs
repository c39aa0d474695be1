//! Products that LLVM takes for dot products, or for products of 24 bits.

fn byte(word: u32, index: u32) -> u32 {
    word >> (8 * index) & 0xff
}

fn signed_byte(word: u32, index: u32) -> i32 {
    (word >> (8 * index)) as i8 as i32
}

cases!(
    /// The dot product's chain runs on through an `xor` (llvm/llvm-project#198412).
    fn dot_through_xor(a: u32, b: u32, c: u32) -> u32 {
        (byte(a, 0) * byte(b, 0)).wrapping_add((byte(a, 1) * byte(b, 1)) ^ c)
    }
    /// The same through a mask, with signed bytes.
    fn dot_through_mask(a: u32, b: u32) -> i32 {
        signed_byte(a, 0) * signed_byte(b, 0) + ((signed_byte(a, 1) * signed_byte(b, 1)) & 0x7f0)
    }
    /// The same through a saturating subtraction.
    fn dot_through_difference(a: u8, b: u8, c: u8, d: u8) -> u32 {
        let t = c as u32 * d as u32;
        (a as u32 * b as u32).wrapping_add(t.saturating_sub(300))
    }
    /// The same through a minimum, in 16 bits.
    fn dot_through_minimum(a: u8, b: u8, c: u8, d: u8) -> u16 {
        (a as u16 * b as u16).wrapping_add((c as u16 * d as u16).min(1000))
    }
    /// The same through a product with a scale.
    fn dot_through_scale(a: i8, b: i8, c: i8, scale: i32) -> i32 {
        (a as i32 * b as i32).wrapping_add((c as i32 * c as i32).wrapping_mul(scale))
    }
    /// A 64-bit sum of byte products loses its high half (llvm/llvm-project#216015).
    fn dot_into_u64(a: [u8; 2], b: [u8; 2], total: u64) -> u64 {
        let product = |i: usize| a[i] as u64 * b[i] as u64;
        product(0).wrapping_add(product(1).wrapping_add(total))
    }
    /// The same with signed bytes.
    fn dot_into_i64(a: i8, b: i8, c: i8, d: i8) -> i64 {
        a as i64 * b as i64 + c as i64 * d as i64 + (1 << 40)
    }
    /// A true dot product of four bytes.
    fn dot_of_four(a: u32, b: u32, total: u32) -> u32 {
        (0..4).fold(total, |sum, i| sum.wrapping_add(byte(a, i) * byte(b, i)))
    }
    /// Signed bytes times unsigned ones fit neither instruction.
    fn dot_of_mixed_signs(a: u32, b: u32, total: i32) -> i32 {
        (0..4).fold(total, |sum, i| sum.wrapping_add(signed_byte(a, i) * byte(b, i) as i32))
    }
    /// Bytes that are widened with their sign to 16 bits, and then without it.
    fn dot_of_twice_widened(a: i8, b: i8, c: i8, d: i8) -> u32 {
        let wide = |x: i8| x as u16 as u32;
        (wide(a) * wide(b)).wrapping_add(wide(c) * wide(d))
    }
    /// A dot product of two 16-bit halves.
    fn dot_of_halves(a: i32, b: i32, total: i32) -> i32 {
        ((a >> 16) * (b >> 16))
            .wrapping_add((a as i16 as i32 * (b as i16 as i32)).wrapping_add(total))
    }
    /// A wide multiply-add of signed 24-bit values drops their extension (llvm/llvm-project#198729).
    fn wide_sum_of_i24_product(a: i64, b: i64, c: i64) -> i64 {
        ((a << 40 >> 40) * (b << 40 >> 40)).wrapping_add(c)
    }
    /// The high half of a 128-bit product of 24-bit values is not that of a 64-bit one.
    fn high_product_of_i24(a: i32, b: i32) -> i64 {
        (((a >> 8) as i128 * (b >> 8) as i128) >> 64) as i64
    }
    /// The high halves of 16-bit products.
    fn high_products_of_halves(a: u16, b: u16) -> (u16, i16) {
        (((a as u32 * b as u32) >> 16) as u16, ((a as i16 as i32 * b as i16 as i32) >> 16) as i16)
    }
    /// A factor that fits 24 bits only after the addition.
    fn product_with_successor(a: u32, b: u32) -> u64 {
        (a >> 8) as u64 * (b.wrapping_add(1) & 0xff_ffff) as u64
    }
    /// The high half of a word times a negative constant, added to the word.
    fn reduce_by_high_half(a: u64) -> u64 {
        (a >> 32).wrapping_mul(0xffff_ffff_0000_03e7).wrapping_add(a)
    }
    /// Wide products of one signed and one unsigned word.
    fn wide_product_of_mixed_signs(a: i32, b: u32, c: i64) -> (i64, i64) {
        ((a as i64 * b as i64).wrapping_add(c), (a as i64).wrapping_mul(c >> 32))
    }
    /// NVPTX multiplies by a negative constant for this shift (llvm/llvm-project#200924).
    fn widened_shift_into_sign(a: i32, b: i16) -> (i64, i32) {
        (a.checked_mul(i32::MIN).map_or(7, i64::from), ((b >> 15) << 15) as i32)
    }
    /// A 64-bit sum over the signed bytes of whole words.
    fn dot_of_words_into_i64(a: u32, b: u32, total: i64) -> i64 {
        (0..4).fold(total, |sum, i| {
            sum.wrapping_add(signed_byte(a, i) as i64 * signed_byte(b, i) as i64)
        })
    }
    /// Bytes above an arithmetic shift are taken for factors (llvm/llvm-project#198708).
    fn dot_of_sign_bytes(a: i32, b: u32, total: u32) -> u32 {
        let a = (a.wrapping_mul(5) >> 16) as u32;
        (0..4).fold(total, |sum, i| sum.wrapping_add(byte(a, i) * byte(b, i)))
    }
    /// A signed dot product of bytes that are shifted down without their sign.
    fn dot_of_top_bytes(a: u32, b: u32, c: i8, d: i8) -> i32 {
        let top = |x: u32| (x.wrapping_mul(5) >> 24) as i32;
        top(a) * c as i32 + top(b) * d as i32
    }
);
