use super::raw_box::{RawBox, Triple, widened};
use super::stride_3d::Stride3d;
use crate::{Element, work_item, workgroup};
use core::marker::PhantomData;

/// A mutable 3-D array that gives each workgroup tiles of `PLANES` by `ROWS` by `COLUMNS`, cut
/// short at the edges. The host passes a [`Shaped3d`](super::Shaped3d).
///
/// All the work-items of a workgroup get the same tiles, so the loop may contain barriers. Launch
/// with `Grid::workgroups((across, down, deep))`. Any other grid visits every tile once, too.
///
/// ```
/// # use wavesmith_device::{prelude::*, view::Tiles3d};
/// #[kernel(workgroup = (256, 1, 1))]
/// pub fn subtract_tile_sums(out: Tiles3d<f32, 4, 8, 16>) {
///     for mut tile in out {
///         let sum: f32 = workgroup::sum(tile.iter_mut().map(|(_, x)| *x).sum());
///         tile.iter_mut().for_each(|(_, x)| *x -= sum);
///     }
/// }
/// ```
pub struct Tiles3d<'a, T, const PLANES: usize, const ROWS: usize, const COLUMNS: usize> {
    raw: RawBox<T>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T, const PLANES: usize, const ROWS: usize, const COLUMNS: usize>
    Tiles3d<'_, T, PLANES, ROWS, COLUMNS>
{
    /// The planes, rows and columns of the whole array.
    #[inline]
    pub fn shape(&self) -> (usize, usize, usize) {
        widened(self.raw.sides)
    }

    /// The calling workgroup's tiles.
    #[inline]
    pub fn iter_mut(&mut self) -> Tiles3dIter<'_, T, PLANES, ROWS, COLUMNS> {
        Tiles3d { raw: self.raw, borrow: PhantomData }.into_iter()
    }
}

impl<'a, T, const PLANES: usize, const ROWS: usize, const COLUMNS: usize> IntoIterator
    for Tiles3d<'a, T, PLANES, ROWS, COLUMNS>
{
    type Item = Tile3d<'a, T, PLANES, ROWS, COLUMNS>;
    type IntoIter = Tiles3dIter<'a, T, PLANES, ROWS, COLUMNS>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        const {
            let elements = PLANES.saturating_mul(ROWS).saturating_mul(COLUMNS);
            assert!(elements > 0 && elements <= 1 << 30, "a tile has from 1 to 2^30 elements");
        }
        let count = |axis: usize, side: usize| self.raw.sides[axis].div_ceil(side as u32);
        let places = Stride3d::by_workgroup([count(0, PLANES), count(1, ROWS), count(2, COLUMNS)]);
        Tiles3dIter { places, view: self }
    }
}

/// One workgroup's tiles of a [`Tiles3d`].
pub struct Tiles3dIter<'a, T, const PLANES: usize, const ROWS: usize, const COLUMNS: usize> {
    view: Tiles3d<'a, T, PLANES, ROWS, COLUMNS>,
    places: Stride3d,
}

impl<'a, T, const PLANES: usize, const ROWS: usize, const COLUMNS: usize> Iterator
    for Tiles3dIter<'a, T, PLANES, ROWS, COLUMNS>
{
    type Item = Tile3d<'a, T, PLANES, ROWS, COLUMNS>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let ([deep, down, across], whole) = (self.places.next()?, self.view.raw);
        let origin = [deep * PLANES as u32, down * ROWS as u32, across * COLUMNS as u32];
        let cut = |axis: usize, side: usize| (side as u32).min(whole.sides[axis] - origin[axis]);
        // SAFETY: the origin is an element, and the sides are cut to fit.
        let raw = unsafe { whole.part(origin, [cut(0, PLANES), cut(1, ROWS), cut(2, COLUMNS)]) };
        Some(Tile3d { raw, origin, borrow: PhantomData })
    }
}

/// One tile of a [`Tiles3d`].
pub struct Tile3d<'a, T, const PLANES: usize, const ROWS: usize, const COLUMNS: usize> {
    raw: RawBox<T>,
    origin: Triple,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T, const PLANES: usize, const ROWS: usize, const COLUMNS: usize>
    Tile3d<'_, T, PLANES, ROWS, COLUMNS>
{
    /// The plane, row and column of its first element in the array.
    #[inline]
    pub fn origin(&self) -> (usize, usize, usize) {
        widened(self.origin)
    }

    /// Its planes, rows and columns, which are fewer at the array's edges.
    #[inline]
    pub fn shape(&self) -> (usize, usize, usize) {
        widened(self.raw.sides)
    }

    /// The calling work-item's elements, with their places in the tile. The elements of a whole
    /// tile go round the workgroup in row-major order. `for_each` unrolls it.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = ((usize, usize, usize), &mut T)> {
        let raw = self.raw;
        (0..(PLANES * ROWS * COLUMNS).div_ceil(workgroup::len())).filter_map(move |round| {
            let rank = (round * workgroup::len() + work_item::rank()) as u32;
            let (line, column) = (rank / COLUMNS as u32, rank % COLUMNS as u32);
            let place @ [plane, row, _] = [line / ROWS as u32, line % ROWS as u32, column];
            let is_inside = (plane < raw.sides[0]) & (row < raw.sides[1]) & (column < raw.sides[2]);
            // SAFETY: the tile has one workgroup, and each place in it goes to one work-item.
            is_inside.then(|| (widened(place), unsafe { &mut *raw.element(place) }))
        })
    }
}

view_parameter!(
    [T: Element, const PLANES: usize, const ROWS: usize, const COLUMNS: usize]
    Tiles3d<T, PLANES, ROWS, COLUMNS>, boxed
);
