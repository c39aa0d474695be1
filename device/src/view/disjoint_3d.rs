use super::raw_box::{RawBox, widened};
use super::stride_3d::Stride3d;
use crate::Element;
use core::marker::PhantomData;

/// A mutable 3-D array that gives each work-item its own elements. The host passes a
/// [`Shaped3d`](super::Shaped3d), whose planes and rows may be strided.
///
/// Iterating yields `((plane, row, column), &mut element)`. The grid's x takes columns, its y rows
/// and its z planes, so launch with `Grid::covering((columns, rows, planes))`. Any other grid
/// visits every element once, too.
///
/// ```
/// # use wavesmith_device::{prelude::*, view::Disjoint3d};
/// #[kernel(workgroup = (32, 4, 2))]
/// pub fn steps_from_the_corner(out: Disjoint3d<u32>) {
///     for ((plane, row, column), out) in out {
///         *out = (plane + row + column) as u32;
///     }
/// }
/// ```
pub struct Disjoint3d<'a, T> {
    raw: RawBox<T>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Disjoint3d<'_, T> {
    /// The planes, rows and columns of the whole array.
    #[inline]
    pub fn shape(&self) -> (usize, usize, usize) {
        widened(self.raw.sides)
    }

    /// The calling work-item's elements, with their planes, rows and columns.
    #[inline]
    pub fn iter_mut(&mut self) -> Disjoint3dIter<'_, T> {
        Disjoint3d { raw: self.raw, borrow: PhantomData }.into_iter()
    }
}

impl<'a, T> IntoIterator for Disjoint3d<'a, T> {
    type Item = ((usize, usize, usize), &'a mut T);
    type IntoIter = Disjoint3dIter<'a, T>;

    #[inline]
    fn into_iter(self) -> Disjoint3dIter<'a, T> {
        Disjoint3dIter { places: Stride3d::by_work_item(self.raw.sides), view: self }
    }
}

/// One work-item's elements of a [`Disjoint3d`].
pub struct Disjoint3dIter<'a, T> {
    view: Disjoint3d<'a, T>,
    places: Stride3d,
}

impl<'a, T> Iterator for Disjoint3dIter<'a, T> {
    type Item = ((usize, usize, usize), &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let place = self.places.next()?;
        // SAFETY: the place is within the shape, and is yielded once, to one work-item.
        Some((widened(place), unsafe { &mut *self.view.raw.element(place) }))
    }
}

view_parameter!([T: Element] Disjoint3d<T>, boxed);
