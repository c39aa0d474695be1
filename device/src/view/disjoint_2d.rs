use super::shaped::RawShaped;
use super::stride_2d::Stride2d;
use crate::Element;
use core::marker::PhantomData;

/// A mutable matrix that gives each work-item its own elements. The host passes a
/// [`Shaped`](super::Shaped), whose rows may be strided.
///
/// Iterating yields `((row, column), &mut element)`. The grid's x takes columns and its y rows, so
/// launch with `Grid::covering((columns, rows))`. Any other grid visits every element once, too.
///
/// ```
/// # use wavesmith_device::{prelude::*, view::Disjoint2d};
/// #[kernel(workgroup = (16, 16))]
/// pub fn outer_product(a: &[f32], b: &[f32], out: Disjoint2d<f32>) {
///     for ((row, column), out) in out {
///         *out = a[row] * b[column];
///     }
/// }
/// ```
pub struct Disjoint2d<'a, T> {
    raw: RawShaped<T>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Disjoint2d<'_, T> {
    /// The rows and columns of the whole matrix.
    #[inline]
    pub fn shape(&self) -> (usize, usize) {
        (self.raw.rows, self.raw.columns)
    }

    /// The calling work-item's elements, with their rows and columns.
    #[inline]
    pub fn iter_mut(&mut self) -> Disjoint2dIter<'_, T> {
        Disjoint2d { raw: self.raw, borrow: PhantomData }.into_iter()
    }
}

impl<'a, T> IntoIterator for Disjoint2d<'a, T> {
    type Item = ((usize, usize), &'a mut T);
    type IntoIter = Disjoint2dIter<'a, T>;

    #[inline]
    fn into_iter(self) -> Disjoint2dIter<'a, T> {
        Disjoint2dIter { places: Stride2d::by_work_item(self.shape()), view: self }
    }
}

/// One work-item's elements of a [`Disjoint2d`].
pub struct Disjoint2dIter<'a, T> {
    view: Disjoint2d<'a, T>,
    places: Stride2d,
}

impl<'a, T> Iterator for Disjoint2dIter<'a, T> {
    type Item = ((usize, usize), &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (row, column) = self.places.next()?;
        // SAFETY: the place is within the shape, and is yielded once, to one work-item.
        Some(((row, column), unsafe { &mut *self.view.raw.element(row, column) }))
    }
}

view_parameter!([T: Element] Disjoint2d<T>, shaped);
