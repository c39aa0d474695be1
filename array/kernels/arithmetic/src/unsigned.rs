//! Unsigned integers, which stand for signed ones when a kernel is told so.

use wavesmith_device::prelude::*;

/// Added to an operation's number: unsigned integers stand for signed ones.
pub const SIGNED: u32 = 1 << 8;

/// An operation's number, and whether [`SIGNED`] was added to it.
#[inline]
pub(crate) fn split(operation: u32) -> (u32, bool) {
    (operation & !SIGNED, operation & SIGNED != 0)
}

/// A real number that has a kernel of its own.
pub trait Unsigned: Real {
    /// The signed integer of its size, or itself if it is a float.
    type Signed: Real;
    /// Whether it is an integer.
    const IS_INTEGER: bool;
}

macro_rules! unsigned {
    ($is_integer:literal: $($type:ty => $signed:ty),*) => {$(
        impl Unsigned for $type {
            type Signed = $signed;
            const IS_INTEGER: bool = $is_integer;
        }
    )*};
}
unsigned!(true: u8 => i8, u16 => i16, u32 => i32, u64 => i64);
unsigned!(false: f16 => f16, bf16 => bf16, f32 => f32, f64 => f64);

/// Flips the top bit of signed integers, so that they compare as unsigned ones.
#[inline]
pub(crate) fn biased<T: Unsigned>(value: T, is_signed: bool) -> T {
    let bias = if is_signed { T::Signed::LEAST.cast() } else { T::ZERO };
    if T::IS_INTEGER { value.wrapping_add(bias) } else { value }
}

/// Whether the bits are those of a negative integer.
#[inline]
pub(crate) fn is_negative<T: Unsigned>(value: T, is_signed: bool) -> bool {
    T::IS_INTEGER && is_signed && value.cast::<T::Signed>() < Number::ZERO
}

#[inline]
pub(crate) fn negated_if<T: Number>(value: T, condition: bool) -> T {
    if condition { value.wrapping_neg() } else { value }
}
