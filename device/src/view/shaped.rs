use super::ShapeError;
use crate::launch::{MemoryMut, MemoryUse};

/// A buffer seen as a row-major matrix: what the host passes for a 2-D view.
///
/// ```
/// # use wavesmith_device::{launch::MemoryMut, view::{ShapeError, Shaped}};
/// /// The first 10 columns of a matrix of 100 rows and 64 columns.
/// fn left_edge(matrix: &mut impl MemoryMut<f32>) -> Result<Shaped<'_, f32>, ShapeError> {
///     Shaped::strided(matrix, 100, 10, 64)
/// }
/// ```
pub struct Shaped<'a, T> {
    raw: RawShaped<T>,
    memory: Option<MemoryUse<'a>>,
}

impl<'a, T> Shaped<'a, T> {
    /// `rows` rows of `columns` elements, one after the other from the start of the buffer.
    pub fn new(
        buffer: &'a mut dyn MemoryMut<T>,
        rows: usize,
        columns: usize,
    ) -> Result<Self, ShapeError> {
        Self::strided(buffer, rows, columns, columns)
    }

    /// Like [`Self::new`], with rows that start `row_stride` elements apart.
    pub fn strided(
        buffer: &'a mut dyn MemoryMut<T>,
        rows: usize,
        columns: usize,
        row_stride: usize,
    ) -> Result<Self, ShapeError> {
        let (slice, memory) = buffer.region().for_writing();
        // Rows with no elements all start at the start, since others could lie outside the buffer.
        let row_stride = if columns == 0 { 0 } else { row_stride };
        if rows > 1 && row_stride < columns {
            return Err(ShapeError::RowsOverlap { columns, row_stride });
        }
        let needed = match rows {
            0 => 0,
            _ => (rows - 1) as u128 * row_stride as u128 + columns as u128,
        };
        if needed > slice.len as u128 {
            return Err(ShapeError::BufferTooShort { rows, columns, needed, len: slice.len });
        }
        Ok(Self { raw: RawShaped { start: slice.start, rows, columns, row_stride }, memory })
    }

    #[inline]
    pub(super) fn into_raw(self) -> (RawShaped<T>, Option<MemoryUse<'a>>) {
        (self.raw, self.memory)
    }
}

/// A checked shape as a kernel receives it: its rows lie in the buffer, and do not overlap.
#[repr(C)]
pub struct RawShaped<T> {
    start: *mut T,
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) row_stride: usize,
}

impl<T> Clone for RawShaped<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for RawShaped<T> {}

impl<T> RawShaped<T> {
    /// # Safety
    /// The row must exist, and `column` must be at most its length.
    #[inline]
    pub(super) unsafe fn element(&self, row: usize, column: usize) -> *mut T {
        // SAFETY: the host checked that every row lies in the buffer, which is not at null.
        unsafe {
            let element = self.start.byte_add((row * self.row_stride + column) * size_of::<T>());
            core::hint::assert_unchecked(!element.is_null());
            element
        }
    }

    /// # Safety
    /// The rectangle must lie within the shape, and not be empty.
    #[inline]
    pub(super) unsafe fn part(&self, origin: (usize, usize), size: (usize, usize)) -> Self {
        // SAFETY: the origin is an element.
        let start = unsafe { self.element(origin.0, origin.1) };
        Self { start, rows: size.0, columns: size.1, row_stride: self.row_stride }
    }
}
