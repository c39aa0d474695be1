//! Quotients, remainders and powers of integers.

use crate::unsigned::{Unsigned, is_negative, negated_if, split};
use core::marker::PhantomData;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::{choices, map_kernels};
use wavesmith_device::prelude::*;

/// The message of the panic in a division of integers by zero.
#[macro_export]
macro_rules! division_by_zero {
    () => {
        "an array of integers was divided by zero"
    };
}

choices! {
    /// What [`Divide`] does. `Power` is for integers.
    pub enum Division { Quotient, Remainder, FloorQuotient, FloorRemainder, Power }
}

/// Applies a [`Division`] to real numbers.
pub struct Divide<T>(PhantomData<T>);

/// The quotient, which for integers is rounded towards zero.
#[inline]
fn quotient<T: Unsigned>(a: T, b: T, is_signed: bool) -> T {
    assert!(!T::IS_INTEGER || b != T::ZERO, division_by_zero!());
    let (a_is_negative, b_is_negative) = (is_negative(a, is_signed), is_negative(b, is_signed));
    let quotient = negated_if(a, a_is_negative) / negated_if(b, b_is_negative);
    negated_if(quotient, a_is_negative != b_is_negative)
}

#[inline]
fn of_integers<T: Unsigned>(division: Division, a: T, b: T, is_signed: bool) -> T {
    let rounded = || {
        let whole = quotient(a, b, is_signed);
        let rest = a.wrapping_sub(whole.wrapping_mul(b));
        let is_over = rest != T::ZERO && is_negative(rest, is_signed) != is_negative(b, is_signed);
        if is_over && matches!(division, Division::FloorQuotient | Division::FloorRemainder) {
            (whole.wrapping_sub(T::ONE), rest.wrapping_add(b))
        } else {
            (whole, rest)
        }
    };
    match division {
        Division::Quotient | Division::FloorQuotient => rounded().0,
        Division::Remainder | Division::FloorRemainder => rounded().1,
        Division::Power => {
            let (mut power, mut square, mut bits) = (T::ONE, a, b.cast::<u64>());
            while bits != 0 {
                power = if bits & 1 != 0 { power.wrapping_mul(square) } else { power };
                (square, bits) = (square.wrapping_mul(square), bits >> 1);
            }
            // One over a power rounds to zero, unless that is 1 or -1.
            let is_unit = a == T::ONE || a == T::ONE.wrapping_neg();
            if is_negative(b, is_signed) && !is_unit { T::ZERO } else { power }
        }
    }
}

/// The quotient that is rounded down is found from the exact remainder, as Python finds it.
#[inline]
fn of_floats<T: Float>(division: Division, a: T, b: T) -> T {
    let rest = a % b;
    let is_over = rest != T::ZERO && (rest < T::ZERO) != (b < T::ZERO);
    match division {
        Division::Quotient | Division::Power => a / b,
        Division::Remainder => rest,
        Division::FloorRemainder if is_over => rest + b,
        Division::FloorRemainder => rest.copysign(b),
        Division::FloorQuotient if b == T::ZERO => a / b,
        Division::FloorQuotient => {
            let near = (a - rest) / b - if is_over { T::ONE } else { T::ZERO };
            let whole = near.floor();
            let whole = if near - whole > 0.5_f32.cast() { whole + T::ONE } else { whole };
            if near == T::ZERO { near.copysign(a / b) } else { whole }
        }
    }
}

impl<T: Unsigned> Map for Divide<T> {
    type Inputs = (T, T);
    type Output = T;
    type Parameters = u32;
    const MAX_WIDTH: usize = 8;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T)>, division: u32) -> Wide<T> {
        let (division, is_signed) = split(division);
        match (Division::of(division), T::IS_INTEGER, size_of::<T>()) {
            (division, true, _) => {
                batch.map_rolled(|(a, b)| of_integers(division, a, b, is_signed))
            }
            (Division::Quotient, ..) => batch.map(|(a, b)| a / b),
            (division, _, 8) => {
                batch.map_rolled(|(a, b)| of_floats::<f64>(division, a.cast(), b.cast()).cast())
            }
            (division, ..) => {
                batch.map_rolled(|(a, b)| of_floats::<f32>(division, a.cast(), b.cast()).cast())
            }
        }
    }
}

map_kernels! {
    divide_u8 = Divide<u8>, divide_u16 = Divide<u16>,
    divide_u32 = Divide<u32>, divide_u64 = Divide<u64>,
    divide_f16 = Divide<f16>, divide_bf16 = Divide<bf16>,
    divide_f32 = Divide<f32>, divide_f64 = Divide<f64>,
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

map_kernels!(quotient_c32 = Quotient<Complex<f32>>, quotient_c64 = Quotient<Complex<f64>>);
