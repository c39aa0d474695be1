//! The tuning of maps, reductions and transposes. Only speed, and how float sums round, depend on it.

/// The chunks that a work-item takes from contiguous arrays.
pub(crate) const MAP_CHUNKS: usize = 2;
/// The most rows that a work-item visits. It finds its place, and reads a broadcast row, once.
pub(crate) const MAP_ROWS: usize = 16;
/// Work-items take several rows only when this many are left.
pub(crate) const MAP_MIN_ITEMS: usize = 16_384;

/// The loads that a work-item of a reduction has in flight, if they are chunks.
pub(crate) const REDUCE_CHUNKS: usize = 4;
/// The same, if they are partial results.
pub(crate) const REDUCE_PARTIALS: usize = 8;
/// A row is cut into parts only if each work-item keeps this many chunks.
pub(crate) const ROW_CHUNKS: usize = 16;
/// The workgroups that rows are cut up to fill.
pub(crate) const ROW_WORKGROUPS: usize = 8192;
/// A column is cut into parts only if each keeps this many elements. Each part adds a write and a
/// read, so this bounds the extra traffic at 3%.
pub(crate) const COLUMN_ELEMENTS: usize = 64;
/// The work-items that columns are cut up to fill.
pub(crate) const COLUMN_ITEMS: usize = 1 << 17;
/// The most parts of one column.
pub(crate) const COLUMN_PARTS: usize = 1 << 15;

/// The side of a transpose's tile, in elements of `size` bytes. A tile has at most 16 KiB.
pub(crate) const fn tile_side(size: usize) -> usize {
    match size {
        1 => 128,
        2 | 4 => 64,
        _ => 32,
    }
}
