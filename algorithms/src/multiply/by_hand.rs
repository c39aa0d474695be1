//! One square tile of a product, for a kernel and a grid of the caller's own.

use super::shapes::BY_HAND;
use super::tiled::{Destination, Lines, Tiled};
use crate::agreed::Tiling;
use crate::tuned::Knob;
use wavesmith_device::bytemuck::Zeroable;
use wavesmith_device::prelude::*;
use wavesmith_device::tile::{Chunk, Matrix, Sums};

/// The work-items in a workgroup.
pub const WORKGROUP: usize = 256;

/// Where a factor's elements are. A *line* is a row of the left factor or a column of the right
/// one, and *depth* runs along it. Strides count elements, and one of the last two must be 1.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "wavesmith_device::bytemuck")]
#[repr(C)]
pub struct Factor {
    /// The index of the first element of the first matrix.
    pub offset: usize,
    /// From one matrix to the next.
    pub batch_stride: isize,
    /// From one line to the next.
    pub line_stride: isize,
    /// From one element of a line to the next.
    pub depth_stride: isize,
}

/// A batch of products, whose results are row-major and follow each other.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "wavesmith_device::bytemuck")]
#[repr(C)]
pub struct Product {
    /// The left factors.
    pub a: Factor,
    /// The right factors.
    pub b: Factor,
    /// The rows of each result.
    pub rows: usize,
    /// The columns of each result.
    pub columns: usize,
    /// The terms of each element.
    pub depth: usize,
    /// The index in the batch of a product with another depth, and that depth. It lets a batch be
    /// the pieces of one long product.
    pub odd_one: [usize; 2],
    /// The column of tiles, row of tiles and product that workgroup (0, 0, 0) takes. It lets
    /// several launches share what one grid cannot hold.
    pub origin: [usize; 3],
}

/// The rows, and the columns, of the tile that one workgroup computes, as this release builds it.
pub const fn tile_side<T>() -> usize {
    const { tile_side_in::<T>(Tiling::CURRENT) }
}

/// [`tile_side`] for kernels that were built with `tiling`.
pub const fn tile_side_in<T>(tiling: Tiling) -> usize {
    tiling.get(Knob::MultiplySide, size_of::<T>())
}

/// A type that [`multiply`] takes.
pub trait Multiplied: Real + sealed::Sealed {}

mod sealed {
    use super::{Product, Slot};

    pub trait Sealed: Sized {
        /// # Safety
        /// As for [`multiply`](super::multiply).
        unsafe fn multiply(product: &Product, a: &[Self], b: &[Self], out: &[Slot<Self>]);
    }
}

macro_rules! multiplied {
    ($($type:ty),*) => {$(
        impl Multiplied for $type {}

        impl sealed::Sealed for $type {
            #[inline]
            unsafe fn multiply(product: &Product, a: &[Self], b: &[Self], out: &[Slot<Self>]) {
                // SAFETY: the same contract.
                unsafe { tile(product, a, b, out) }
            }
        }
    )*};
}
multiplied!(i8, i16, i32, i64, f16, bf16, f32, f64);

/// Computes one tile. The grid's axes are the columns of tiles, the rows of tiles, and the batch.
///
/// ```
/// use wavesmith_algorithms::multiply::{self, Product};
/// use wavesmith_device::prelude::*;
///
/// /// # Safety
/// /// As for `multiply::multiply`.
/// #[kernel(workgroup = (multiply::WORKGROUP, 1, 1))]
/// pub unsafe fn product(product: Product, a: &[f16], b: &[f16], out: &[Slot<f16>]) {
///     // SAFETY: the kernel has the same contract.
///     unsafe { multiply::multiply(&product, a, b, out) }
/// }
/// ```
///
/// # Safety
/// The workgroup's tile must start within its result, and all the elements that `product`
/// describes for that result and its factors must lie within the slices.
#[inline]
pub unsafe fn multiply<T: Multiplied>(product: &Product, a: &[T], b: &[T], out: &[Slot<T>]) {
    assert!(workgroup::len() == WORKGROUP, "declare the kernel with `workgroup = (256, 1, 1)`");
    // SAFETY: the same contract.
    unsafe { T::multiply(product, a, b, out) }
}

#[inline]
unsafe fn tile<T: Tiled<BY_HAND> + Real>(product: &Product, a: &[T], b: &[T], out: &[Slot<T>]) {
    let (side, id, [x, y, z]) = (tile_side::<T>(), workgroup::id(), product.origin);
    let (column, row, batch) = ((x + id.x) * side, (y + id.y) * side, z + id.z);
    let [rows, columns] =
        [product.rows - row, product.columns - column].map(|len| len.min(side) as u32);
    let depth = if batch == product.odd_one[0] { product.odd_one[1] } else { product.depth };
    assert!(depth >> 31 == 0, "a product is 2^31 deep; make a batch of its pieces");
    let lines = |elements: &[T], factor: &Factor, first: usize, lines: u32| {
        let term = |index: usize, stride: isize| (index as isize).wrapping_mul(stride);
        let start = (elements.as_ptr().wrapping_add(factor.offset))
            .wrapping_offset(term(batch, factor.batch_stride))
            .wrapping_offset(term(first, factor.line_stride));
        // SAFETY: the caller vouches for the elements.
        unsafe {
            Lines::new(start, (lines, factor.line_stride), (depth as u32, factor.depth_stride))
        }
    };
    let corner = out.as_ptr().wrapping_add((batch * product.rows + row) * product.columns + column);
    // SAFETY: as above.
    let out = unsafe { Matrix::from_raw_parts(corner, rows, columns, product.columns as isize) };
    T::tile(lines(a, &product.a, row, rows), lines(b, &product.b, column, columns), &Rounded(out));
}

struct Rounded<'a, T>(Matrix<'a, Slot<T>>);

impl<S: Real, T: Real> Destination<S> for Rounded<'_, T> {
    #[inline]
    fn store<const DOWN: usize, const ACROSS: usize, const WAVES: usize>(
        &self,
        sums: &Sums<S, DOWN, ACROSS, WAVES>,
        lds: &[Lds<Chunk>],
    ) {
        sums.store(lds, self.0, |_, _, sum| sum.cast());
    }
}
