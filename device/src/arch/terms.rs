//! The terms in which the other modules ask for a target's primitives.

// Some appear in sealed traits, so they are `pub` without being exported.
#![allow(unreachable_pub)]

use super::half::f16;

/// How a piece of memory is moved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Aligned,
    /// In pieces larger than the type's alignment.
    Unaligned,
    NontemporalLoad,
    NontemporalStore,
}

/// What an atomic does.
#[derive(Clone, Copy)]
pub enum Operation {
    Load,
    Store,
    CompareExchange,
    Swap,
    Add,
    Sub,
    And,
    Or,
    Xor,
    SignedMax,
    SignedMin,
    UnsignedMax,
    UnsignedMin,
    FloatAdd,
    FloatMax,
    FloatMin,
}

/// The memory that an atomic must be right on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grain {
    Any,
    /// The GPU's own, and not pinned or managed memory.
    Coarse,
}

/// The type of a matrix instruction's operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    F16,
    Bf16,
    F32,
    F64,
    I8,
}

/// What each target supplies for `f32` and `f64`. All are exact or correctly rounded.
pub trait Instructions: Sized {
    fn fma(a: Self, b: Self, c: Self) -> Self;
    fn square_root(x: Self) -> Self;
    fn round_down(x: Self) -> Self;
    fn round_up(x: Self) -> Self;
    fn round_to_zero(x: Self) -> Self;
    fn round_half_away(x: Self) -> Self;
    fn round_half_even(x: Self) -> Self;
    fn minimum_of(a: Self, b: Self) -> Self;
    fn maximum_of(a: Self, b: Self) -> Self;
    fn ldexp(x: Self, exponent: i32) -> Self;
    /// A fraction from ½ to 1 and its exponent. Zero, infinity and NaN are their own fraction.
    fn frexp(x: Self) -> (Self, i32);
}

/// Functions of `f32` that a GPU has one instruction for.
#[derive(Clone, Copy)]
pub(crate) enum Approximation {
    Reciprocal,
    SquareRoot,
    ReciprocalSquareRoot,
    Exp2,
    Log2,
    /// Of an angle in whole turns.
    Sin,
    /// Of an angle in whole turns.
    Cos,
}

/// The odd one of the two `f32`s around an inexact value. Rounding that to fewer bits gives what
/// a single rounding would.
#[inline]
pub(crate) fn odd_f32(exact: f64) -> f32 {
    let nearest = exact as f32;
    let (magnitude, exact) = (f64::from(nearest).abs(), exact.abs());
    let (above, below) = (magnitude > exact, magnitude < exact);
    f32::from_bits((nearest.to_bits() - u32::from(above)) | u32::from(above | below))
}

/// For a target that has no instruction for it.
#[inline]
pub(crate) fn plain_dot_2(a: [f16; 2], b: [f16; 2], c: f32) -> f32 {
    let [low, high] = [0, 1].map(|i| a[i].to_f32() * b[i].to_f32());
    low + high + c
}
