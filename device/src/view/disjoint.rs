use crate::launch::{MemoryMut, MemoryUse, Parameter, ParameterKind, RawSlice};
use crate::{Element, grid};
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
        DisjointIter { indices: grid::stride(self.raw.len), view: self }
    }
}

/// One work-item's elements of a [`Disjoint`].
pub struct DisjointIter<'a, T> {
    view: Disjoint<'a, T>,
    indices: grid::Stride,
}

impl<'a, T> Iterator for DisjointIter<'a, T> {
    type Item = (usize, &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.indices.next()?;
        // SAFETY: the index is in bounds, and a grid-stride loop yields it once, to one work-item.
        Some((index, unsafe { &mut *self.view.raw.start.add(index) }))
    }
}

// SAFETY: the host's exclusive borrow is declared as a write, and lasts as long as the kernel.
unsafe impl<T: Element> Parameter for Disjoint<'_, T> {
    type Host<'a> = &'a mut dyn MemoryMut<T>;
    type Raw = RawSlice<T>;
    type Device<'a> = Disjoint<'a, T>;
    const KIND: ParameterKind = ParameterKind::MutableSlice(size_of::<T>());

    fn to_raw<'a>(host: Self::Host<'a>) -> (RawSlice<T>, Option<MemoryUse<'a>>) {
        host.region().for_writing()
    }

    #[inline]
    unsafe fn from_raw(raw: &RawSlice<T>) -> Disjoint<'_, T> {
        Disjoint { raw: *raw, borrow: PhantomData }
    }
}
