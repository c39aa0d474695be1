//! Evenly spaced values.

use crate::element::{by_bits, by_float};
use crate::{Array, Cast, Context, Element, Error, Float, Real, Result, family};
use wavesmith::Grid;
use wavesmith_array_cast::{self as kernels, Spacing};

impl<T: Element + Real> Array<T> {
    /// `start`, `start + step` and so on, up to but not including `end`. No float is rounded to `end`.
    ///
    /// ```
    /// # use wavesmith_array::{Array, Context};
    /// assert_eq!(Array::range(&Context::open()?, 5, -1, -2)?.to_vec()?, [5, 3, 1]);
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    #[doc(alias = "arange")]
    pub fn range(context: &Context, start: T, end: T, step: T) -> Result<Self> {
        let [first, last, gap] = [start, end, step].map(T::cast::<f64>);
        if gap == 0.0 || ![first, last, gap].iter().all(|number| number.is_finite()) {
            return Err(Error::Invalid(format!(
                "cannot count from {start:?} to {end:?} in steps of {step:?}; all three must be \
                 finite, and the step must not be 0"
            )));
        }
        if !T::KIND.is_integer() {
            let spacing = Spacing { start: first, distance: gap, steps: 1.0 };
            return Self::spaced(context, spacing, count_before(spacing, end));
        }
        let [start, end, step] = [start, end, step].map(T::cast::<i128>);
        let distance = ((end - start) * step.signum()).max(0).unsigned_abs();
        let mut array =
            Self::unwritten(context, &[distance.div_ceil(step.unsigned_abs()) as usize])?;
        let (module, grid) = (context.module(family::cast()?)?, Grid::striding(array.len()));
        let (start, step) = (start as u64, step as u64);
        by_bits!(T, U, kernels::count::<U, _>(&module, grid, start, step, &mut array.span_mut()))?;
        Ok(array)
    }

    /// `T` is a float.
    fn spaced(context: &Context, spacing: Spacing, len: usize) -> Result<Self> {
        let mut array = Self::unwritten(context, &[len])?;
        let (module, grid) = (context.module(family::cast()?)?, Grid::striding(len));
        by_float!(T, U, kernels::space::<U, _>(&module, grid, spacing, &mut array.span_mut()))?;
        Ok(array)
    }
}

impl<T: Element + Float> Array<T> {
    /// `len` evenly spaced values. The first is exactly `start`, and the last of several is
    /// exactly `end`.
    pub fn linspace(context: &Context, start: T, end: T, len: usize) -> Result<Self> {
        if !(start.is_finite() && end.is_finite()) {
            let message =
                format!("cannot space values from {start:?} to {end:?}; both must be finite");
            return Err(Error::Invalid(message));
        }
        // With fewer than three values, none lies between the ends.
        let (first, last, steps) = (start.cast(), end.cast(), len.max(3) as f64 - 1.0);
        let spacing = match divided(first, last, steps) {
            step if step.is_normal() => Spacing { start: first, distance: step, steps: 1.0 },
            _ => Spacing { start: first, distance: last - first, steps },
        };
        let mut array = Self::spaced(context, spacing, len)?;
        if len > 1 {
            array.set([len - 1], end)?;
        }
        Ok(array)
    }
}

/// `(end - start) / divisor`, even if the difference overflows.
fn divided(start: f64, end: f64, divisor: f64) -> f64 {
    if (end - start).is_finite() {
        (end - start) / divisor
    } else {
        end / divisor - start / divisor
    }
}

/// How many values of a range of floats come before its `end`.
fn count_before<T: Element + Real>(spacing: Spacing, end: T) -> usize {
    let is_before = |index| {
        let value = spacing.value(index).cast::<T>();
        if spacing.distance > 0.0 { value < end } else { value > end }
    };
    let steps = divided(spacing.start, end.cast(), spacing.distance);
    // The step was rounded to `T`, so a part of one that `T` would round off is no further step.
    let is_whole = steps < 1.0 / by_float!(T, U, U::EPSILON.cast::<f64>())
        && steps.cast::<T>() == steps.floor().cast::<T>();
    let most = if is_whole { steps.floor() } else { steps.ceil() };
    // Values may still round to the end, and the count of steps may have underflowed.
    let (mut low, mut high) = (0, (most as usize).max(1));
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if is_before(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}
