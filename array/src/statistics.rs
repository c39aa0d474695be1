//! Sums, products, means, variances and truth, along any axes.

use crate::axes::Grouped;
use crate::element::{by_float, by_half, by_number, is_half};
use crate::operand::sealed::Value;
use crate::reduce::Reducing;
use crate::storage::Storage;
use crate::{Array, Axes, Cast, Element, Float, Number, Result, View, family};
use wavesmith_algorithms::reduce::{Ending, Keep, ReduceKernel};
use wavesmith_array_reduce::{Count, Divided, Mean, Product, Spread, Total, Variance};

/// Calls a function whose totals are of the type that it is given: `f32` for 16-bit floats, or else `$type`.
macro_rules! widely {
    ($type:ty, $function:ident $arguments:tt) => {
        if is_half::<$type>() {
            $function::<$type, f32> $arguments?.converted::<$type>()
        } else {
            $function::<$type, $type> $arguments
        }
    };
}

/// # Safety
/// `R` takes the bits of a `T`, and `E` stores valid `W`s.
unsafe fn run<R: ReduceKernel<E>, E: Ending<R>, T: Element, W: Element>(
    view: &View<'_, T>,
    axis: usize,
    parameters: R::Parameters,
) -> Result<Array<W>> {
    let reducing = Reducing::<R, E>::new(view.context(), family::reduce()?, parameters);
    // SAFETY: the caller's contract.
    unsafe { reducing.create(&mut [&mut Value::of(view)], Some(axis)) }
}

fn sums<T: Element + Number, W: Element + Number>(grouped: &Grouped<'_, T>) -> Result<Array<W>> {
    let along = |view: &View<'_, W>, axis| view.sum_axis(axis);
    let first = |view: &View<'_, T>, axis| match is_half::<T>() {
        // SAFETY: the states of a sum of 16-bit floats are `f32`, and so is `W`.
        true => by_half!(T, U, unsafe { run::<Total<U>, Keep, T, W>(view, axis, ()) }),
        false => view.with_part(0, |same| along(&same, axis)),
    };
    grouped.reduce(first, along)
}

fn products<T: Element + Number, W: Element + Number>(
    grouped: &Grouped<'_, T>,
) -> Result<Array<W>> {
    fn along<T: Element, W: Element>(view: &View<'_, T>, axis: usize) -> Result<Array<W>> {
        // SAFETY: `W` is the wide type of `T`, which is its own.
        by_number!(T, U, unsafe { run::<Product<U>, Keep, T, W>(view, axis, ()) })
    }
    grouped.reduce(along, along)
}

fn means<T: Element + Float, W: Element + Float>(grouped: &Grouped<'_, T>) -> Result<Array<W>> {
    let mut sums = sums::<T, W>(grouped)?;
    sums.div_assign(grouped.count().cast::<W>())?;
    Ok(sums)
}

fn spreads<T: Element + Float>(
    grouped: &Grouped<'_, T>,
    correction: usize,
    takes_root: bool,
) -> Result<Array<T>> {
    let Grouped { view, kept } = grouped;
    let divisor = grouped.count().saturating_sub(correction) as f64;
    let spread = Spread { divisor, takes_root: takes_root.into() };
    view.with_shape(&[&view.shape()[..*kept], &[grouped.count()]].concat(), |lines| {
        // SAFETY: it takes and stores `T`s.
        by_float!(T, U, unsafe { run::<Variance<U>, Divided, T, T>(&lines, *kept, spread) })
    })
}

/// The `_axes` methods queue their work, and the others wait for it. Totals of `f16` and `bf16` are
/// kept in `f32`, and rounded once.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::range(&Context::open()?, 0.0_f32, 8.0, 1.0)?.into_shape([2, 2, 2])?;
/// assert_eq!(a.sum_axes([0, 2])?.to_vec()?, [10.0, 18.0]);
/// assert_eq!((a.mean()?, a.variance(1)?), (3.5, 6.0));
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Number, S: Storage<T>> Array<T, S> {
    /// The sums along any axes.
    pub fn sum_axes(&self, axes: impl Axes) -> Result<Array<T>> {
        widely!(T, sums(&self.grouped(axes)?))
    }

    /// The product of all elements. Integers wrap.
    #[doc(alias = "prod")]
    pub fn product(&self) -> Result<T> {
        self.product_axes(..)?.get([])
    }

    /// The products along any axes.
    pub fn product_axes(&self, axes: impl Axes) -> Result<Array<T>> {
        widely!(T, products(&self.grouped(axes)?))
    }
}

/// The mean of nothing is NaN. A variance divides by the count less `correction`, which is 0 for a
/// whole population and 1 for a sample. A large mean costs it no accuracy.
impl<T: Element + Float, S: Storage<T>> Array<T, S> {
    /// The mean of all elements.
    pub fn mean(&self) -> Result<T> {
        self.mean_axes(..)?.get([])
    }

    /// The means along any axes.
    #[doc(alias = "mean_axis")]
    pub fn mean_axes(&self, axes: impl Axes) -> Result<Array<T>> {
        let grouped = self.grouped(axes)?;
        if !grouped.is_one_axis() {
            return widely!(T, means(&grouped));
        }
        let (Grouped { view, kept }, count) = (&grouped, grouped.count() as f64);
        // SAFETY: it takes and stores `T`s.
        by_float!(T, U, unsafe { run::<Mean<U>, Divided, T, T>(view, *kept, count) })
    }

    /// The variance of all elements.
    #[doc(alias = "var")]
    pub fn variance(&self, correction: usize) -> Result<T> {
        self.variance_axes(.., correction)?.get([])
    }

    /// The variances along any axes.
    pub fn variance_axes(&self, axes: impl Axes, correction: usize) -> Result<Array<T>> {
        spreads(&self.grouped(axes)?, correction, false)
    }

    /// The standard deviation of all elements.
    pub fn std(&self, correction: usize) -> Result<T> {
        self.std_axes(.., correction)?.get([])
    }

    /// The standard deviations along any axes.
    pub fn std_axes(&self, axes: impl Axes, correction: usize) -> Result<Array<T>> {
        spreads(&self.grouped(axes)?, correction, true)
    }
}

impl<S: Storage<bool>> Array<bool, S> {
    /// Whether any element is true.
    pub fn any(&self) -> Result<bool> {
        self.any_axes(..)?.get([])
    }

    /// Whether every element is true.
    pub fn all(&self) -> Result<bool> {
        self.all_axes(..)?.get([])
    }

    /// How many elements are true.
    #[doc(alias = "count_nonzero")]
    pub fn count(&self) -> Result<usize> {
        Ok(self.count_axes(..)?.get([])? as usize)
    }

    /// [`any`](Self::any) along any axes.
    pub fn any_axes(&self, axes: impl Axes) -> Result<Array<bool>> {
        self.truths(axes, false)
    }

    /// [`all`](Self::all) along any axes.
    pub fn all_axes(&self, axes: impl Axes) -> Result<Array<bool>> {
        self.truths(axes, true)
    }

    /// [`count`](Self::count) along any axes.
    pub fn count_axes(&self, axes: impl Axes) -> Result<Array<u64>> {
        let grouped = self.grouped(axes)?;
        // SAFETY: these are its types.
        let first =
            |view: &View<'_, bool>, axis| unsafe { run::<Count, Keep, bool, u64>(view, axis, ()) };
        grouped.reduce(first, |view, axis| view.sum_axis(axis))
    }

    fn truths(&self, axes: impl Axes, needs_all: bool) -> Result<Array<bool>> {
        let axes = axes.list(self.ndim());
        let needed = if needs_all { self.grouped(&axes)?.count() } else { 1 };
        self.count_axes(axes)?.greater_equal(needed as u64)
    }
}
