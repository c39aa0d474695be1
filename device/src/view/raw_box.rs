use super::ShapeError;
use crate::launch::RawSlice;

/// The longest side or stride. It keeps a kernel's coordinates and their products in 32 bits.
pub(super) const MAX_SIDE: usize = i32::MAX as usize;

/// A plane, a row and a column, or a count of each.
pub(super) type Triple = [u32; 3];

#[inline]
pub(super) fn widened([plane, row, column]: Triple) -> (usize, usize, usize) {
    (plane as usize, row as usize, column as usize)
}

/// A checked 3-D shape as a kernel receives it: its rows lie in the buffer and do not overlap, and
/// no side or stride is above [`MAX_SIDE`].
#[repr(C)]
pub struct RawBox<T> {
    start: *mut T,
    pub(super) sides: Triple,
    plane_stride: u32,
    row_stride: u32,
    padding: u32,
}

impl<T> Clone for RawBox<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for RawBox<T> {}

impl<T> RawBox<T> {
    pub(super) fn new(
        RawSlice { start, len }: RawSlice<T>,
        (planes, rows, columns): (usize, usize, usize),
        (plane_stride, row_stride): (usize, usize),
    ) -> Result<Self, ShapeError> {
        let narrowed = |elements: usize| match elements {
            ..=MAX_SIDE => Ok(elements as u32),
            _ => Err(ShapeError::SideTooLong { elements }),
        };
        let sides = [narrowed(planes)?, narrowed(rows)?, narrowed(columns)?];
        let mut raw = Self { start, sides, plane_stride: 0, row_stride: 0, padding: 0 };
        if sides.contains(&0) {
            return Ok(raw);
        }
        if rows > 1 {
            if row_stride < columns {
                return Err(ShapeError::RowsOverlap { columns, row_stride });
            }
            raw.row_stride = narrowed(row_stride)?;
        }
        let span = (rows - 1) * raw.row_stride as usize + columns;
        if planes > 1 {
            if plane_stride < span {
                return Err(ShapeError::PlanesOverlap { span, plane_stride });
            }
            raw.plane_stride = narrowed(plane_stride)?;
        }
        let needed = (planes - 1) * raw.plane_stride as usize + span;
        match planes {
            _ if needed <= len => Ok(raw),
            1 => Err(ShapeError::BufferTooShort { rows, columns, needed: needed as u128, len }),
            _ => Err(ShapeError::TooManyPlanes { planes, needed, len }),
        }
    }

    /// # Safety
    /// The place must be within the sides.
    #[inline]
    pub(super) unsafe fn element(&self, place: Triple) -> *mut T {
        let (plane, row, column) = widened(place);
        let index = plane * self.plane_stride as usize + row * self.row_stride as usize + column;
        // SAFETY: the host checked that every row lies in the buffer, which is not at null.
        unsafe {
            let element = self.start.add(index);
            core::hint::assert_unchecked(!element.is_null());
            element
        }
    }

    /// How many elements apart two places are, given how far apart they are along each axis.
    #[inline]
    pub(super) fn distance(&self, [planes, rows, columns]: [isize; 3]) -> isize {
        planes * self.plane_stride as isize + rows * self.row_stride as isize + columns
    }

    /// # Safety
    /// The part must lie within the sides, and not be empty.
    #[inline]
    pub(super) unsafe fn part(&self, origin: Triple, sides: Triple) -> Self {
        // SAFETY: the origin is an element.
        Self { start: unsafe { self.element(origin) }, sides, ..*self }
    }
}
