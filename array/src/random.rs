//! Seeded random arrays.

use crate::element::{by_bits, by_float};
use crate::{Array, Context, Element, Error, Float, Integer, Result, family};
use std::ops::RangeInclusive;
use wavesmith::{Grid, Module};
use wavesmith_array_random::{self as kernels, per_block};

/// A seeded source of random arrays. The same calls give the same bits on every GPU.
/// It is Philox4x32-10, which is not fit for secrets.
///
/// ```
/// use wavesmith_array::{Array, Context, Random};
///
/// let mut random = Random::new(&Context::open()?, 7);
/// let noise: Array<f32> = random.normal([30, 40])?;
/// assert!(noise.mean()?.abs() < 0.1);
/// assert_eq!(random.integers([100], 1..=6)?.max()?, 6);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Random {
    context: Context,
    seed: u64,
    /// The blocks of bits that have been used.
    used: u64,
}

impl Random {
    /// A source whose arrays are in `context`.
    pub fn new(context: &Context, seed: u64) -> Self {
        Self { context: context.clone(), seed, used: 0 }
    }

    /// Values from 0 up to but not including 1, which are multiples of half of `T::EPSILON`.
    #[doc(alias = "rand")]
    pub fn uniform<T: Element + Float>(&mut self, shape: impl AsRef<[usize]>) -> Result<Array<T>> {
        self.draw(shape.as_ref(), |module, grid, [seed, first], out| {
            by_float!(
                T,
                U,
                kernels::uniform::<U, _>(module, grid, seed, first, &mut out.span_mut())
            )
        })
    }

    /// Values of the normal distribution with mean 0 and variance 1.
    #[doc(alias("randn", "standard_normal"))]
    pub fn normal<T: Element + Float>(&mut self, shape: impl AsRef<[usize]>) -> Result<Array<T>> {
        self.draw(shape.as_ref(), |module, grid, [seed, first], out| {
            by_float!(T, U, kernels::normal::<U, _>(module, grid, seed, first, &mut out.span_mut()))
        })
    }

    /// Integers in a range, whose chances differ by at most 2^-64.
    #[doc(alias = "randint")]
    pub fn integers<T: Integer>(
        &mut self,
        shape: impl AsRef<[usize]>,
        range: RangeInclusive<T>,
    ) -> Result<Array<T>> {
        if range.is_empty() {
            return Err(Error::Invalid(format!(
                "{range:?} holds no integer; put the lesser end first"
            )));
        }
        let low = range.start().cast::<u64>();
        let reach = range.end().cast::<u64>().wrapping_sub(low);
        self.draw(shape.as_ref(), |module, grid, [seed, first], out| {
            by_bits!(
                T,
                U,
                kernels::integers::<U, _>(
                    module,
                    grid,
                    seed,
                    first,
                    low,
                    reach,
                    &mut out.span_mut()
                )
            )
        })
    }

    fn draw<T: Element>(
        &mut self,
        shape: &[usize],
        launch: impl FnOnce(&Module, Grid, [u64; 2], &mut Array<T>) -> wavesmith::Result<()>,
    ) -> Result<Array<T>> {
        let mut array = Array::unwritten(&self.context, shape)?;
        let blocks = array.len().div_ceil(per_block(T::KIND.is_integer(), size_of::<T>()));
        let module = self.context.module(family::random()?)?;
        launch(&module, Grid::striding(blocks), [self.seed, self.used], &mut array)?;
        self.used = self.used.wrapping_add(blocks as u64);
        Ok(array)
    }
}
