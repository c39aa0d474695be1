use super::shaped::RawShaped;
use super::stride_2d::Stride2d;
use crate::{Element, work_item, workgroup};
use core::marker::PhantomData;

/// A mutable matrix that gives each workgroup tiles of `ROWS` by `COLUMNS`, cut short at the
/// edges. The host passes a [`Shaped`](super::Shaped).
///
/// All the work-items of a workgroup get the same tiles, so the loop may contain barriers. The
/// grid's x takes tiles across and its y tiles down, so launch with
/// `Grid::workgroups((across, down))`. Any other grid visits every tile once, too.
///
/// ```
/// # use wavesmith_device::{prelude::*, view::Tiles};
/// #[kernel(workgroup = (256, 1))]
/// pub fn transpose(x: &[f32], out: Tiles<f32, 32, 32>) {
///     let (staged, (height, _)) = (lds!([[f32; 33]; 32]), out.shape());
///     for mut tile in out {
///         let ((top, left), (rows, columns)) = (tile.origin(), tile.shape());
///         for (column, row) in workgroup::stride(32 * 32).map(|i| (i / 32, i % 32)) {
///             if row < rows && column < columns {
///                 staged[row][column].set(x[(left + column) * height + top + row]);
///             }
///         }
///         workgroup::barrier();
///         tile.iter_mut().for_each(|((row, column), out)| *out = staged[row][column].get());
///         workgroup::barrier();
///     }
/// }
/// ```
pub struct Tiles<'a, T, const ROWS: usize, const COLUMNS: usize> {
    raw: RawShaped<T>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T, const ROWS: usize, const COLUMNS: usize> Tiles<'_, T, ROWS, COLUMNS> {
    /// The rows and columns of the whole matrix.
    #[inline]
    pub fn shape(&self) -> (usize, usize) {
        (self.raw.rows, self.raw.columns)
    }

    /// The calling workgroup's tiles.
    #[inline]
    pub fn iter_mut(&mut self) -> TilesIter<'_, T, ROWS, COLUMNS> {
        Tiles { raw: self.raw, borrow: PhantomData }.into_iter()
    }
}

impl<'a, T, const ROWS: usize, const COLUMNS: usize> IntoIterator for Tiles<'a, T, ROWS, COLUMNS> {
    type Item = Tile<'a, T, ROWS, COLUMNS>;
    type IntoIter = TilesIter<'a, T, ROWS, COLUMNS>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        const {
            let elements = ROWS.saturating_mul(COLUMNS);
            assert!(elements > 0 && elements <= 1 << 30, "a tile has from 1 to 2^30 elements");
        }
        let count = (self.raw.rows.div_ceil(ROWS), self.raw.columns.div_ceil(COLUMNS));
        TilesIter { places: Stride2d::by_workgroup(count), view: self }
    }
}

/// One workgroup's tiles of a [`Tiles`].
pub struct TilesIter<'a, T, const ROWS: usize, const COLUMNS: usize> {
    view: Tiles<'a, T, ROWS, COLUMNS>,
    places: Stride2d,
}

impl<'a, T, const ROWS: usize, const COLUMNS: usize> Iterator for TilesIter<'a, T, ROWS, COLUMNS> {
    type Item = Tile<'a, T, ROWS, COLUMNS>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let ((down, across), whole) = (self.places.next()?, self.view.raw);
        let origin = (down * ROWS, across * COLUMNS);
        let size = (ROWS.min(whole.rows - origin.0), COLUMNS.min(whole.columns - origin.1));
        // SAFETY: the origin is an element, and the size was cut to fit.
        Some(Tile { raw: unsafe { whole.part(origin, size) }, origin, borrow: PhantomData })
    }
}

/// One tile of a [`Tiles`].
pub struct Tile<'a, T, const ROWS: usize, const COLUMNS: usize> {
    raw: RawShaped<T>,
    origin: (usize, usize),
    borrow: PhantomData<&'a mut [T]>,
}

impl<T, const ROWS: usize, const COLUMNS: usize> Tile<'_, T, ROWS, COLUMNS> {
    /// The row and column of its first element in the matrix.
    #[inline]
    pub fn origin(&self) -> (usize, usize) {
        self.origin
    }

    /// Its rows and columns, which are fewer at the matrix's edges.
    #[inline]
    pub fn shape(&self) -> (usize, usize) {
        (self.raw.rows, self.raw.columns)
    }

    /// The calling work-item's elements, with their rows and columns in the tile. The elements of
    /// a whole tile go round the workgroup in row-major order. `for_each` unrolls it.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = ((usize, usize), &mut T)> {
        let raw = self.raw;
        (0..(ROWS * COLUMNS).div_ceil(workgroup::len())).filter_map(move |round| {
            let place = (round * workgroup::len() + work_item::rank()) as u32;
            let (row, column) = (place / COLUMNS as u32, place % COLUMNS as u32);
            let is_inside = (row < raw.rows as u32) & (column < raw.columns as u32);
            let (row, column) = (row as usize, column as usize);
            // SAFETY: the tile has one workgroup, and each place in it goes to one work-item.
            is_inside.then(|| ((row, column), unsafe { &mut *raw.element(row, column) }))
        })
    }
}

view_parameter!([T: Element, const ROWS: usize, const COLUMNS: usize] Tiles<T, ROWS, COLUMNS>, shaped);
