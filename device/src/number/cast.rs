//! Conversions between any two real types.

use super::{bf16, f16};
use crate::arch::odd_f32;

/// A real number or a `bool`, which converts to any other as if by `as`.
///
/// Floats round to the nearest value, once. A float becomes an integer by truncation, saturating,
/// with 0 for NaN. Every value but zero is `true`. A cast to the same type keeps every bit.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// assert_eq!(300.7_f32.cast::<u8>(), 255);
/// assert_eq!(2049.cast::<f16>().cast::<i32>(), 2048);
/// assert_eq!(true.cast::<f64>(), 1.0);
/// ```
pub trait Cast: Target {
    /// Converts to `U`.
    fn cast<U: Cast>(self) -> U;
}

/// The receiving end of a [`Cast`].
pub trait Target: Copy {
    #[inline]
    fn cast_f16(value: f16) -> Self {
        Self::cast_f32(value.to_f32())
    }
    #[inline]
    fn cast_bf16(value: bf16) -> Self {
        Self::cast_f32(value.to_f32())
    }
    fn cast_f32(value: f32) -> Self;
    fn cast_f64(value: f64) -> Self;
    fn cast_integer<I: Integer>(value: I) -> Self;
}

/// A primitive integer, or `bool` as a byte.
pub trait Integer: Copy {
    /// Its value modulo 2^128.
    fn extended(self) -> u128;
    fn nearest_f32(self) -> f32;
    fn nearest_f64(self) -> f64;
    /// Its value with the bits that `f32` has no room for folded into the last that it keeps.
    fn odd_f32(self) -> f32;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            #[inline]
            fn extended(self) -> u128 {
                self as u128
            }

            #[inline]
            fn nearest_f32(self) -> f32 {
                self as f32
            }

            #[inline]
            fn nearest_f64(self) -> f64 {
                self as f64
            }

            #[inline]
            fn odd_f32(self) -> f32 {
                let length = Self::BITS - self.abs_diff(0).leading_zeros();
                let excess = (1 << length.saturating_sub(f32::MANTISSA_DIGITS)) - 1;
                // Adding the mask carries into the last kept bit if any excess bit is set.
                ((self | ((self & excess) + excess)) & !excess) as f32
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

macro_rules! sources {
    ($($method:ident: $($type:ty),* => |$value:ident| $widened:expr;)*) => {$($(
        impl Cast for $type {
            #[inline]
            fn cast<U: Cast>(self) -> U {
                let $value = self;
                U::$method($widened)
            }
        }
    )*)*};
}
sources! {
    cast_integer: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize => |value| value;
    cast_integer: bool => |value| u8::from(value);
    cast_f16: f16 => |value| value;
    cast_bf16: bf16 => |value| value;
    cast_f32: f32 => |value| value;
    cast_f64: f64 => |value| value;
}

macro_rules! targets {
    ($(
        $($type:ty $([$same:ident])?),* => |$value:ident| $f32:expr, $f64:expr, $integer:expr;
    )*) => {$($(
        impl Target for $type {
            $(#[inline]
            fn $same(value: Self) -> Self {
                value
            })?

            #[inline]
            fn cast_f32($value: f32) -> Self {
                $f32
            }

            #[inline]
            fn cast_f64($value: f64) -> Self {
                $f64
            }

            #[inline]
            fn cast_integer<I: Integer>($value: I) -> Self {
                $integer
            }
        }
    )*)*};
}
targets! {
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
        => |x| x as Self, x as Self, x.extended() as Self;
    bool => |x| x != 0.0, x != 0.0, x.extended() != 0;
    f32 => |x| x, x as f32, x.nearest_f32();
    f64 => |x| x.into(), x, x.nearest_f64();
    // An integer too long for `f32` overflows `f16` anyway.
    f16 [cast_f16]
        => |x| f16::from_f32(x), f16::from_f32(odd_f32(x)), f16::from_f32(x.nearest_f32());
    bf16 [cast_bf16]
        => |x| bf16::from_f32(x), bf16::from_f32(odd_f32(x)), bf16::from_f32(x.odd_f32());
}
