//! Matrix multiply.

use crate::element::by_factor;
use crate::layout::Layout;
use crate::memory::whole_operand;
use crate::operand::sealed::AnyValue;
use crate::storage::Storage;
use crate::{Array, Context, Element, Error, Operands, Real, Result, View, bf16, f16, family};
use wavesmith::{Kernels, Module};
use wavesmith_algorithms::multiply::{MatmulKernel, Multiplication, Sum};
use wavesmith_array_multiply::Plain;
use wavesmith_device::tile::TileElement;

const OPERATION: &str = "multiply";

/// A type whose products are summed in a wider one: `f16` and `bf16` in `f32`, `i8` and `i16` in `i32`.
pub trait Widening: Element + Real + TileElement<Sum: Element> {}

impl Widening for i8 {}
impl Widening for i16 {}
impl Widening for f16 {}
impl Widening for bf16 {}

impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// The matrix product, as NumPy's `@`. The last two axes hold the matrices and the others are
    /// broadcast; an array with one axis is a row on the left and a column on the right.
    ///
    /// Transposed and sliced factors are read in place. Integers wrap, and `f16` and `bf16`
    /// accumulate in `f32`.
    ///
    /// ```
    /// # use wavesmith_array::{Array, Context};
    /// let a = Array::from_slice(&Context::open()?, [2, 3], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    /// assert_eq!(a.matmul(&a.t())?.to_vec()?, [14.0, 32.0, 32.0, 77.0]);
    /// assert_eq!(a.matmul(&a.row(0)?)?.shape(), [2]);
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    #[doc(alias("dot", "gemm", "gemv", "bmm", "matrix_multiply"))]
    pub fn matmul(&self, other: &Array<T, impl Storage<T>>) -> Result<Array<T>> {
        // SAFETY: the results are `T`s.
        unsafe { plain(self.view(), other.view(), Some(())) }
    }
}

impl<T: Widening, S: Storage<T>> Array<T, S> {
    /// [`matmul`](Self::matmul) whose sums are not rounded or wrapped to the type of the factors.
    ///
    /// ```
    /// # use wavesmith_array::{Array, Context};
    /// let a = Array::from_slice(&Context::open()?, [2], &[100_i8, -128])?;
    /// assert_eq!(a.matmul_wide(&a)?.to_vec()?, [26_384_i32]);
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    #[doc(alias("gemm_ex", "int_mm"))]
    pub fn matmul_wide(&self, other: &Array<T, impl Storage<T>>) -> Result<Array<T::Sum>> {
        // SAFETY: the results are the sums of `T`.
        unsafe { plain(self.view(), other.view(), None) }
    }
}

impl Context {
    /// [`Array::matmul`] with a function of your own applied to each sum. `extras` is a tuple of the
    /// function's further inputs, which are broadcast to the result, and `parameters` its last argument.
    /// Either is `()` if there is none.
    ///
    /// ```
    /// use wavesmith_array::{Array, Result, f16};
    ///
    /// // In the kernel crate:
    /// wavesmith_algorithms::matmul!(pub Layer: f16, fn(f32, f32) -> f32 = |sum, bias| (sum + bias).max(0.0));
    ///
    /// // In the program, where `kernels` comes from `include_kernels!`:
    /// fn layer(kernels: &'static wavesmith::Kernels, x: &Array<f16>, weights: &Array<f16>, bias: &Array<f32>) -> Result<Array<f32>> {
    ///     x.context().matmul(kernels, Layer, (x, &weights.t()), (bias,), ())
    /// }
    /// ```
    #[doc(alias("epilogue", "addmm", "scaled_mm"))]
    pub fn matmul<T: Element, M: MatmulKernel<Factor = T, Output: Element>>(
        &self,
        kernels: &'static Kernels,
        _product: M,
        (left, right): (&Array<T, impl Storage<T>>, &Array<T, impl Storage<T>>),
        extras: impl Operands<M::Extras>,
        parameters: M::Parameters,
    ) -> Result<Array<M::Output>> {
        let (module, factors) = (self.module(kernels)?, [left.view(), right.view()]);
        // SAFETY: the types are those of `M`.
        extras.with(|extras| unsafe {
            multiply::<M, _, _>(self, &module, factors, extras, Some(parameters))
        })
    }
}

/// # Safety
/// `Out` is `T` if there is `rounding`, and else what its kernel sums in.
unsafe fn plain<T: Element + Real, Out: Element>(
    left: View<'_, T>,
    right: View<'_, T>,
    rounding: Option<()>,
) -> Result<Array<Out>> {
    let context = left.context().clone();
    let module = context.module(family::multiply()?)?;
    by_factor!(T, U, {
        // SAFETY: the factors have the size of `U`; the rest is the caller's contract.
        unsafe { multiply::<Plain<U>, _, _>(&context, &module, [left, right], &mut [], rounding) }
    })
}

/// # Safety
/// The factors and extras are valid as those of `M`. `Out` is valid as its output, or with no
/// `parameters` as its sums.
unsafe fn multiply<M: MatmulKernel, T: Element, Out: Element>(
    context: &Context,
    module: &Module,
    [left, right]: [View<'_, T>; 2],
    extras: &mut [&mut dyn AnyValue],
    parameters: Option<M::Parameters>,
) -> Result<Array<Out>> {
    let mismatch = |rule| Error::mismatch(OPERATION, left.shape(), right.shape(), rule);
    let a = if left.ndim() == 1 { left.insert_axis(0)? } else { left.clone() };
    let b = if right.ndim() == 1 { right.insert_axis(1)? } else { right.clone() };
    let (&[ref a_batch @ .., rows, depth], &[ref b_batch @ .., b_depth, columns]) =
        (a.shape(), b.shape())
    else {
        return Err(mismatch("each factor needs at least one axis"));
    };
    if depth != b_depth {
        return Err(mismatch("the first must have as many columns as the second has rows"));
    }
    let batch = Layout::common(OPERATION, a_batch, b_batch).map_err(|error| match error {
        Error::ShapeMismatch { .. } => mismatch("before the last two, lengths must be equal or 1"),
        other => other,
    })?;
    let stacked = |sides: [usize; 2]| [batch.shape(), &sides].concat();
    // A vector's axis is in the plan and not in the result.
    let (planned, first) = (stacked([rows, columns]), batch.shape().len());
    let is_kept = |axis: &usize| {
        (*axis != first || left.ndim() > 1) && (*axis != first + 1 || right.ndim() > 1)
    };
    let (mut axes, dropped): (Vec<_>, Vec<_>) = (0..planned.len()).partition(is_kept);
    let shape = Vec::from_iter(axes.iter().map(|&axis| planned[axis]));
    axes.extend(dropped);
    let mut back = Vec::from_iter(0..axes.len());
    back.sort_by_key(|&place| axes[place]);

    let len = Layout::standard(&shape)?.len();
    extras.iter_mut().try_for_each(|extra| extra.store(context))?;
    let extras = extras.iter().map(|extra| extra.operand(OPERATION, &shape));
    let mut extras = extras.collect::<Result<Vec<_>>>()?;
    extras.iter_mut().for_each(|extra| extra.permute(&back));
    let mut out = Array::unwritten(context, &shape)?;
    if len == 0 {
        return Ok(out);
    }

    let copy = |factor: &View<'_, T>| {
        let uses = len.saturating_mul(depth) / factor.len().max(1);
        let operand = factor.operand(OPERATION, factor.shape())?;
        Multiplication::<M>::wants_copy(module, &operand, factor.shape(), uses)
            .then(|| aligned(factor))
            .transpose()
    };
    let copies = [copy(&a)?, copy(&b)?];
    let [a, b] = [(0, a.view()), (1, b.view())]
        .map(|(index, factor)| copies[index].as_ref().map_or(factor, Array::view));
    let mut inputs = vec![
        a.operand(OPERATION, &stacked([rows, depth]))?,
        b.operand(OPERATION, &stacked([depth, columns]))?,
    ];
    inputs.extend(extras);
    let compute_units = context.device().properties().compute_units as usize;
    let plan = Multiplication::<M>::new(module, compute_units, (&planned, depth), &inputs);
    let mut partials = context.scratch::<Sum<M>>(plan.partials())?;
    // SAFETY: the operands have the planned shapes, and the two buffers are new.
    unsafe { plan.launch(module, whole_operand(&mut partials), out.operand_mut(), parameters)? };
    Ok(out)
}

/// A copy of some matrices whose rows, or whose columns if those were contiguous, each start at a
/// multiple of 16 bytes.
fn aligned<T: Element>(matrices: &View<'_, T>) -> Result<Array<T>> {
    let (last, mut shape) = (matrices.ndim() - 1, matrices.shape().to_vec());
    let mut axes = Vec::from_iter(0..=last);
    if matrices.strides()[last - 1] == 1 {
        axes.swap(last - 1, last);
        shape.swap(last - 1, last);
    }
    let len = shape[last];
    shape[last] = len.next_multiple_of(16 / size_of::<T>());
    let mut copy = Array::unwritten(matrices.context(), &shape)?;
    copy.layout = copy.layout.slice(last, ..len)?.permute(&axes)?;
    copy.assign(matrices)?;
    Ok(copy)
}
