//! The shapes that a kernel receives as a [`RawBox`].

use super::ShapeError;
use super::raw_box::RawBox;
use crate::launch::{Memory, MemoryMut, MemoryUse};

/// A buffer seen as planes of row-major matrices: what the host passes for a 3-D view that is
/// written. Each side and stride is below 2^31, and their product need not be.
///
/// ```
/// # use wavesmith_device::{launch::MemoryMut, view::{ShapeError, Shaped3d}};
/// /// 8 planes of 100 rows of 60 columns, with each row padded to 64.
/// fn padded(field: &mut impl MemoryMut<f32>) -> Result<Shaped3d<'_, f32>, ShapeError> {
///     Shaped3d::strided(field, 8, 100, 60, 6400, 64)
/// }
/// ```
pub struct Shaped3d<'a, T> {
    pub(super) raw: RawBox<T>,
    pub(super) memory: Option<MemoryUse<'a>>,
}

impl<'a, T> Shaped3d<'a, T> {
    /// `planes` matrices of `rows` by `columns`, one after the other from the start of the buffer.
    pub fn new(
        buffer: &'a mut dyn MemoryMut<T>,
        planes: usize,
        rows: usize,
        columns: usize,
    ) -> Result<Self, ShapeError> {
        Self::strided(buffer, planes, rows, columns, rows.saturating_mul(columns), columns)
    }

    /// Like [`Self::new`], with planes and rows that start so many elements apart.
    pub fn strided(
        buffer: &'a mut dyn MemoryMut<T>,
        planes: usize,
        rows: usize,
        columns: usize,
        plane_stride: usize,
        row_stride: usize,
    ) -> Result<Self, ShapeError> {
        let (slice, memory) = Memory::region(&*buffer).for_writing();
        let raw = RawBox::new(slice, (planes, rows, columns), (plane_stride, row_stride))?;
        Ok(Self { raw, memory })
    }
}

/// Like [`Shaped3d`], for a kernel that only reads: what the host passes for a
/// [`Halo3d`](super::Halo3d).
#[derive(Clone, Copy)]
pub struct Shaped3dRef<'a, T> {
    pub(super) raw: RawBox<T>,
    pub(super) memory: Option<MemoryUse<'a>>,
}

impl<'a, T> Shaped3dRef<'a, T> {
    /// `planes` matrices of `rows` by `columns`, one after the other from the start of the buffer.
    pub fn new(
        buffer: &'a dyn Memory<T>,
        planes: usize,
        rows: usize,
        columns: usize,
    ) -> Result<Self, ShapeError> {
        Self::strided(buffer, planes, rows, columns, rows.saturating_mul(columns), columns)
    }

    /// Like [`Self::new`], with planes and rows that start so many elements apart.
    pub fn strided(
        buffer: &'a dyn Memory<T>,
        planes: usize,
        rows: usize,
        columns: usize,
        plane_stride: usize,
        row_stride: usize,
    ) -> Result<Self, ShapeError> {
        let (slice, memory) = buffer.region().for_reading();
        let raw = RawBox::new(slice, (planes, rows, columns), (plane_stride, row_stride))?;
        Ok(Self { raw, memory })
    }
}

/// Like [`Shaped`](super::Shaped), for a kernel that only reads: what the host passes for a
/// [`Halo2d`](super::Halo2d). Each side, and the stride, is below 2^31.
#[derive(Clone, Copy)]
pub struct ShapedRef<'a, T> {
    pub(super) raw: RawBox<T>,
    pub(super) memory: Option<MemoryUse<'a>>,
}

impl<'a, T> ShapedRef<'a, T> {
    /// `rows` rows of `columns` elements, one after the other from the start of the buffer.
    pub fn new(buffer: &'a dyn Memory<T>, rows: usize, columns: usize) -> Result<Self, ShapeError> {
        Self::strided(buffer, rows, columns, columns)
    }

    /// Like [`Self::new`], with rows that start `row_stride` elements apart.
    pub fn strided(
        buffer: &'a dyn Memory<T>,
        rows: usize,
        columns: usize,
        row_stride: usize,
    ) -> Result<Self, ShapeError> {
        let Shaped3dRef { raw, memory } =
            Shaped3dRef::strided(buffer, 1, rows, columns, 0, row_stride)?;
        Ok(Self { raw, memory })
    }
}
