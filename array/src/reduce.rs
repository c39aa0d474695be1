//! Sums, extremes and users' reductions, whole or along an axis.

use crate::element::{by_number, by_real};
use crate::layout::Layout;
use crate::memory::whole_operand;
use crate::operand::common_layout;
use crate::operand::sealed::{AnyValue, Value};
use crate::storage::Storage;
use crate::{
    Array, Axes, Context, Element, Error, MAX_DIMENSIONS, Number, Operands, Real, Result, View,
    family,
};
use std::cmp::Reverse;
use wavesmith::Kernels;
use wavesmith_algorithms::launch::Operand;
use wavesmith_algorithms::reduce::{Ending, Keep, ReduceKernel, Reduction};
use wavesmith_array_reduce::{Extreme, Goal, Narrow, Report, Total};

const OPERATION: &str = "reduce over";

/// One run of the kernels of `R`, but for their operands.
pub(crate) struct Reducing<'a, R: ReduceKernel<E>, E> {
    context: &'a Context,
    kernels: &'static Kernels,
    parameters: R::Parameters,
    /// Whether `R` uses the index. Without it, more axes can be merged.
    is_indexed: bool,
    ending: std::marker::PhantomData<E>,
}

impl<'a, R: ReduceKernel<E>, E: Ending<R>> Reducing<'a, R, E> {
    pub(crate) fn new(
        context: &'a Context,
        kernels: &'static Kernels,
        parameters: R::Parameters,
    ) -> Self {
        Self { context, kernels, parameters, is_indexed: false, ending: Default::default() }
    }

    /// # Safety
    /// There is an input for each of `R::Inputs`, valid as that type in the shape of `layout`.
    /// `output` has room for what `E` stores, which is not nothing.
    unsafe fn launch(
        &self,
        layout: Layout,
        axis: Option<usize>,
        inputs: &[Operand<'_>],
        output: Operand<'_>,
    ) -> Result<()> {
        let mut index_strides = [0; MAX_DIMENSIONS];
        match axis {
            _ if !self.is_indexed => {}
            Some(axis) => index_strides[axis] = 1,
            None => index_strides[..layout.shape().len()].copy_from_slice(layout.strides()),
        }
        let module = self.context.module(self.kernels)?;
        let reduction =
            Reduction::<R, E>::for_module(&module, layout.shape(), axis, inputs, &index_strides);
        let mut partials = self.context.scratch::<R::State>(reduction.partials())?;
        // SAFETY: the caller's contract, and the partial results have a buffer of their own.
        Ok(unsafe {
            reduction.launch(&module, whole_operand(&mut partials), output, self.parameters)
        }?)
    }

    /// The results as an array.
    ///
    /// # Safety
    /// There is a value for each of `R::Inputs`, valid as that type, and `E` stores valid `T`s.
    pub(crate) unsafe fn create<T: Element>(
        &self,
        values: &mut [&mut dyn AnyValue],
        axis: Option<usize>,
    ) -> Result<Array<T>> {
        let (layout, mut inputs) = operands(self.context, values)?;
        let Some(axis) = axis else {
            let mut result = Array::unwritten(self.context, &[])?;
            // SAFETY: the caller's contract.
            unsafe { self.launch(layout, None, &inputs, result.operand_mut())? };
            return Ok(result);
        };
        layout.len_of(axis)?;
        // Results are made in the order in which the inputs lie in memory.
        let mut order = Vec::from_iter((0..layout.shape().len()).filter(|&kept| kept != axis));
        let reach =
            |axis: usize| inputs.iter().map(move |input| input.strides()[axis].unsigned_abs());
        order.sort_by_key(|&kept| Reverse(reach(kept).sum::<usize>()));
        let (kept, sorted) = (order.len(), [&order[..], &[axis]].concat());
        inputs.iter_mut().for_each(|input| input.permute(&sorted));
        let layout = layout.permute(&sorted)?;

        let mut results = Array::unwritten(self.context, &layout.shape()[..kept])?;
        if !results.is_empty() {
            // SAFETY: the caller's contract.
            unsafe { self.launch(layout, Some(kept), &inputs, results.operand_mut())? };
        }
        let mut back = Vec::from_iter(0..kept);
        back.sort_by_key(|&place| order[place]);
        let unsorted = results.layout.permute(&back)?;
        if unsorted.is_contiguous() {
            return results.into_shape(unsorted.shape());
        }
        results.permute(back)?.to_owned()
    }
}

/// The values in memory, broadcast to one shape.
fn operands<'a>(
    context: &Context,
    values: &'a mut [&mut dyn AnyValue],
) -> Result<(Layout, Vec<Operand<'a>>)> {
    let layout = common_layout(OPERATION, values)?;
    values.iter_mut().try_for_each(|value| value.store(context))?;
    let inputs = values.iter().map(|value| value.operand(OPERATION, layout.shape()));
    Ok((layout, inputs.collect::<Result<_>>()?))
}

impl Context {
    /// Runs a reduction or a map-reduce of your own over one to four inputs, which are broadcast
    /// to one shape, and waits for the result. `parameters` is `()` if the function takes none.
    ///
    /// ```
    /// use wavesmith_array::{Array, Result};
    /// use wavesmith_device::op;
    ///
    /// // In the kernel crate:
    /// wavesmith_algorithms::map_reduce! {
    ///     pub Dot: fn(f32, f32) -> f32 = |a, b| a * b, identity = 0.0, combine = op::Sum
    /// }
    ///
    /// // In the program, where `kernels` comes from `include_kernels!`:
    /// fn norm(kernels: &'static wavesmith::Kernels, x: &Array<f32>) -> Result<f32> {
    ///     Ok(x.context().reduce(kernels, Dot, (x, x), ())?.sqrt())
    /// }
    /// ```
    #[doc(alias("map_reduce", "fold"))]
    pub fn reduce<R: ReduceKernel>(
        &self,
        kernels: &'static Kernels,
        _reduction: R,
        inputs: impl Operands<R::Inputs>,
        parameters: R::Parameters,
    ) -> Result<R::State> {
        let reducing = Reducing::<R, Keep>::new(self, kernels, parameters);
        let (mut result, mut state) = (self.scratch(1)?, [R::identity()]);
        inputs.with(|values| {
            let (layout, inputs) = operands(self, values)?;
            // SAFETY: the types are those of `R`.
            unsafe { reducing.launch(layout, None, &inputs, whole_operand(&mut result)) }
        })?;
        result.copy_to_host(&mut state)?;
        Ok(state[0])
    }

    /// Queues [`Self::reduce`] along one axis, or along all of them if `axis` is `None`.
    pub fn reduce_axis<R: ReduceKernel<State: Element>>(
        &self,
        kernels: &'static Kernels,
        _reduction: R,
        inputs: impl Operands<R::Inputs>,
        axis: impl Into<Option<usize>>,
        parameters: R::Parameters,
    ) -> Result<Array<R::State>> {
        let reducing = Reducing::<R, Keep>::new(self, kernels, parameters);
        // SAFETY: the types are those of `R`.
        inputs.with(|values| unsafe { reducing.create(values, axis.into()) })
    }
}

/// Integers wrap, `f16` and `bf16` accumulate in `f32`, and floats give the same bits on every run.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2, 3], &[1, 7, 3, 4, 5, 6])?;
/// assert_eq!((a.sum()?, a.max()?, a.argmax()?), (26, 7, 1));
/// assert_eq!(a.sum_axis(0)?.to_vec()?, [5, 12, 9]);
/// assert_eq!(a.argmax_axis(1)?.to_vec()?, [1, 2]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Number, S: Storage<T>> Array<T, S> {
    /// The sum of all elements. It waits for the result.
    pub fn sum(&self) -> Result<T> {
        self.sum_axis(None)?.get([])
    }

    /// Queues the sums along an axis, which the result lacks. With `None`, it is the sum of all
    /// elements, as an array with no axes.
    pub fn sum_axis(&self, axis: impl Into<Option<usize>>) -> Result<Array<T>> {
        by_number!(T, U, {
            let reducing = Reducing::<Total<U>, Narrow>::new(self.context(), family::reduce()?, ());
            // SAFETY: it takes and stores numbers of the size of `T`.
            unsafe { reducing.create(&mut [&mut Value::of(self)], axis.into()) }
        })
    }
}

/// A NaN is both the least and the greatest element, and of equal elements the first counts. It is
/// [`Error::Empty`] if there are none to choose from.
///
/// The `_axis` methods queue their work, and take an axis as [`sum_axis`](Self::sum_axis) does.
/// The others wait for the result.
impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// The least element.
    pub fn min(&self) -> Result<T> {
        self.min_axis(None)?.get([])
    }

    /// The greatest element.
    pub fn max(&self) -> Result<T> {
        self.max_axis(None)?.get([])
    }

    /// The place of the least element, in row-major order.
    pub fn argmin(&self) -> Result<usize> {
        Ok(self.argmin_axis(None)?.get([])? as usize)
    }

    /// The place of the greatest element, in row-major order.
    pub fn argmax(&self) -> Result<usize> {
        Ok(self.argmax_axis(None)?.get([])? as usize)
    }

    /// The least elements along an axis.
    pub fn min_axis(&self, axis: impl Into<Option<usize>>) -> Result<Array<T>> {
        // SAFETY: it stores elements.
        unsafe { self.extreme(axis.into(), Side::Least, false) }
    }

    /// The greatest elements along an axis.
    pub fn max_axis(&self, axis: impl Into<Option<usize>>) -> Result<Array<T>> {
        // SAFETY: it stores elements.
        unsafe { self.extreme(axis.into(), Side::Greatest, false) }
    }

    /// The least elements along any axes.
    pub fn min_axes(&self, axes: impl Axes) -> Result<Array<T>> {
        self.extremes(axes, Side::Least)
    }

    /// The greatest elements along any axes.
    pub fn max_axes(&self, axes: impl Axes) -> Result<Array<T>> {
        self.extremes(axes, Side::Greatest)
    }

    fn extremes(&self, axes: impl Axes, side: Side) -> Result<Array<T>> {
        let grouped = self.grouped(axes)?;
        if grouped.count() == 0 {
            return Err(side.of_nothing(self.shape()));
        }
        // SAFETY: it stores elements.
        let along = |view: &View<'_, T>, axis| unsafe { view.extreme(Some(axis), side, false) };
        grouped.reduce(along, along)
    }

    /// The indices of the least elements along an axis.
    pub fn argmin_axis(&self, axis: impl Into<Option<usize>>) -> Result<Array<u64>> {
        // SAFETY: it stores indices.
        unsafe { self.extreme(axis.into(), Side::Least, true) }
    }

    /// The indices of the greatest elements along an axis.
    pub fn argmax_axis(&self, axis: impl Into<Option<usize>>) -> Result<Array<u64>> {
        // SAFETY: it stores indices.
        unsafe { self.extreme(axis.into(), Side::Greatest, true) }
    }

    /// # Safety
    /// `Out` is `u64` if it `wants_index`, and otherwise `T`.
    unsafe fn extreme<Out: Element>(
        &self,
        axis: Option<usize>,
        side: Side,
        wants_index: bool,
    ) -> Result<Array<Out>> {
        if axis.map_or(Ok(self.len()), |axis| self.layout.len_of(axis))? == 0 {
            return Err(side.of_nothing(self.shape()));
        }
        let goal = Goal {
            is_greatest: (side == Side::Greatest).into(),
            is_signed: T::KIND.is_signed_integer().into(),
            wants_index: wants_index.into(),
        };
        by_real!(T, U, {
            let mut reducing =
                Reducing::<Extreme<U>, Report>::new(self.context(), family::reduce()?, goal);
            // Two zeros of different signs tie, so a float's value depends on the index too.
            reducing.is_indexed = wants_index || !T::KIND.is_integer();
            // SAFETY: it takes numbers of the size of `T`; the rest is the caller's contract.
            unsafe { reducing.create(&mut [&mut Value::of(self)], axis) }
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Least,
    Greatest,
}

impl Side {
    fn of_nothing(self, shape: &[usize]) -> Error {
        let operation = if self == Self::Greatest { "maximum" } else { "minimum" };
        Error::Empty { operation, shape: shape.into() }
    }
}
