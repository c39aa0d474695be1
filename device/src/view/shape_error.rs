use core::fmt;

/// Why a buffer cannot have a shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapeError {
    /// The stride is less than the length of a row.
    RowsOverlap {
        /// The length of a row.
        columns: usize,
        /// The distance between rows.
        row_stride: usize,
    },
    /// The last row ends beyond the buffer.
    BufferTooShort {
        /// The rows asked for.
        rows: usize,
        /// The columns asked for.
        columns: usize,
        /// The elements that those span.
        needed: u128,
        /// The elements in the buffer.
        len: usize,
    },
    /// The stride is less than what a plane spans.
    PlanesOverlap {
        /// The elements from a plane's first to its last.
        span: usize,
        /// The distance between planes.
        plane_stride: usize,
    },
    /// The last plane ends beyond the buffer.
    TooManyPlanes {
        /// The planes asked for.
        planes: usize,
        /// The elements that those span.
        needed: usize,
        /// The elements in the buffer.
        len: usize,
    },
    /// A side or a stride of a 3-D or read-only shape is 2^31 or more.
    SideTooLong {
        /// That side or stride.
        elements: usize,
    },
}

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RowsOverlap { columns, row_stride } => write!(
                f,
                "rows of {columns} elements overlap at a stride of {row_stride}; \
                 use a stride of at least {columns}"
            ),
            Self::BufferTooShort { rows, columns, needed, len } => write!(
                f,
                "{rows} rows of {columns} columns span {needed} elements, but the buffer has \
                 {len}; pass a longer buffer or a smaller shape"
            ),
            Self::PlanesOverlap { span, plane_stride } => write!(
                f,
                "planes that span {span} elements overlap at a stride of {plane_stride}; \
                 use a stride of at least {span}"
            ),
            Self::TooManyPlanes { planes, needed, len } => write!(
                f,
                "{planes} planes span {needed} elements, but the buffer has {len}; \
                 pass a longer buffer or a smaller shape"
            ),
            Self::SideTooLong { elements } => write!(
                f,
                "a side or stride of {elements} elements is not below 2^31; \
                 launch on parts of the array"
            ),
        }
    }
}

impl core::error::Error for ShapeError {}
