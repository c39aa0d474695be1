//! Other shapes for the same elements. None of this touches the device.

use crate::layout::Layout;
use crate::storage::{Exclusive, Shared, Storage, Writable};
use crate::{Array, Refused, Result, Storable, View, ViewMut};
use std::ops::RangeBounds;

/// Views for reading. They cost no copy, and can be chained.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2, 3], &[1, 2, 3, 4, 5, 6])?;
/// let corner = a.slice(1, 1..)?.reverse(0)?.t();
/// assert_eq!(corner.to_vec()?, [5, 2, 6, 3]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Storable, S: Storage<T>> Array<T, S> {
    pub(crate) fn lend(&self, layout: Layout) -> Array<T, S::Lent<'_>> {
        Array::from_parts(self.context(), self.storage.lend(), layout)
    }

    /// The whole array.
    pub fn view(&self) -> View<'_, T> {
        Array::from_parts(self.context(), Shared(self.storage.memory()), self.layout)
    }

    /// The transpose: the axes in reverse order.
    #[doc(alias = "transpose")]
    pub fn t(&self) -> Array<T, S::Lent<'_>> {
        self.lend(self.layout.reverse_axes())
    }

    /// The axes in another order: axis `i` of the view is `axes[i]` of this array.
    #[doc(alias = "permuted_axes")]
    pub fn permute(&self, axes: impl AsRef<[usize]>) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.permute(axes.as_ref())?))
    }

    /// The array with one axis moved, so that it gets the number `to`.
    #[doc(alias("moveaxis", "matrix_transpose"))]
    pub fn move_axis(&self, axis: usize, to: usize) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.move_axis(axis, to)?))
    }

    /// The elements whose last two indices are equal, along one last axis.
    pub fn diagonal(&self) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.diagonal()?))
    }

    /// The same elements in row-major order, in another shape. It is an error if that would take
    /// a copy, as flattening a transpose does.
    pub fn reshape(&self, shape: impl AsRef<[usize]>) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.reshape(shape.as_ref())?))
    }

    /// A range of one axis.
    pub fn slice(
        &self,
        axis: usize,
        range: impl RangeBounds<usize>,
    ) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.slice(axis, range)?))
    }

    /// Every `step`th element along an axis. A negative step starts from the last.
    pub fn step(&self, axis: usize, step: isize) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.step(axis, step)?))
    }

    /// One axis from its last element to its first.
    #[doc(alias("flip", "invert_axis"))]
    pub fn reverse(&self, axis: usize) -> Result<Array<T, S::Lent<'_>>> {
        self.step(axis, -1)
    }

    /// The elements at one index of an axis, without that axis.
    pub fn index_axis(&self, axis: usize, index: usize) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.index_axis(axis, index)?))
    }

    /// One index of axis 0.
    pub fn row(&self, index: usize) -> Result<Array<T, S::Lent<'_>>> {
        self.index_axis(0, index)
    }

    /// One index of axis 1.
    pub fn column(&self, index: usize) -> Result<Array<T, S::Lent<'_>>> {
        self.index_axis(1, index)
    }

    /// The array with a new axis of length 1, which gets the number `axis`.
    #[doc(alias("expand_dims", "unsqueeze"))]
    pub fn insert_axis(&self, axis: usize) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.insert_axis(axis)?))
    }

    /// The array repeated along new leading axes and along those of length 1, to fill `shape`.
    #[doc(alias = "broadcast_to")]
    pub fn broadcast(&self, shape: impl AsRef<[usize]>) -> Result<Array<T, S::Lent<'_>>> {
        Ok(self.lend(self.layout.broadcast("broadcast between", shape.as_ref())?))
    }
}

impl<T: Storable, S: Writable<T>> Array<T, S> {
    /// The whole array, for writing. Narrow it with the `into_` methods of [`ViewMut`].
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        let (context, layout) = (self.context().clone(), self.layout);
        Array::from_parts(&context, Exclusive(self.storage.memory_mut()), layout)
    }

    /// [`slice`](Self::slice), for writing.
    pub fn slice_mut(
        &mut self,
        axis: usize,
        range: impl RangeBounds<usize>,
    ) -> Result<ViewMut<'_, T>> {
        self.view_mut().into_slice(axis, range)
    }

    /// [`row`](Self::row), for writing.
    pub fn row_mut(&mut self, index: usize) -> Result<ViewMut<'_, T>> {
        self.view_mut().into_index_axis(0, index)
    }

    /// [`column`](Self::column), for writing.
    pub fn column_mut(&mut self, index: usize) -> Result<ViewMut<'_, T>> {
        self.view_mut().into_index_axis(1, index)
    }
}

impl<T: Storable, S: Storage<T>> Array<T, S> {
    fn relaid(mut self, change: impl FnOnce(Layout) -> Result<Layout>) -> Result<Self> {
        self.layout = change(self.layout)?;
        Ok(self)
    }

    /// [`reshape`](Self::reshape), keeping the storage: an owned array stays owned.
    pub fn into_shape(self, shape: impl AsRef<[usize]>) -> Result<Self> {
        Ok(self.try_into_shape(shape)?)
    }

    /// [`into_shape`](Self::into_shape), which gives the array back if it fails.
    pub fn try_into_shape(mut self, shape: impl AsRef<[usize]>) -> Result<Self, Refused<Self>> {
        match self.layout.reshape(shape.as_ref()) {
            Ok(layout) => self.layout = layout,
            Err(error) => return Err(Refused::new(error, self)),
        }
        Ok(self)
    }
}

impl<T: Storable> ViewMut<'_, T> {
    /// [`permute`](Self::permute), for writing.
    pub fn into_permute(self, axes: impl AsRef<[usize]>) -> Result<Self> {
        self.relaid(|layout| layout.permute(axes.as_ref()))
    }

    /// [`diagonal`](Self::diagonal), for writing.
    pub fn into_diagonal(self) -> Result<Self> {
        self.relaid(Layout::diagonal)
    }

    /// [`slice`](Self::slice), for writing.
    pub fn into_slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        self.relaid(|layout| layout.slice(axis, range))
    }

    /// [`step`](Self::step), for writing.
    pub fn into_step(self, axis: usize, step: isize) -> Result<Self> {
        self.relaid(|layout| layout.step(axis, step))
    }

    /// [`index_axis`](Self::index_axis), for writing.
    pub fn into_index_axis(self, axis: usize, index: usize) -> Result<Self> {
        self.relaid(|layout| layout.index_axis(axis, index))
    }
}
