//! The cast and range kernels of `wavesmith-array`.
//!
//! There is one cast for each pair of sizes, which is told at run time what the bits mean.

#![no_std]
#![doc(hidden)]

use core::marker::PhantomData;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::{choices, map_kernels};
use wavesmith_device::number::{f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz};
use wavesmith_device::prelude::*;

choices! {
    /// What some bits are. A `Float` is one of IEEE's.
    pub enum Meaning { Unsigned, Signed, Float, BrainFloat, Bool }
}

choices! {
    /// An 8-bit float.
    pub enum Encoding { E4M3, E5M2, E4M3Fnuz, E5M2Fnuz }
}

/// An unsigned integer that stands for every type of its size.
pub trait Bits: Element + Pod + Cast {
    /// Converts bits of this size that mean `from` to bits that mean `to`.
    fn convert<To: Bits>(batch: Batch<(Self,)>, from: Meaning, to: Meaning) -> Wide<To>;

    /// Converts bits that are `T`s to bits of this size that mean `to`.
    fn receive<From: Bits, T: Pod + Cast>(batch: Batch<(From,)>, to: Meaning) -> Wide<Self>;
}

#[inline]
fn each<From: Bits, T: Pod + Cast, U: Element + Cast, To: Bits>(batch: Batch<(From,)>) -> Wide<To> {
    batch.map(|(bits,)| bytemuck::cast(bytemuck::cast::<From, T>(bits).cast::<U>()))
}

macro_rules! bits {
    ($bits:ty { $($meaning:ident: $type:ty),* } $(, and to $bool:ident)?) => {
        impl Bits for $bits {
            #[inline]
            fn convert<To: Bits>(batch: Batch<(Self,)>, from: Meaning, to: Meaning) -> Wide<To> {
                match from {
                    $(Meaning::$meaning => To::receive::<Self, $type>(batch, to),)*
                    _ => To::receive::<Self, Self>(batch, to),
                }
            }

            #[inline]
            fn receive<From: Bits, T: Pod + Cast>(batch: Batch<(From,)>, to: Meaning) -> Wide<Self> {
                match to {
                    $(Meaning::$meaning => each::<From, T, $type, Self>(batch),)*
                    $(Meaning::$bool => each::<From, T, bool, Self>(batch),)?
                    _ => each::<From, T, Self, Self>(batch),
                }
            }
        }
    };
}
bits!(u8 { Signed: i8 }, and to Bool);
bits!(u16 { Signed: i16, Float: f16, BrainFloat: bf16 });
bits!(u32 { Signed: i32, Float: f32 });
bits!(u64 { Signed: i64, Float: f64 });

/// A cast. Its parameters are what the bits mean before and after.
pub struct Convert<From, To>(PhantomData<(From, To)>);

impl<From: Bits, To: Bits> Map for Convert<From, To> {
    type Inputs = (From,);
    type Output = To;
    type Parameters = [u32; 2];
    const MAX_WIDTH: usize = 4;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(From,)>, [from, to]: [u32; 2]) -> Wide<To> {
        From::convert(batch, Meaning::of(from), Meaning::of(to))
    }
}

map_kernels! {
    cast_1_1 = Convert<u8, u8>, cast_1_2 = Convert<u8, u16>,
    cast_1_4 = Convert<u8, u32>, cast_1_8 = Convert<u8, u64>,
    cast_2_1 = Convert<u16, u8>, cast_2_2 = Convert<u16, u16>,
    cast_2_4 = Convert<u16, u32>, cast_2_8 = Convert<u16, u64>,
    cast_4_1 = Convert<u32, u8>, cast_4_2 = Convert<u32, u16>,
    cast_4_4 = Convert<u32, u32>, cast_4_8 = Convert<u32, u64>,
    cast_8_1 = Convert<u64, u8>, cast_8_2 = Convert<u64, u16>,
    cast_8_4 = Convert<u64, u32>, cast_8_8 = Convert<u64, u64>,
}

/// Evaluates `$body` with `$alias` as the type of an [`Encoding`].
macro_rules! by_encoding {
    ($encoding:expr, $alias:ident, $body:expr) => {
        by_encoding!($encoding, $alias, $body,
            E4M3 => f8e4m3, E5M2 => f8e5m2, E4M3Fnuz => f8e4m3fnuz, E5M2Fnuz => f8e5m2fnuz)
    };
    ($encoding:expr, $alias:ident, $body:expr, $($name:ident => $type:ty),*) => {
        match Encoding::of($encoding) {
            $(Encoding::$name => {
                type $alias = $type;
                $body
            })*
        }
    };
}

/// A cast to the 8-bit float of an [`Encoding`].
pub struct Narrow<From>(PhantomData<From>);

impl<From: Element + Cast> Map for Narrow<From> {
    type Inputs = (From,);
    type Output = u8;
    type Parameters = u32;
    const MAX_WIDTH: usize = 4;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(From,)>, encoding: u32) -> Wide<u8> {
        by_encoding!(encoding, T, batch.map(|(value,)| value.cast::<T>().to_bits()))
    }
}

/// The reverse of [`Narrow`].
pub struct Widen;

impl Map for Widen {
    type Inputs = (u8,);
    type Output = f32;
    type Parameters = u32;
    const MAX_WIDTH: usize = 4;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(u8,)>, encoding: u32) -> Wide<f32> {
        by_encoding!(encoding, T, batch.map(|(bits,)| T::from_bits(bits).to_f32()))
    }
}

map_kernels!(narrow_f32 = Narrow<f32>, narrow_f64 = Narrow<f64>, widen = Widen);

/// Writes `start + i * step`, wrapping.
#[kernel(workgroup = 256, T = [u8, u16, u32, u64])]
pub fn count<T: Real>(start: u64, step: u64, out: Disjoint<T>) {
    for (i, out) in out {
        *out = Number::mul_add(i as u64, step, start).cast();
    }
}

/// Floats that are evenly spaced, computed in `f64` so that errors do not grow.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spacing {
    /// The first.
    pub start: f64,
    /// From one to the next, or to the one `steps` on.
    pub distance: f64,
    /// It is 1 unless a single step would underflow.
    pub steps: f64,
}

impl Spacing {
    /// The value with this number. It is rounded as NumPy rounds it, unless that overflows.
    #[inline]
    pub fn value(&self, index: usize) -> f64 {
        let count = if self.steps == 1.0 { index as f64 } else { index as f64 / self.steps };
        match count * self.distance {
            _ if index == 0 => self.start,
            way if way.is_finite() => way + self.start,
            _ => Number::mul_add(count, self.distance, self.start),
        }
    }
}

/// Writes each [`Spacing::value`].
#[kernel(workgroup = 256, T = [f16, bf16, f32, f64])]
pub fn space<T: Float>(spacing: Spacing, out: Disjoint<T>) {
    for (i, out) in out {
        *out = spacing.value(i).cast();
    }
}
