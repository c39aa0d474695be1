//! Arrays of any shape and strides as parameters of your own kernels.
//!
//! ```
//! use wavesmith_algorithms::view::{ArrayView, ArrayViewMut};
//! use wavesmith_device::prelude::*;
//!
//! /// The host calls `diagonal(&module, grid, &matrix, &mut vector)`, with arrays or views.
//! #[kernel(workgroup = 256)]
//! pub fn diagonal(matrix: ArrayView<f32>, vector: ArrayViewMut<f32>) {
//!     for (i, out) in vector {
//!         *out = matrix[[i, i]];
//!     }
//! }
//! ```

use crate::MAX_DIMENSIONS;
use crate::divisor::Divisor;
use core::marker::PhantomData;
use core::ops::{Deref, Index};
use wavesmith_device::launch::{Held, MemoryUse, Parameter, ParameterKind, Region};
use wavesmith_device::prelude::*;

/// What the host passes for an [`ArrayView`].
///
/// # Safety
/// The region is as `Memory` requires, and the geometry leads only to elements within it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array of `{T}`",
    note = "see a buffer as one with `wavesmith_array::View::of_buffer`"
)]
pub unsafe trait Strided<T> {
    /// The memory, the place in it of the first element, and the array's shape and strides.
    fn parts(&self) -> (Region<'_, T>, usize, &[usize], &[isize]);
}

/// What the host passes for an [`ArrayViewMut`].
///
/// # Safety
/// The region is as `MemoryMut` requires, and no two positions are the same element.
pub unsafe trait StridedMut<T>: Strided<T> {}

/// The shape of an array.
#[repr(C)]
pub struct Geometry {
    ndim: usize,
    len: usize,
    shape: [usize; MAX_DIMENSIONS],
    strides: [isize; MAX_DIMENSIONS],
    divisors: [Divisor; MAX_DIMENSIONS],
}

impl Geometry {
    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape[..self.ndim.min(MAX_DIMENSIONS)]
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The index of the element with this place in row-major order.
    ///
    /// # Panics
    /// If there is no such element, or if the array does not have `N` axes.
    #[inline]
    #[track_caller]
    pub fn unravel<const N: usize>(&self, mut position: usize) -> [usize; N] {
        assert!(N == self.ndim, "the index and the array differ in their number of axes");
        assert!(position < self.len, "the position is out of the array's bounds");
        let mut index = [0; N];
        tuning::repeat::<N>(|done| {
            let axis = N - 1 - done;
            (position, index[axis]) = self.divisors[axis].divide(position);
        });
        index
    }

    /// `position` is below `len`.
    #[inline]
    fn offset_at(&self, mut position: usize) -> isize {
        let mut offset = 0;
        for axis in (1..self.shape().len()).rev() {
            tuning::unroll_by::<1>();
            let (outer, index) = self.divisors[axis % MAX_DIMENSIONS].divide(position);
            offset += index as isize * self.strides[axis % MAX_DIMENSIONS];
            position = outer;
        }
        offset + position as isize * self.strides[0]
    }
}

/// A view as it travels to the GPU.
#[repr(C)]
#[doc(hidden)]
pub struct RawView<T> {
    first: *mut T,
    geometry: Geometry,
}

fn to_raw<T>(
    array: &(impl Strided<T> + ?Sized),
    writes: bool,
) -> (RawView<T>, Option<MemoryUse<'_>>) {
    let (region, origin, shape, strides) = array.parts();
    let (memory, used) = if writes { region.for_writing() } else { region.for_reading() };
    let len_of = |axis: usize| shape.get(axis).copied().unwrap_or(1);
    let geometry = Geometry {
        ndim: shape.len(),
        len: shape.iter().product(),
        shape: core::array::from_fn(len_of),
        strides: core::array::from_fn(|axis| strides.get(axis).copied().unwrap_or(0)),
        divisors: core::array::from_fn(|axis| Divisor::new(len_of(axis).max(1))),
    };
    (RawView { first: memory.start.wrapping_add(origin), geometry }, used)
}

/// An array that a kernel reads, as `view[[row, column]]`. It derefs to its [`Geometry`].
#[derive(Clone, Copy)]
pub struct ArrayView<'a, T> {
    first: *const T,
    geometry: &'a Geometry,
    borrow: PhantomData<&'a T>,
}

impl<'a, T> ArrayView<'a, T> {
    /// The element at `index`, if the array has `N` axes and that is within them.
    #[inline]
    pub fn get<const N: usize>(&self, index: [usize; N]) -> Option<&'a T> {
        let (mut is_inside, mut offset) = (N == self.ndim, 0_isize);
        tuning::repeat::<N>(|axis| {
            is_inside &= index[axis] < self.shape[axis % MAX_DIMENSIONS];
            let stride = self.strides[axis % MAX_DIMENSIONS];
            offset = offset.wrapping_add(stride.wrapping_mul(index[axis] as isize));
        });
        // SAFETY: an index within the shape leads to an element.
        is_inside.then(|| unsafe { &*self.first.offset(offset) })
    }

    /// The element with this place in row-major order, if there is one.
    #[inline]
    pub fn get_flat(&self, position: usize) -> Option<&'a T> {
        // SAFETY: a position below the length leads to an element.
        (position < self.len).then(|| unsafe { &*self.first.offset(self.offset_at(position)) })
    }
}

impl<T, const N: usize> Index<[usize; N]> for ArrayView<'_, T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: [usize; N]) -> &T {
        assert!(N == self.ndim, "the index and the array differ in their number of axes");
        let Some(element) = self.get(index) else {
            panic!("the index is out of the array's bounds")
        };
        element
    }
}

/// An array that a kernel writes. Iterating yields `(position, &mut element)` in a grid-stride
/// loop, with positions in row-major order. It derefs to its [`Geometry`].
pub struct ArrayViewMut<'a, T> {
    first: *mut T,
    geometry: &'a Geometry,
    borrow: PhantomData<&'a mut T>,
}

impl<'a, T> ArrayViewMut<'a, T> {
    /// Its geometry, which can be kept while iterating.
    #[inline]
    pub fn geometry(&self) -> &'a Geometry {
        self.geometry
    }
}

impl<'a, T> IntoIterator for ArrayViewMut<'a, T> {
    type Item = (usize, &'a mut T);
    type IntoIter = Elements<'a, T>;

    #[inline]
    fn into_iter(self) -> Elements<'a, T> {
        Elements { positions: grid::stride(self.len), view: self }
    }
}

/// One work-item's elements of an [`ArrayViewMut`].
pub struct Elements<'a, T> {
    view: ArrayViewMut<'a, T>,
    positions: grid::Stride,
}

impl<'a, T> Iterator for Elements<'a, T> {
    type Item = (usize, &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let position = self.positions.next()?;
        // SAFETY: each position is yielded once, to one work-item, and has an element of its own.
        Some((position, unsafe { &mut *self.view.first.offset(self.view.offset_at(position)) }))
    }
}

macro_rules! parameter {
    ($view:ident, $host:ty, writes = $writes:literal) => {
        impl<T> Deref for $view<'_, T> {
            type Target = Geometry;

            #[inline]
            fn deref(&self) -> &Geometry {
                self.geometry
            }
        }

        // SAFETY: the memory is declared, and a work-item can write only its own elements.
        unsafe impl<T: Element> Parameter for $view<'_, T> {
            type Host<'a> = $host;
            type Raw = RawView<T>;
            type Device<'a> = $view<'a, T>;
            const KIND: ParameterKind = ParameterKind::View(size_of::<T>());
            const HOLDS: Held = Held::of::<T>();

            fn to_raw<'a>(array: Self::Host<'a>) -> (RawView<T>, Option<MemoryUse<'a>>) {
                to_raw(array, $writes)
            }

            #[inline]
            unsafe fn from_raw(raw: &RawView<T>) -> $view<'_, T> {
                $view { first: raw.first, geometry: &raw.geometry, borrow: PhantomData }
            }
        }
    };
}
parameter!(ArrayView, &'a dyn Strided<T>, writes = false);
parameter!(ArrayViewMut, &'a mut dyn StridedMut<T>, writes = true);
