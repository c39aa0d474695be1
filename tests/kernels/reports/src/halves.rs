//! 16-bit floats, alone, in pairs and mixed with `f32`.

use crate::operand::EitherZero;
use wavesmith_device::number::f16x2;

fn halves(word: u32) -> [f16; 2] {
    [word as u16, (word >> 16) as u16].map(f16::from_bits)
}

cases!(
    /// A product becomes a mixed `fma` with +0, in both halves (llvm/llvm-project#214544).
    #[inputs((-1.0, 0.0, -2.0))]
    fn pair_of_rounded_products(a: f32, b: f32, c: f32) -> (f16, f16) {
        (f16::from_f32(a * b), f16::from_f32(c * b))
    }
    /// The same, of a widened factor.
    #[inputs((f16::ZERO, -1.0))]
    fn scaled_half(a: f16, b: f32) -> f16 {
        f16::from_f32(a.to_f32() * b)
    }
    /// The same with an `f32` result (llvm/llvm-project#180210).
    #[inputs((f16::ZERO, -1.0))]
    fn widened_product(a: f16, b: f32) -> f32 {
        a.to_f32() * b
    }
    /// A mixed subtraction has its operands swapped (llvm/llvm-project#180169).
    fn widened_differences(a: f16, b: f32, c: f16) -> (f32, f32) {
        (a.to_f32() - b, b - c.to_f32())
    }
    /// A mixed `fma` rounds to `f32` first (llvm/llvm-project#219723).
    #[inputs((-1e-10, 1e-10, 1.000_488_3))]
    fn fused_then_rounded(a: f32, b: f32, c: f32) -> f16 {
        f16::from_f32(Number::mul_add(-a, b.abs(), c))
    }
    /// The sign of an `f32` is not that of its low half (llvm/llvm-project#223535).
    fn halves_of_negated_word(a: u32, b: f32, c: f32) -> (f32, f32) {
        let [low, high] = halves((-f32::from_bits(a).abs()).to_bits());
        (Number::mul_add(low.to_f32(), b, c), Number::mul_add(high.to_f32().abs(), b, c))
    }
    /// A clamp of a maximum with one magnitude (llvm/llvm-project#224517).
    #[inputs((f16::from_f32(-0.25), f16::ONE))]
    fn clamp_of_half_magnitude(a: f16, b: f16) -> EitherZero<f16> {
        let x = a * b;
        EitherZero(Float::min(Float::max(Float::max(x, Float::abs(x)), f16::ZERO), f16::ONE))
    }
    /// A choice on an ordered comparison (llvm/llvm-project#213029).
    #[inputs((f16::NAN, f16::ONE))]
    fn choose_half_unless_ordered(a: f16, b: f16) -> f16 {
        let limit = f16::from_bits(0x4567);
        (if (a < limit) | (a > limit) { b * a } else { limit }) + b
    }
    /// A packed constant whose halves differ must not be an inline constant.
    fn pair_with_constants(a: u32, b: u32) -> (f16, f16) {
        let (x, [low, high]) = (f16x2(halves(a)), halves(b));
        let [low, high] = x.mul_add(f16x2([f16::ONE, f16::ZERO]), f16x2([-high, low])).0;
        (low, high)
    }
    /// Quotients of halves are rounded once.
    fn half_quotients(a: f16, b: f16) -> (f16, f16) {
        (a / b, f16::ONE / b)
    }
    /// `f64` rounds to 16 bits once.
    fn round_f64_to_halves(a: f64) -> (f16, bf16) {
        (a.cast(), a.cast())
    }
    /// `bf16` arithmetic and signs.
    fn brain_floats(a: bf16, b: bf16, c: f32) -> (bf16, bf16) {
        (-(a * b) + Float::abs(a), bf16::from_f32(-c))
    }
);
