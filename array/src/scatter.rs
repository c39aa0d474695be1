//! Writing and adding to the elements that indices name.

use crate::bounds;
use crate::element::{by_atomic, is_half};
use crate::gather::Selection;
use crate::storage::{Storage, Writable};
use crate::{
    Array, Element, Error, Integer, Number, Operand, Result, Storable, View, ViewMut, family,
};
use wavesmith_algorithms::indexed::{Stepped, Transfer};
use wavesmith_array_index::{Added, CLAIM};

const OPERATION: &str = "scatter between";

/// Scatters values, which have the selection's shape.
type Scatter<T, I> = fn(ViewMut<'_, T>, &Selection<'_, I>, View<'_, T>) -> Result<()>;

/// The reverse of [`take`](Self::take) and [`take_along_axis`](Self::take_along_axis). `values` is
/// broadcast to the shape that those would give. These wait to check the indices, and write nothing if
/// one is out of bounds.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let gpu = Context::open()?;
/// let (mut a, at) = (Array::zeros(&gpu, [4])?, Array::from_slice(&gpu, [3], &[2_u8, 0, 2])?);
/// a.put(0, &at, &Array::from_slice(&gpu, [3], &[10, 20, 30])?)?;
/// a.add_at(0, &at, 1)?;
/// assert_eq!(a.to_vec()?, [21, 0, 32, 0]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Storable, S: Writable<T>> Array<T, S> {
    /// Overwrites the slices at some indices of an axis. Of equal indices, the last counts.
    #[doc(alias("scatter", "index_copy"))]
    pub fn put<I: Integer>(
        &mut self,
        axis: usize,
        indices: &Array<I, impl Storage<I>>,
        values: impl Operand<T>,
    ) -> Result<()> {
        self.scatter_slices(axis, indices.view(), values, overwrite)
    }

    /// Overwrites one element for each index. Of equal indices along the axis, the last counts.
    #[doc(alias = "scatter")]
    pub fn put_along_axis<I: Integer>(
        &mut self,
        axis: usize,
        indices: &Array<I, impl Storage<I>>,
        values: impl Operand<T>,
    ) -> Result<()> {
        self.scatter_elements(axis, indices.view(), values, overwrite)
    }

    fn scatter_slices<I: Integer>(
        &mut self,
        axis: usize,
        indices: View<'_, I>,
        values: impl Operand<T>,
        scatter: Scatter<T, I>,
    ) -> Result<()> {
        let (mut values, shape) = (values.value(), self.layout.shape_with(axis, indices.shape())?);
        let values = values.stored(self.context())?;
        let values = values.lend(values.layout.broadcast(OPERATION, &shape)?);
        indices.with_contiguous(|indices| {
            let selection = Selection::of_slices(&self.layout, axis, indices)?;
            values.with_shape(&selection.shape, |values| self.scatter(&selection, values, scatter))
        })
    }

    fn scatter_elements<I: Integer>(
        &mut self,
        axis: usize,
        indices: View<'_, I>,
        values: impl Operand<T>,
        scatter: Scatter<T, I>,
    ) -> Result<()> {
        let selection = Selection::of_elements(&self.layout, axis, indices)?;
        if self.layout.shape_with(axis, &[selection.shape[axis]])? != selection.shape {
            let rule = "an array that is written cannot be broadcast";
            return Err(Error::mismatch(OPERATION, self.shape(), selection.indices.shape(), rule));
        }
        let mut values = values.value();
        let values = values.stored(self.context())?;
        let layout = values.layout.broadcast(OPERATION, &selection.shape)?;
        self.scatter(&selection, values.lend(layout), scatter)
    }

    fn scatter<I: Integer>(
        &mut self,
        selection: &Selection<'_, I>,
        values: View<'_, T>,
        scatter: Scatter<T, I>,
    ) -> Result<()> {
        bounds::check(&selection.indices, (&self.layout, selection.axis), || Ok(()))?;
        if values.is_empty() { Ok(()) } else { scatter(self.view_mut(), selection, values) }
    }
}

/// Equal indices all count. Atomics add them in any order, so the last bits of floats may differ from
/// one run to the next.
impl<T: Element + Number, S: Writable<T>> Array<T, S> {
    /// [`put`](Self::put), adding to what is there.
    #[doc(alias("scatter_add", "index_add"))]
    pub fn add_at<I: Integer>(
        &mut self,
        axis: usize,
        indices: &Array<I, impl Storage<I>>,
        values: impl Operand<T>,
    ) -> Result<()> {
        self.scatter_slices(axis, indices.view(), values, add)
    }

    /// [`put_along_axis`](Self::put_along_axis), adding to what is there.
    #[doc(alias = "scatter_add")]
    pub fn add_along_axis<I: Integer>(
        &mut self,
        axis: usize,
        indices: &Array<I, impl Storage<I>>,
        values: impl Operand<T>,
    ) -> Result<()> {
        self.scatter_elements(axis, indices.view(), values, add)
    }
}

/// Plans a scatter that is not empty. `claims` has the array's length along the axis, and the indices' along the others.
fn plan<'a, T: Storable, I: Integer>(
    (to, claims): (&'a mut ViewMut<'_, T>, Option<&'a mut ViewMut<'_, u64>>),
    selection: &'a Selection<'_, I>,
    values: &'a View<'_, T>,
) -> Result<Transfer<'a>> {
    let (len, shape) = (to.shape()[selection.axis], &selection.shape);
    let claims = claims.map(|claims| claims.stepped(selection)).transpose()?;
    let (from, indices) = (values.operand(OPERATION, shape)?, selection.indices(len, claims)?);
    Ok(Transfer::new(shape, (from, 0), to.stepped(selection)?, Some(indices)))
}

fn overwrite<T: Storable, I: Integer>(
    mut to: ViewMut<'_, T>,
    selection: &Selection<'_, I>,
    values: View<'_, T>,
) -> Result<()> {
    let (context, axis) = (to.context().clone(), selection.axis);
    let shape = selection.indices.layout.shape_with(axis, &[to.shape()[axis]])?;
    let mut claims = Array::zeros(&context, shape)?;
    let mut claims = claims.view_mut();
    let plan = plan((&mut to, Some(&mut claims)), selection, &values)?;
    // SAFETY: both hold `T`s, the kernels keep indices within the axis, and one position claims each place.
    unsafe {
        plan.launch(&context.module(family::index()?)?, CLAIM, None)?;
        context.transfer(&plan)
    }
}

fn add<T: Element + Number, I: Integer>(
    mut to: ViewMut<'_, T>,
    selection: &Selection<'_, I>,
    values: View<'_, T>,
) -> Result<()> {
    match size_of::<T>() {
        _ if is_half::<T>() => add_widely::<T, f32, I>(to, selection, values),
        ..4 => add_widely::<T, u32, I>(to, selection, values),
        _ => {
            let module = to.context().module(family::index()?)?;
            let (kernel, word) = by_atomic!(T, U, (U::KERNEL, size_of::<U>()));
            // SAFETY: both are made of the kernel's words, and it keeps indices within the axis.
            Ok(unsafe {
                plan((&mut to, None), selection, &values)?.launch(&module, kernel, Some(word))
            }?)
        }
    }
}

/// Not every GPU has atomics of fewer than 32 bits.
fn add_widely<T: Element, W: Element + Number, I: Integer>(
    mut to: ViewMut<'_, T>,
    selection: &Selection<'_, I>,
    values: View<'_, T>,
) -> Result<()> {
    let mut wide = to.converted::<W>()?;
    add(wide.view_mut(), selection, values.converted::<W>()?.view())?;
    to.assign(&wide.converted()?)
}

impl<T: Storable> ViewMut<'_, T> {
    /// It as what a scatter writes. This leaves it with a layout that repeats elements.
    fn stepped<I: Integer>(&mut self, selection: &Selection<'_, I>) -> Result<Stepped<'_>> {
        let stride;
        (self.layout, stride) = selection.start(self.layout)?;
        Ok((self.operand_mut(), stride))
    }
}
