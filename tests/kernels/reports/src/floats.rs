//! Clamps, choices and signs of `f32` and `f64`, where NaN, infinity and zero are the edges.

// `clamp` keeps a NaN, where `max` and `min` drop it.
#![allow(clippy::manual_clamp)]

use crate::operand::EitherZero;

cases!(
    /// A maximum with a magnitude on one side is taken for a plain clamp (llvm/llvm-project#224517).
    #[inputs((-0.25, -0.5))]
    fn clamp_of_magnitude(a: f32, b: f32) -> EitherZero<f32> {
        let x = a + b;
        EitherZero(x.abs().max(x).max(0.0).min(1.0))
    }
    /// The same in `f64`.
    #[inputs((-0.25, -0.125))]
    fn clamp_of_magnitude_f64(a: f64, b: f64) -> EitherZero<f64> {
        let x = a + b;
        EitherZero(x.max(x.abs()).max(0.0).min(1.0))
    }
    /// A negation moves into a median, which is not symmetric for NaN (llvm/llvm-project#203827).
    #[inputs((f32::NAN, 1.0))]
    fn negated_median(a: f32, b: f32) -> f32 {
        -(a * b).max(2.0).min(4.0)
    }
    /// The same, where the negation comes from a product with negative powers of two.
    #[inputs((f32::NAN, 1.0, 1.0))]
    fn scaled_median(a: f32, b: f32, c: f32) -> f32 {
        (a + b).max(2.0).min(4.0) * if c > 0.0 { -0.125 } else { -64.0 }
    }
    /// With the minimum first, NaN gives the upper bound.
    fn clamp_from_above(a: f32, b: f32) -> (f32, f32) {
        ((a * b).min(4.0).max(2.0), (a + b).min(1.0).max(0.0) + 0.0)
    }
    /// A clamp of a value that may be a signalling NaN (llvm/llvm-project#204736).
    fn clamp_of_operands(a: f32, b: f32) -> (f32, f32) {
        (a.max(2.0).min(4.0), a.max(b).max(0.0).min(1.0) + 0.0)
    }
    /// `clamp` keeps a NaN and the sign of zero.
    fn clamp_keeps_nan(a: f32, b: f64) -> (f32, f64) {
        (a.clamp(0.0, 1.0), b.clamp(-1.0, 1.0))
    }
    /// The median of three floats, of which some may be NaN.
    fn median_of_floats(a: f32, b: f32, c: f32) -> EitherZero<f32> {
        EitherZero(a.min(b).max(a.max(b).min(c)))
    }
    /// A maximum of three does not quieten a signalling NaN first.
    fn maximum_of_three_mixed(a: f32, b: f32, c: f32, d: f32) -> EitherZero<f32> {
        EitherZero((-a.max(b).min(c)).max(d).max(a))
    }
    /// The compared value replaces the constant, though it may be NaN (llvm/llvm-project#213029).
    #[inputs((f64::NAN, 1.0))]
    fn choose_unless_ordered_f64(a: f64, b: f64) -> (f64, f64) {
        (if (a < 0.3) | (a > 0.3) { b } else { 0.3 }, b)
    }
    /// The same, written with `partial_cmp`.
    #[inputs((f32::NAN, 1.0))]
    fn choose_if_nan_or_equal(a: f32, b: f32) -> (f32, f32) {
        (if a.partial_cmp(&100.0).is_some_and(|order| order.is_ne()) { b } else { 100.0 }, b)
    }
    /// Zeros are equal but not the same.
    fn choose_zero(a: f32, b: f32) -> (f32, f32) {
        (if a == 0.0 { 0.0 } else { b }, if a < b { -a } else { -b })
    }
    /// The fraction instruction gives NaN for infinity (llvm/llvm-project#219515).
    #[inputs((f32::INFINITY))]
    fn fraction_below_one(a: f32) -> f32 {
        if a.is_nan() { a } else { (a - Float::floor(a)).min(1f32.next_down()) }
    }
    /// The same in `f64`, of a value that cannot be NaN.
    #[inputs((f64::INFINITY))]
    fn fraction_of_number(a: f64) -> f64 {
        let a = a.max(-7.5);
        (a - Float::floor(a)).min(1f64.next_down())
    }
    /// A negation must not move into a sum that may be zero.
    #[inputs((1.0, -1.0, 1.0))]
    fn negated_sums(a: f32, b: f32, c: f32) -> (f32, f32) {
        (-(a + b) * c, -Number::mul_add(a, b, c))
    }
    /// A product with one of two powers of two becomes `ldexp`.
    fn scale_by_choice(a: f64, b: f32, c: u32) -> (f64, f32) {
        (a * if c > 7 { -0.125 } else { -64.0 }, b * if c & 1 == 0 { 256.0 } else { 0.03125 })
    }
    /// Signs copied between widths.
    fn copy_signs(a: f64, b: f32) -> (f64, f32) {
        (
            a.copysign(if b < 1.0 { -2.0 } else { 2.0 }),
            b.copysign(if a.is_nan() { 1.0 } else { -a as f32 }),
        )
    }
    /// Tests of class merge into one mask.
    fn classes(a: f32, b: f64) -> (u8, u8) {
        (
            (!a.is_nan() & (a.abs() != f32::INFINITY)) as u8
                | ((a.is_normal() | (a == 0.0)) as u8) << 1,
            (!b.is_nan() & (b != f64::INFINITY)) as u8
                | ((b.is_nan() | b.is_subnormal()) as u8) << 1,
        )
    }
    /// Pairs that become packed instructions, with one side negated and the halves swapped.
    fn packed_pairs(a: f32, b: f32, c: f32, d: f32) -> (f32, f32) {
        (-a * d + 1.0, b * c + 0.0)
    }
    /// The remainder is expanded into a loop.
    fn float_remainders(a: f32, b: f32, c: f64, d: f64) -> (f32, f64) {
        (a % b, c % d)
    }
    /// Square roots and roundings are expanded too.
    fn root_and_round(a: f32, b: f64) -> (f32, f64) {
        (Float::sqrt(a), Float::round(b))
    }
    /// The plainest maximum and minimum of three, with a signalling NaN.
    #[inputs((1.0, 2.0, f32::from_bits(0x7f80_0001)))]
    fn extremes_of_three(a: f32, b: f32, c: f32) -> (f32, f32) {
        (a.max(b).max(c) + 0.0, c.min(a.min(b)) + 0.0)
    }
    /// A minimum of a maximum, which is one instruction since gfx11.
    fn minimum_of_maximum(a: f32, b: f32, c: f32) -> EitherZero<f32> {
        EitherZero(a.max(b).min(c))
    }
    /// A maximum of a choice or a copied sign, either of which passes a signalling NaN on.
    fn maximum_of_passed_on(a: f32, b: f32, c: f64) -> (f32, f64) {
        ((if b > 1.0 { a } else { 3.0 }).max(2.0), c.copysign(b as f64).max(2.0))
    }
);
