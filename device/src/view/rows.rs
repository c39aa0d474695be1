use super::DisjointIter;
use super::shaped::RawShaped;
use crate::grid::{self, Stride};
use crate::{Element, WAVE_SIZE, wave, work_item, workgroup};
use core::marker::PhantomData;

mod private {
    use super::Stride;

    pub trait Sealed {
        /// The calling work-item's owner's share of the rows.
        fn rows(count: usize) -> Stride;
        /// The calling work-item's share of one of those rows.
        fn columns(count: usize) -> Stride;
    }
}

/// Who gets each row of a [`Rows`].
pub trait RowOwner: private::Sealed {}

/// Each row goes to one work-item. Its accesses are not coalesced, so keep such rows short.
pub enum PerWorkItem {}

/// Each row goes to one wave, whose lanes take its columns in turn.
pub enum PerWave {}

/// Each row goes to one workgroup, whose work-items take its columns in turn.
pub enum PerWorkgroup {}

impl<Owner: private::Sealed> RowOwner for Owner {}

impl private::Sealed for PerWorkItem {
    #[inline]
    fn rows(count: usize) -> Stride {
        grid::stride(count)
    }

    #[inline]
    fn columns(count: usize) -> Stride {
        Stride::new(0, 1, count)
    }
}

impl private::Sealed for PerWave {
    #[inline]
    fn rows(count: usize) -> Stride {
        let (waves, workgroups) = (workgroup::waves(), grid::workgroups().volume());
        Stride::new(workgroup::rank() * waves + wave::id(), workgroups * waves, count)
    }

    #[inline]
    fn columns(count: usize) -> Stride {
        Stride::new(work_item::rank() % WAVE_SIZE, wave::len(), count)
    }
}

impl private::Sealed for PerWorkgroup {
    #[inline]
    fn rows(count: usize) -> Stride {
        grid::stride_by_workgroup(count)
    }

    #[inline]
    fn columns(count: usize) -> Stride {
        workgroup::stride(count)
    }
}

/// A mutable matrix that is dealt out by rows. The host passes a [`Shaped`](super::Shaped).
///
/// Iterating yields `(index, row)`. All the work-items of one owner get the same rows, so the loop
/// may contain that owner's collectives.
///
/// ```
/// # use wavesmith_device::{prelude::*, view::{PerWorkgroup, Rows}};
/// // The host launches it with `Grid::workgroups(rows)`.
/// #[kernel(workgroup = 256)]
/// pub fn normalise(matrix: Rows<f32, PerWorkgroup>) {
///     for (_, mut row) in matrix {
///         let sum = workgroup::sum(row.iter_mut().map(|(_, x)| *x).sum::<f32>());
///         for (_, x) in row {
///             *x /= sum;
///         }
///     }
/// }
/// ```
pub struct Rows<'a, T, Owner> {
    raw: RawShaped<T>,
    borrow: PhantomData<(&'a mut [T], Owner)>,
}

impl<T, Owner: RowOwner> Rows<'_, T, Owner> {
    /// The rows and columns of the whole matrix.
    #[inline]
    pub fn shape(&self) -> (usize, usize) {
        (self.raw.rows, self.raw.columns)
    }

    /// The rows of the calling work-item's owner, with their indices.
    #[inline]
    pub fn iter_mut(&mut self) -> RowsIter<'_, T, Owner> {
        Rows { raw: self.raw, borrow: PhantomData }.into_iter()
    }
}

impl<'a, T, Owner: RowOwner> IntoIterator for Rows<'a, T, Owner> {
    type Item = (usize, Row<'a, T, Owner>);
    type IntoIter = RowsIter<'a, T, Owner>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        RowsIter { indices: Owner::rows(self.raw.rows), view: self }
    }
}

/// One owner's rows of a [`Rows`].
pub struct RowsIter<'a, T, Owner> {
    view: Rows<'a, T, Owner>,
    indices: Stride,
}

impl<'a, T, Owner> Iterator for RowsIter<'a, T, Owner> {
    type Item = (usize, Row<'a, T, Owner>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.indices.next()?;
        // SAFETY: the row exists.
        let start = unsafe { self.view.raw.element(index, 0) };
        Some((index, Row { start, len: self.view.raw.columns, borrow: PhantomData }))
    }
}

/// One row of a [`Rows`]. Iterating yields the calling work-item's `(column, &mut element)`s.
pub struct Row<'a, T, Owner> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<(&'a mut [T], Owner)>,
}

impl<T, Owner: RowOwner> Row<'_, T, Owner> {
    /// The calling work-item's elements, with their columns. They are the same each time.
    #[inline]
    pub fn iter_mut(&mut self) -> DisjointIter<'_, T> {
        Row::<T, Owner> { start: self.start, len: self.len, borrow: PhantomData }.into_iter()
    }
}

impl<'a, T> Row<'a, T, PerWorkItem> {
    /// The whole row.
    #[inline]
    pub fn into_slice(self) -> &'a mut [T] {
        // SAFETY: the row is valid, and was given to this work-item alone.
        unsafe { core::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl<'a, T, Owner: RowOwner> IntoIterator for Row<'a, T, Owner> {
    type Item = (usize, &'a mut T);
    type IntoIter = DisjointIter<'a, T>;

    #[inline]
    fn into_iter(self) -> DisjointIter<'a, T> {
        // SAFETY: the row has one owner, and each column goes to one of its work-items.
        unsafe { DisjointIter::new(self.start, Owner::columns(self.len)) }
    }
}

view_parameter!([T: Element, Owner: RowOwner] Rows<T, Owner>, shaped);
