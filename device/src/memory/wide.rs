use super::{Access, read, write};
use crate::Element;
use bytemuck::{Pod, Zeroable};
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

/// 128 aligned bits of `T`s, the most that a lane moves in one access. It derefs to a slice of
/// [`Self::LEN`] elements.
///
/// ```
/// # use wavesmith_device::{memory::split_wide, prelude::*};
/// fn my_share_of_the_sum(x: &[f32]) -> f32 {
///     let (head, body, tail) = split_wide(x);
///     let ends = [head, tail].map(|end| end.get(work_item::global_rank()).unwrap_or(&0.0));
///     let body = grid::stride(body.len()).map(|i| body[i].load().iter().sum::<f32>());
///     ends[0] + ends[1] + body.sum::<f32>()
/// }
/// ```
#[derive(Clone, Copy)]
#[repr(C, align(16))]
#[doc(alias("float4", "int4", "uint4", "double2"))]
pub struct Wide<T>([u32; 4], PhantomData<T>);

// SAFETY: it is sixteen bytes of `T`s, with no padding.
unsafe impl<T: Zeroable> Zeroable for Wide<T> {}
// SAFETY: as above.
unsafe impl<T: Pod> Pod for Wide<T> {}

impl<T: Element> Wide<T> {
    /// The number of elements.
    pub const LEN: usize = {
        assert!(
            matches!(size_of::<T>(), 1 | 2 | 4 | 8 | 16),
            "`Wide<T>` needs a `T` of 1, 2, 4, 8 or 16 bytes"
        );
        16 / size_of::<T>()
    };

    /// Makes each element from its index.
    #[inline]
    pub fn from_fn(mut element: impl FnMut(usize) -> T) -> Self {
        let mut wide = Self::zeroed();
        for i in 0..Self::LEN {
            wide[i] = element(i);
        }
        wide
    }

    /// Changes each element.
    #[inline]
    pub fn map(self, mut change: impl FnMut(T) -> T) -> Self {
        Self::from_fn(|i| change(self[i]))
    }

    /// A copy, made with one access. With `*self`, that is up to the optimiser.
    #[inline]
    pub fn load(&self) -> Self {
        // SAFETY: a reference is valid, and nothing writes through it.
        unsafe { read(Access::Aligned, self) }
    }

    /// Overwrites it with one access.
    #[inline]
    pub fn store(&mut self, value: Self) {
        // SAFETY: the reference is valid and exclusive.
        unsafe { write(Access::Aligned, self, value) }
    }
}

impl<T: Element> Deref for Wide<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the bytes are always `LEN` valid elements.
        unsafe { core::slice::from_raw_parts(self.0.as_ptr().cast(), Self::LEN) }
    }
}

impl<T: Element> DerefMut for Wide<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the bytes are always `LEN` valid elements, and those have no padding.
        unsafe { core::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), Self::LEN) }
    }
}

impl<T: Element + core::fmt::Debug> core::fmt::Debug for Wide<T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        (**self).fmt(f)
    }
}

/// The bytes from the start of a slice to the next address that a `Wide` can have.
#[inline]
fn misalignment<T>(slice: &[T]) -> usize {
    slice.as_ptr().addr().wrapping_neg() % 16
}

/// The lengths of the head, in elements, and of the body, in `Wide`s.
#[inline]
fn lengths<T: Element>(slice: &[T]) -> (usize, usize) {
    const {
        assert!(
            size_of::<T>() == align_of::<T>(),
            "`split_wide` needs a `T` aligned to its size; use `load_array` for others"
        );
    }
    let head = (misalignment(slice) / size_of::<T>()).min(slice.len());
    (head, (slice.len() - head) / Wide::<T>::LEN)
}

/// Splits a slice into an unaligned head, a body of [`Wide`]s, and a tail. The head and the tail
/// are each shorter than a `Wide`.
#[inline]
pub fn split_wide<T: Element>(slice: &[T]) -> (&[T], &[Wide<T>], &[T]) {
    let (head, wides) = lengths(slice);
    let (head, rest) = slice.split_at(head);
    let (body, tail) = rest.split_at(wides * Wide::<T>::LEN);
    let start = body.as_ptr().wrapping_byte_add(misalignment(body)).cast();
    // SAFETY: `body` is that many whole `Wide`s, and was aligned already unless it is empty.
    (head, unsafe { core::slice::from_raw_parts(start, wides) }, tail)
}

/// Like [`split_wide`], for a mutable slice.
#[inline]
pub fn split_wide_mut<T: Element>(slice: &mut [T]) -> (&mut [T], &mut [Wide<T>], &mut [T]) {
    let (head, wides) = lengths(slice);
    let (head, rest) = slice.split_at_mut(head);
    let (body, tail) = rest.split_at_mut(wides * Wide::<T>::LEN);
    let start = body.as_mut_ptr().wrapping_byte_add(misalignment(body)).cast();
    // SAFETY: `body` is that many whole `Wide`s, and was aligned already unless it is empty.
    (head, unsafe { core::slice::from_raw_parts_mut(start, wides) }, tail)
}
