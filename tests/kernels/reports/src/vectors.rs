//! Short arrays, which LLVM turns into vectors and packed instructions.

use core::array::from_fn;

fn zip<T: Copy, U, const N: usize>(a: [T; N], b: [T; N], op: impl Fn(T, T) -> U) -> [U; N] {
    from_fn(|i| op(a[i], b[i]))
}

cases!(
    /// An `or` of two words, one of them with all ones (llvm/llvm-project#189655).
    fn words_or_constants(a: [u32; 2], b: [u32; 2]) -> ([u32; 2], [u32; 2]) {
        let mask = [b[0] | 5, !0];
        (zip(a, mask, |x, m| x | m), mask)
    }
    /// A choice of words with their sign bits flipped.
    fn words_chosen_and_flipped(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
        zip(a, b, |x, y| (if x > y { x } else { !y }) ^ 1 << 31)
    }
    /// Rotations and wide shifts of a pair.
    fn words_rotated(a: [u32; 2], b: [u32; 2]) -> ([u32; 2], [u32; 2]) {
        (
            zip(a, b, u32::rotate_left),
            zip(a, b, |x, y| (((x as i64) << 20) >> (y & 31 | 32)) as u32),
        )
    }
    /// Packed sums with constants that are inline only with their halves swapped or negated.
    fn halves_plus_constants(a: [i16; 4]) -> ([i16; 4], [i16; 4]) {
        (
            zip(a, [-20, -20, 0, -33], i16::wrapping_add),
            zip(a, [-17, -64, 0x3c00, 0], i16::saturating_sub),
        )
    }
    /// A flipped sign bit is no modifier of a packed integer instruction (llvm/llvm-project#219728).
    fn halves_with_flipped_signs(a: [u16; 4], b: [u16; 4]) -> [u16; 4] {
        from_fn(|i| (a[i ^ 1] ^ 0x8000).max(b[i]).wrapping_mul(b[i] ^ 0x8000))
    }
    /// Packed shifts, magnitudes and saturation.
    fn halves_shifted(a: [i16; 4], b: [i16; 4]) -> ([i16; 4], [i16; 4]) {
        (
            zip(a, b, |x, y| x.wrapping_shr(y as u32).wrapping_abs()),
            zip(a, b, |x, y| (x >> 8).saturating_add(y)),
        )
    }
    /// High halves of packed products, and their quotients.
    fn halves_multiplied_and_divided(a: [i16; 4], b: [i16; 4]) -> ([i16; 4], [i16; 4]) {
        (zip(a, b, |x, y| ((x as i32 * y as i32) >> 16) as i16), a.map(|x| x / 7))
    }
    /// Halves that are clamped to bytes.
    fn halves_clamped_to_bytes(a: [i16; 4], b: [i16; 4]) -> [u8; 4] {
        zip(a, b, |x, y| x.wrapping_add(y).clamp(0, 255) as u8)
    }
    /// Bytes that are added, shifted with their sign and shuffled (llvm/llvm-project#198708).
    fn bytes_shifted_and_shuffled(a: [i8; 8], b: [i8; 8]) -> [i8; 8] {
        from_fn(|i| a[7 - i].wrapping_add(b[i * 3 % 8]) >> (i % 4 * 2 + 1))
    }
    /// Bytes that are widened with their sign, in pairs.
    fn bytes_widened(a: [i8; 4], b: [i16; 4]) -> ([i16; 4], [u8; 4]) {
        (
            from_fn(|i| (a[i ^ 2] as i16).wrapping_mul(b[i] >> 8)),
            from_fn(|i| (b[i].wrapping_add(1) >> 15) as u8),
        )
    }
    /// Bytes that go round a loop packed in a word.
    fn bytes_round_a_loop(a: [u8; 4], b: [u8; 4], c: u8) -> [u8; 4] {
        (0..c & 7).fold(a, |x, round| from_fn(|i| x[(i + 1) % 4].wrapping_add(b[i]) ^ round))
    }
    /// A sum of absolute differences, and a dot product, of arrays.
    fn bytes_reduced(a: [u8; 8], b: [u8; 8]) -> (u32, i32) {
        (
            zip(a, b, |x, y| x.abs_diff(y) as u32).iter().sum(),
            zip(a, b, |x, y| x as i8 as i32 * y as i8 as i32).iter().sum(),
        )
    }
    /// A complex product: packed `f32` with swapped and negated halves.
    fn floats_as_complex(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
        [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]]
    }
    /// Packed `f32` with constants of which only one is inline.
    fn floats_with_constants(a: [f32; 2], b: [f32; 2]) -> ([f32; 2], [f32; 2]) {
        (
            zip(a, [1.0, 0.0], |x, k| x + k),
            from_fn(|i| Number::mul_add(-a[1 - i], [0.0, 2.0][i], b[i].abs())),
        )
    }
    /// A pair rounded to 16 bits at once.
    fn floats_rounded(a: [f32; 2], b: [f32; 2]) -> ([f16; 2], [bf16; 2]) {
        (zip(a, b, |x, y| f16::from_f32(-(x + y))), [bf16::from_f32(-b[1]), bf16::from_f32(a[0])])
    }
    /// Packed `f16` with one half negated and the other's sign copied.
    fn float_halves_with_signs(a: [f16; 4], b: [f16; 4]) -> ([f16; 4], [f16; 4]) {
        (
            from_fn(|i| (if i % 2 == 0 { -a[i] } else { a[i - 1] }) * b[i ^ 1]),
            zip(a, b, |x, y| Float::copysign(x, -y) + y),
        )
    }
    /// The halves of a negated `f32` as a packed operand.
    fn float_halves_of_negated_word(a: f32, b: [f16; 2]) -> [f16; 2] {
        zip(bytemuck::cast(-a), b, |x: f16, y| x + y)
    }
);
