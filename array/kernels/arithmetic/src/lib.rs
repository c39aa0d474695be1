//! The arithmetic and comparison kernels of `wavesmith-array`.
//!
//! Memory bounds their speed, so each chooses among several operations at run time.

#![no_std]
#![doc(hidden)]

mod division;
mod order;
mod unsigned;

pub use division::{Divide, Division, Quotient};
pub use order::{Compare, Comparison, Limit, Limiting};
pub use unsigned::{SIGNED, Unsigned};

use core::marker::PhantomData;
use unsigned::negated_if;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::{choices, map_kernels};
use wavesmith_device::prelude::*;

choices! {
    /// What [`Ring`] does.
    pub enum Basic { Add, Subtract, Multiply }
}

/// The operations in which signed integers wrap to the same bits as unsigned ones.
pub struct Ring<T>(PhantomData<T>);

impl<T: Number> Map for Ring<T> {
    type Inputs = (T, T);
    type Output = T;
    type Parameters = u32;

    #[inline]
    fn apply(batch: Batch<(T, T)>, operation: u32) -> Wide<T> {
        match Basic::of(operation) {
            Basic::Multiply => batch.map(|(a, b)| a.wrapping_mul(b)),
            operation @ (Basic::Add | Basic::Subtract) => {
                batch.map(|(a, b)| a.wrapping_add(negated_if(b, operation == Basic::Subtract)))
            }
        }
    }
}

map_kernels! {
    ring_u8 = Ring<u8>, ring_u16 = Ring<u16>, ring_u32 = Ring<u32>, ring_u64 = Ring<u64>,
    ring_f16 = Ring<f16>, ring_bf16 = Ring<bf16>, ring_f32 = Ring<f32>, ring_f64 = Ring<f64>,
    ring_c32 = Ring<Complex<f32>>, ring_c64 = Ring<Complex<f64>>,
}
