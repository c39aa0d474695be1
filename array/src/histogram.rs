//! Histograms.

use crate::element::by_kind;
use crate::storage::Storage;
use crate::{Array, Element, Error, Real, Result, bf16, f16};
use std::ops::RangeInclusive;
use wavesmith::{Kernels, include_kernels};
use wavesmith_algorithms::histogram::{Bins, MAX_BINS};
use wavesmith_array_histogram::count_in_bins;

static KERNELS: Kernels = include_kernels!("wavesmith-array-histogram");

/// Fewer elements would not repay a workgroup for clearing and adding up its counters.
const ELEMENTS_PER_WORKGROUP: usize = 1 << 14;

impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// How many elements lie in each of `bins` equal parts of `range`. As in NumPy, a bin holds
    /// its lower edge and the last holds both. NaN and values outside the range are not counted.
    ///
    /// ```
    /// # use wavesmith_array::{Array, Context};
    /// let marks = Array::from_slice(&Context::open()?, [5], &[3, 5, 10, 9, 11])?;
    /// assert_eq!(marks.histogram(2, 0.0..=10.0)?.to_vec()?, [1, 3]);
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    #[doc(alias("bincount", "histc"))]
    pub fn histogram(&self, bins: usize, range: RangeInclusive<f64>) -> Result<Array<u64>> {
        let plan = Bins::new::<T>(bins, *range.start(), *range.end()).ok_or_else(|| {
            Error::Invalid(format!(
                "cannot divide {range:?} into {bins} bins; give from 1 to {MAX_BINS} bins and a \
                 finite, rising range that is wide enough for `f64` to tell their edges apart"
            ))
        })?;
        let context = self.context();
        let mut counts = Array::zeros(context, [bins])?;
        if self.is_empty() {
            return Ok(counts);
        }
        let module = context.module(&KERNELS)?;
        let grid = context.resident_grid(self.len(), ELEMENTS_PER_WORKGROUP);
        self.with_contiguous(|x| {
            Ok(by_kind!(T, U = {
                I8 => i8, I16 => i16, I32 => i32, I64 => i64,
                U8 => u8, U16 => u16, U32 => u32, U64 => u64,
                F16 => f16, Bf16 => bf16, F32 => f32, F64 => f64,
            }, count_in_bins::<U, _>(&module, grid, plan, &x.span(), &mut counts))?)
        })?;
        Ok(counts)
    }
}
