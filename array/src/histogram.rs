//! Histograms.

use crate::element::by_itself;
use crate::storage::Storage;
use crate::{Array, Element, Error, Real, Result, family};
use std::ops::RangeInclusive;
use wavesmith_algorithms::histogram::{Bins, MAX_BINS};
use wavesmith_array_histogram::count_in_bins;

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
        let module = context.module(family::histogram()?)?;
        let grid = context.resident_grid(self.len(), ELEMENTS_PER_WORKGROUP);
        self.with_contiguous(|x| {
            Ok(by_itself!(
                T,
                U,
                count_in_bins::<U, _>(&module, grid, plan, &x.span(), &mut counts)
            )?)
        })?;
        Ok(counts)
    }
}
