//! The kernels of `wavesmith-array` for bits, and for choosing by a mask.

#![no_std]
#![doc(hidden)]

use core::marker::PhantomData;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::{choices, map_kernels};
use wavesmith_device::num_traits::PrimInt;
use wavesmith_device::prelude::*;

choices! {
    /// What [`Bitwise`] does. Only a right shift depends on whether integers are signed.
    pub enum Operation { And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightSigned }
}

/// Applies an [`Operation`] to unsigned integers.
pub struct Bitwise<T>(PhantomData<T>);

impl<T: Real + PrimInt> Map for Bitwise<T> {
    type Inputs = (T, T);
    type Output = T;
    type Parameters = u32;
    const MAX_WIDTH: usize = 8;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T)>, operation: u32) -> Wide<T> {
        let bits = 8 * size_of::<T>();
        let within = |count: T| Some(count.cast::<usize>()).filter(|&count| count < bits);
        match Operation::of(operation) {
            Operation::And => batch.map(|(a, b)| a & b),
            Operation::Or => batch.map(|(a, b)| a | b),
            Operation::Xor => batch.map(|(a, b)| a ^ b),
            Operation::ShiftLeft => batch.map(|(a, b)| within(b).map_or(T::ZERO, |b| a << b)),
            Operation::ShiftRight => batch.map(|(a, b)| within(b).map_or(T::ZERO, |b| a >> b)),
            Operation::ShiftRightSigned => {
                batch.map(|(a, b)| a.signed_shr(within(b).unwrap_or(bits - 1) as u32))
            }
        }
    }
}

map_kernels! {
    bitwise_1 = Bitwise<u8>, bitwise_2 = Bitwise<u16>,
    bitwise_4 = Bitwise<u32>, bitwise_8 = Bitwise<u64>,
}

/// Gives the second input where the first is true, and else the third.
pub struct Choose<T>(PhantomData<T>);

impl<T: Element + Pod> Map for Choose<T> {
    type Inputs = (bool, T, T);
    type Output = T;
    type Parameters = ();
    const MAX_WIDTH: usize = 8;

    #[inline]
    fn apply(batch: Batch<(bool, T, T)>, (): ()) -> Wide<T> {
        batch.map(|(is_first, a, b)| if is_first { a } else { b })
    }
}

map_kernels! {
    choose_1 = Choose<u8>, choose_2 = Choose<u16>, choose_4 = Choose<u32>,
    choose_8 = Choose<u64>, choose_16 = Choose<Wide<u32>>,
}
