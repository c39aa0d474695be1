use crate::launch::RawSlice;
use crate::{Element, grid};
use core::hint::assert_unchecked;
use core::marker::PhantomData;

/// A mutable slice that gives each work-item runs of `N` elements, aligned so that they are stored
/// up to 128 bits at a time. The host passes `&mut buffer`, of any length and alignment.
///
/// ```
/// # use wavesmith_device::{memory::load_array, prelude::*, view::Chunks};
/// // The host launches it with `Grid::striding(len.div_ceil(4))`.
/// #[kernel(workgroup = 256)]
/// pub fn negate(x: &[f32], y: Chunks<f32, 4>) {
///     let (chunks, ends) = y.split();
///     for (i, y) in chunks {
///         *y = load_array(&x[i..i + 4], 0.0).map(|x| -x);
///     }
///     for (i, y) in ends {
///         *y = -x[i];
///     }
/// }
/// ```
pub struct Chunks<'a, T, const N: usize> {
    raw: RawSlice<T>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T, const N: usize> Chunks<'a, T, N> {
    /// What every chunk is aligned to. Skipping elements helps only if they are aligned to their size.
    const ALIGNMENT: usize = {
        assert!(size_of::<[T; N]>() > 0, "a chunk cannot be empty");
        if size_of::<T>() == align_of::<T>() {
            1 << (size_of::<[T; N]>() | 16).trailing_zeros()
        } else {
            1
        }
    };

    /// The length of the whole slice, in elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.raw.len
    }

    /// Whether the whole slice is empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.raw.len == 0
    }

    /// A shorter borrow, so that the view can be split again later.
    #[inline]
    pub fn reborrow(&mut self) -> Chunks<'_, T, N> {
        Chunks { raw: self.raw, borrow: PhantomData }
    }

    /// The calling work-item's whole chunks, and its share of the elements left over before the
    /// first chunk and after the last. Each comes with the index of its first element.
    #[inline]
    pub fn split(
        self,
    ) -> (impl Iterator<Item = (usize, &'a mut [T; N])>, impl Iterator<Item = (usize, &'a mut T)>)
    {
        let RawSlice { start, len } = self.raw;
        let head = (start.addr().wrapping_neg() % Self::ALIGNMENT / size_of::<T>()).min(len);
        let count = (len - head) / N;
        let chunks = grid::stride(count).map(move |chunk| {
            let index = head + chunk * N;
            // SAFETY: the chunk is in bounds and aligned, and the loop gives it to one work-item.
            unsafe {
                let chunk = start.add(index);
                assert_unchecked(!chunk.is_null());
                assert_unchecked(chunk.addr() & (Self::ALIGNMENT - 1) == 0);
                (index, &mut *chunk.cast())
            }
        });
        let ends = grid::stride(len - count * N).map(move |end| {
            let index = if end < head { end } else { end + count * N };
            // SAFETY: the element is in bounds and in no chunk, and goes to one work-item.
            (index, unsafe { &mut *start.add(index) })
        });
        (chunks, ends)
    }
}

view_parameter!([T: Element, const N: usize] Chunks<T, N>, flat);
