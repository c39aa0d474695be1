use crate::launch::RawSlice;
use crate::{Element, grid};
use core::hint::assert_unchecked;
use core::marker::PhantomData;

/// A mutable slice that gives each work-item its own elements. The host passes `&mut buffer`.
///
/// Iterating yields `(index, &mut element)` in a grid-stride loop, so every element is visited
/// exactly once whatever the size of the grid.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// #[kernel(workgroup = 256)]
/// pub fn count_up(out: Disjoint<u32>) {
///     for (i, out) in out {
///         *out = i as u32;
///     }
/// }
/// ```
#[doc(alias = "__restrict__")]
pub struct Disjoint<'a, T> {
    raw: RawSlice<T>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Disjoint<'_, T> {
    /// The length of the whole slice.
    #[inline]
    pub fn len(&self) -> usize {
        self.raw.len
    }

    /// Whether the whole slice is empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.raw.len == 0
    }

    /// The calling work-item's elements, with their indices.
    #[inline]
    pub fn iter_mut(&mut self) -> DisjointIter<'_, T> {
        Disjoint { raw: self.raw, borrow: PhantomData }.into_iter()
    }

    /// The start of the whole slice, for access patterns that only `unsafe` code can express.
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.raw.start
    }
}

impl<'a, T> IntoIterator for Disjoint<'a, T> {
    type Item = (usize, &'a mut T);
    type IntoIter = DisjointIter<'a, T>;

    #[inline]
    fn into_iter(self) -> DisjointIter<'a, T> {
        let RawSlice { start, len } = self.raw;
        // SAFETY: no slice is longer, and a grid-stride loop gives each index to one work-item.
        unsafe {
            assert_unchecked(len <= isize::MAX as usize || size_of::<T>() == 0);
            DisjointIter::new(start, grid::stride(len))
        }
    }
}

/// One work-item's elements of a [`Disjoint`] or a [`Row`](super::Row), with their indices.
pub struct DisjointIter<'a, T> {
    start: *mut T,
    indices: grid::Stride,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> DisjointIter<'_, T> {
    /// # Safety
    /// The elements at `indices` must be valid, and the caller's alone, for the lifetime.
    #[inline]
    pub(super) unsafe fn new(start: *mut T, indices: grid::Stride) -> Self {
        // SAFETY: valid elements are not at null. Saying so saves a test in every `next`.
        unsafe { assert_unchecked(!start.is_null()) };
        Self { start, indices, borrow: PhantomData }
    }
}

impl<'a, T> Iterator for DisjointIter<'a, T> {
    type Item = (usize, &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.indices.next()?;
        // SAFETY: the element is ours, and a strided loop yields its index once.
        Some((index, unsafe { &mut *self.start.add(index) }))
    }
}

view_parameter!([T: Element] Disjoint<T>, flat);
