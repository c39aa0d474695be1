//! What depends on the order of real numbers.

use crate::unsigned::{Unsigned, biased, is_negative, negated_if, split};
use core::marker::PhantomData;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::{choices, map_kernels};
use wavesmith_device::prelude::*;

choices! {
    /// What [`Compare`] does. The last two compare the first number's magnitude, and are for floats.
    pub enum Comparison { Less, LessOrEqual, Equal, NotEqual, Smaller, AsLarge }
}

/// Applies a [`Comparison`].
pub struct Compare<T>(PhantomData<T>);

impl<T: Unsigned> Map for Compare<T> {
    type Inputs = (T, T);
    type Output = bool;
    type Parameters = u32;
    const MAX_WIDTH: usize = 8;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T)>, comparison: u32) -> Wide<bool> {
        let (comparison, is_signed) = split(comparison);
        let biased = |value| biased(value, is_signed);
        match Comparison::of(comparison) {
            Comparison::Less => batch.map(|(a, b)| biased(a) < biased(b)),
            Comparison::LessOrEqual => batch.map(|(a, b)| biased(a) <= biased(b)),
            wanted @ (Comparison::Equal | Comparison::NotEqual) => {
                batch.map(|(a, b)| (a == b) == (wanted == Comparison::Equal))
            }
            Comparison::Smaller => batch.map(|(a, b)| !T::IS_INTEGER && a.wrapping_abs() < b),
            Comparison::AsLarge => batch.map(|(a, b)| !T::IS_INTEGER && a.wrapping_abs() == b),
        }
    }
}

map_kernels! {
    compare_u8 = Compare<u8>, compare_u16 = Compare<u16>,
    compare_u32 = Compare<u32>, compare_u64 = Compare<u64>,
    compare_f16 = Compare<f16>, compare_bf16 = Compare<bf16>,
    compare_f32 = Compare<f32>, compare_f64 = Compare<f64>,
}

choices! {
    /// What [`Limit`] does. Only the first takes more than one number.
    pub enum Limiting { Clamp, Abs, Sign }
}

/// Applies a [`Limiting`] to a number, a floor and a ceiling. A minimum is a clamp with no floor.
pub struct Limit<T>(PhantomData<T>);

impl<T: Unsigned> Map for Limit<T> {
    type Inputs = (T, T, T);
    type Output = T;
    type Parameters = u32;
    const MAX_WIDTH: usize = 8;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T, T)>, operation: u32) -> Wide<T> {
        let (operation, is_signed) = split(operation);
        let biased = |value| biased(value, is_signed);
        match Limiting::of(operation) {
            Limiting::Clamp => batch.map(|(x, low, high)| {
                biased(biased(x).max_or_nan(biased(low)).min_or_nan(biased(high)))
            }),
            Limiting::Abs => {
                batch.map(|(x, ..)| negated_if(x.wrapping_abs(), is_negative(x, is_signed)))
            }
            Limiting::Sign => batch.map(|(x, ..)| match x {
                _ if x < T::ZERO || is_negative(x, is_signed) => T::ONE.wrapping_neg(),
                _ if x > T::ZERO => T::ONE,
                _ => x.wrapping_abs(),
            }),
        }
    }
}

map_kernels! {
    limit_u8 = Limit<u8>, limit_u16 = Limit<u16>,
    limit_u32 = Limit<u32>, limit_u64 = Limit<u64>,
    limit_f16 = Limit<f16>, limit_bf16 = Limit<bf16>,
    limit_f32 = Limit<f32>, limit_f64 = Limit<f64>,
}
