//! The arithmetic and comparison kernels of `wavesmith-array`.
//!
//! Memory bounds their speed, so each chooses among several operations at run time.

#![no_std]
#![doc(hidden)]

use core::marker::PhantomData;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::map_kernels;
use wavesmith_device::prelude::*;

/// The message of the panic in a division of integers by zero.
#[macro_export]
macro_rules! division_by_zero {
    () => {
        "an array of integers was divided by zero"
    };
}

/// The operations of [`Ring`].
pub mod ring {
    /// `a + b`.
    pub const ADD: u32 = 0;
    /// `a - b`.
    pub const SUBTRACT: u32 = 1;
    /// `a * b`.
    pub const MULTIPLY: u32 = 2;
}

/// The operations in which signed integers wrap to the same bits as unsigned ones.
pub struct Ring<T>(PhantomData<T>);

impl<T: Number> Map for Ring<T> {
    type Inputs = (T, T);
    type Output = T;
    type Parameters = u32;

    #[inline]
    fn apply(batch: Batch<(T, T)>, operation: u32) -> Wide<T> {
        match operation {
            ring::MULTIPLY => batch.map(|(a, b)| a.wrapping_mul(b)),
            _ => batch.map(|(a, b)| a.wrapping_add(negated_if(b, operation == ring::SUBTRACT))),
        }
    }
}

map_kernels! {
    ring_u8 = Ring<u8>, ring_u16 = Ring<u16>, ring_u32 = Ring<u32>, ring_u64 = Ring<u64>,
    ring_f16 = Ring<f16>, ring_bf16 = Ring<bf16>, ring_f32 = Ring<f32>, ring_f64 = Ring<f64>,
    ring_c32 = Ring<Complex<f32>>, ring_c64 = Ring<Complex<f64>>,
}

/// The operations of [`Rest`].
pub mod rest {
    /// `a / b`.
    pub const DIVIDE: u32 = 0;
    /// The lesser, or NaN.
    pub const MINIMUM: u32 = 1;
    /// The greater, or NaN.
    pub const MAXIMUM: u32 = 2;
    /// The magnitude of `a`.
    pub const ABS: u32 = 3;
    /// Added to an operation: unsigned integers stand for signed ones.
    pub const SIGNED: u32 = 4;
}

/// The rest of the arithmetic on real numbers.
pub struct Rest<T>(PhantomData<T>);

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
fn biased<T: Unsigned>(value: T, is_signed: bool) -> T {
    let bias = if is_signed { T::Signed::LEAST.cast() } else { T::ZERO };
    if T::IS_INTEGER { value.wrapping_add(bias) } else { value }
}

/// Whether the bits are those of a negative integer.
#[inline]
fn is_negative<T: Unsigned>(value: T, is_signed: bool) -> bool {
    T::IS_INTEGER && is_signed && value.cast::<T::Signed>() < Number::ZERO
}

#[inline]
fn negated_if<T: Number>(value: T, condition: bool) -> T {
    if condition { value.wrapping_neg() } else { value }
}

#[inline]
fn divide<T: Unsigned>(a: T, b: T, is_signed: bool) -> T {
    assert!(!T::IS_INTEGER || b != T::ZERO, division_by_zero!());
    let (a_is_negative, b_is_negative) = (is_negative(a, is_signed), is_negative(b, is_signed));
    let quotient = negated_if(a, a_is_negative) / negated_if(b, b_is_negative);
    negated_if(quotient, a_is_negative != b_is_negative)
}

impl<T: Unsigned> Map for Rest<T> {
    type Inputs = (T, T);
    type Output = T;
    type Parameters = u32;
    const MAX_WIDTH: usize = 8;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T)>, operation: u32) -> Wide<T> {
        let is_signed = operation & rest::SIGNED != 0;
        let biased = |value| biased(value, is_signed);
        match operation & !rest::SIGNED {
            rest::DIVIDE => batch.map_rolled(|(a, b)| divide(a, b, is_signed)),
            rest::MINIMUM => batch.map(|(a, b)| biased(biased(a).min_or_nan(biased(b)))),
            rest::MAXIMUM => batch.map(|(a, b)| biased(biased(a).max_or_nan(biased(b)))),
            _ => batch.map(|(a, _)| negated_if(a.wrapping_abs(), is_negative(a, is_signed))),
        }
    }
}

/// Division of complex numbers.
pub struct Quotient<T>(PhantomData<T>);

impl<T: Number> Map for Quotient<T> {
    type Inputs = (T, T);
    type Output = T;
    type Parameters = u32;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T)>, _: u32) -> Wide<T> {
        batch.map_rolled(|(a, b)| a.wrapping_div(b))
    }
}

map_kernels! {
    rest_u8 = Rest<u8>, rest_u16 = Rest<u16>, rest_u32 = Rest<u32>, rest_u64 = Rest<u64>,
    rest_f16 = Rest<f16>, rest_bf16 = Rest<bf16>, rest_f32 = Rest<f32>, rest_f64 = Rest<f64>,
    quotient_c32 = Quotient<Complex<f32>>, quotient_c64 = Quotient<Complex<f64>>,
}

/// The operations of [`Compare`].
pub mod compare {
    /// `a < b`.
    pub const LESS: u32 = 0;
    /// `a <= b`.
    pub const LESS_OR_EQUAL: u32 = 1;
    /// `a == b`.
    pub const EQUAL: u32 = 2;
    /// `a != b`.
    pub const NOT_EQUAL: u32 = 3;
}

/// Comparisons. [`rest::SIGNED`] applies to them too.
pub struct Compare<T>(PhantomData<T>);

impl<T: Unsigned> Map for Compare<T> {
    type Inputs = (T, T);
    type Output = bool;
    type Parameters = u32;
    const MAX_WIDTH: usize = 8;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T)>, operation: u32) -> Wide<bool> {
        let biased = |value| biased(value, operation & rest::SIGNED != 0);
        match operation & !rest::SIGNED {
            compare::LESS => batch.map(|(a, b)| biased(a) < biased(b)),
            compare::LESS_OR_EQUAL => batch.map(|(a, b)| biased(a) <= biased(b)),
            equality => batch.map(|(a, b)| (a == b) == (equality == compare::EQUAL)),
        }
    }
}

map_kernels! {
    compare_u8 = Compare<u8>, compare_u16 = Compare<u16>,
    compare_u32 = Compare<u32>, compare_u64 = Compare<u64>,
    compare_f16 = Compare<f16>, compare_bf16 = Compare<bf16>,
    compare_f32 = Compare<f32>, compare_f64 = Compare<f64>,
}
