//! The reduction kernels of `wavesmith-array`.

#![no_std]
#![doc(hidden)]

mod statistics;

pub use statistics::{Count, Divided, Mean, Product, Spread, Variance};

use bytemuck::Zeroable;
use core::marker::PhantomData;
use wavesmith_algorithms::reduce::{Ending, Keep, Reduce};
use wavesmith_algorithms::reduce_kernels;
use wavesmith_device::op::Operator;
use wavesmith_device::prelude::*;

/// The sum, accumulated in the wide type.
pub struct Total<T>(PhantomData<T>);

impl<T: Number> Reduce for Total<T> {
    type Inputs = (T,);
    type State = T::Wide;
    type Parameters = ();
    const MAX_WIDTH: usize = 16;

    #[inline]
    fn identity() -> T::Wide {
        Number::ZERO
    }

    #[inline]
    fn include(sum: T::Wide, (element,): (T,), _: usize, (): ()) -> T::Wide {
        sum.wrapping_add(element.widen())
    }

    #[inline]
    fn operator() -> impl Operator<T::Wide> {
        op::Sum
    }
}

/// Stores a sum in the type of its elements.
pub struct Narrow;

impl<T: Number> Ending<Total<T>> for Narrow {
    const KEEPS_STATE: bool = size_of::<T>() == size_of::<T::Wide>();

    #[inline]
    unsafe fn store(sum: T::Wide, output: *mut u8, position: usize, (): ()) {
        // SAFETY: the caller's promise.
        unsafe { output.cast::<T>().add(position).write(T::narrow(sum)) }
    }
}

reduce_kernels! {
    Narrow:
    sum_u8 = Total<u8>, sum_u16 = Total<u16>, sum_u32 = Total<u32>, sum_u64 = Total<u64>,
    sum_f16 = Total<f16>, sum_bf16 = Total<bf16>, sum_f32 = Total<f32>, sum_f64 = Total<f64>,
    sum_c32 = Total<Complex<f32>>, sum_c64 = Total<Complex<f64>>,
}

reduce_kernels!(Keep: wide_sum_f16 = Total<f16>, wide_sum_bf16 = Total<bf16>);

/// What a search for an extreme element wants.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Goal {
    /// 1 for the greatest element, 0 for the least.
    pub is_greatest: u32,
    /// 1 if unsigned integers stand for signed ones.
    pub is_signed: u32,
    /// 1 to store its index as a `u64`, 0 to store the element.
    pub wants_index: u32,
}

/// A real number that has a kernel of its own.
pub trait Ranked: Real {
    /// What it is compared as.
    type Key: Real;

    /// A key that is least for the element that `goal` wants.
    fn key(self, goal: Goal) -> Self::Key;
    /// The element that has a key.
    fn from_key(key: Self::Key, goal: Goal) -> Self;
}

macro_rules! ranked {
    ($($type:ty as $key:ty),* => |$value:ident, $goal:ident| $reflect:expr) => {$(
        impl Ranked for $type {
            type Key = $key;

            #[inline]
            fn key(self, $goal: Goal) -> $key {
                let $value: $key = self.cast();
                $reflect
            }

            #[inline]
            fn from_key($value: $key, $goal: Goal) -> Self {
                Cast::cast($reflect)
            }
        }
    )*};
}
ranked! {
    u8 as u32, u16 as u32, u32 as u32, u64 as u64 => |bits, goal| {
        let sign = Self::from(goal.is_signed != 0).rotate_right(1);
        let mask = if goal.is_greatest != 0 { !sign } else { sign };
        bits ^ mask.cast::<Self::Key>()
    }
}
ranked! {
    f16 as f32, bf16 as f32, f32 as f32, f64 as f64 => |value, goal| {
        value * if goal.is_greatest != 0 { -1.0 } else { 1.0 }
    }
}

/// The least key so far, or the first NaN, and its index. The index is in halves so that nothing
/// is padded.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Best<Key> {
    key: Key,
    index: [u32; 2],
}

macro_rules! plain {
    ($($key:ty),*) => {$(
        // SAFETY: with a key of 4 or 8 bytes, it is numbers and no padding.
        unsafe impl Zeroable for Best<$key> {}
        // SAFETY: as above.
        unsafe impl Pod for Best<$key> {}
    )*};
}
plain!(u32, u64, f32, f64);

impl<Key: Real> Best<Key> {
    const NOWHERE: u64 = u64::MAX;

    #[inline]
    fn new(key: Key, index: u64) -> Self {
        Self { key, index: [index as u32, (index >> 32) as u32] }
    }

    #[inline]
    fn index(self) -> u64 {
        u64::from(self.index[1]) << 32 | u64::from(self.index[0])
    }

    /// Whether `key` beats it, wherever that is.
    #[inline]
    fn loses_to(self, key: Key) -> bool {
        (key < self.key) | key.is_nan() & !self.key.is_nan()
    }

    #[inline]
    fn or(self, other: Self, prefers_other: bool) -> Self {
        let pick = |own, others| core::hint::select_unpredictable(prefers_other, others, own);
        let key = core::hint::select_unpredictable(prefers_other, other.key, self.key);
        Self {
            key,
            index: [pick(self.index[0], other.index[0]), pick(self.index[1], other.index[1])],
        }
    }
}

/// Serves min, max, argmin and argmax, which memory bounds alike.
pub struct Extreme<T>(PhantomData<T>);

impl<T: Ranked> Reduce for Extreme<T>
where
    Best<T::Key>: Pod,
{
    type Inputs = (T,);
    type State = Best<T::Key>;
    type Parameters = Goal;
    const MAX_WIDTH: usize = 8;

    #[inline]
    fn identity() -> Self::State {
        Best::new(Real::GREATEST, Best::<T::Key>::NOWHERE)
    }

    #[inline]
    fn include(best: Self::State, (element,): (T,), index: usize, goal: Goal) -> Self::State {
        let key = element.key(goal);
        best.or(Best::new(key, index as u64), best.loses_to(key))
    }

    #[inline]
    fn operator() -> impl Operator<Self::State> {
        |a: Self::State, b: Self::State| {
            a.or(b, a.loses_to(b.key) | !b.loses_to(a.key) & (b.index() < a.index()))
        }
    }
}

/// Stores what the [`Goal`] asks for.
pub struct Report;

impl<T: Ranked> Ending<Extreme<T>> for Report
where
    Best<T::Key>: Pod,
{
    const KEEPS_STATE: bool = false;

    #[inline]
    unsafe fn store(best: Best<T::Key>, output: *mut u8, position: usize, goal: Goal) {
        // Only the greatest key fails to beat the identity. If all have it, the first wins.
        let index = if best.index() == Best::<T::Key>::NOWHERE { 0 } else { best.index() };
        // SAFETY: the caller's promise.
        unsafe {
            match goal.wants_index {
                0 => output.cast::<T>().add(position).write(T::from_key(best.key, goal)),
                _ => output.cast::<u64>().add(position).write(index),
            }
        }
    }
}

reduce_kernels! {
    Report:
    extreme_u8 = Extreme<u8>, extreme_u16 = Extreme<u16>,
    extreme_u32 = Extreme<u32>, extreme_u64 = Extreme<u64>,
    extreme_f16 = Extreme<f16>, extreme_bf16 = Extreme<bf16>,
    extreme_f32 = Extreme<f32>, extreme_f64 = Extreme<f64>,
}
