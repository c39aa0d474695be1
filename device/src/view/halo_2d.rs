use super::neighbours::{Edge, Neighbourhood, within};
use super::raw_box::{MAX_SIDE, RawBox, widened};
use crate::Element;
use core::marker::PhantomData;
use core::ops::Index;

/// A matrix that every work-item may read, at a place or at offsets of up to `R` around it. The
/// host passes a [`ShapedRef`](super::ShapedRef).
///
/// Places count from the corner of the whole matrix, as those of a
/// [`Disjoint2d`](super::Disjoint2d) do. The outer `R` rows and columns are the halo, and the
/// other cells are [interior](Self::interior). To compute the halo too, say what lies
/// [beyond the edges](Self::around). Either checks the place once, and a constant offset needs
/// no check.
///
/// ```
/// # use wavesmith_device::{prelude::*, view::{Disjoint2d, Edge, Halo2d}};
/// #[kernel(workgroup = (16, 16))]
/// pub fn blur(image: Halo2d<f32, 2>, out: Disjoint2d<f32>) {
///     for (place, out) in out {
///         let (near, mut sum) = (image.around(place, Edge::Clamp), 0.0);
///         for down in -2..=2 {
///             for across in -2..=2 {
///                 sum += near.at(down, across);
///             }
///         }
///         *out = sum / 25.0;
///     }
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Halo2d<'a, T, const R: usize> {
    raw: RawBox<T>,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T: Element, const R: usize> Halo2d<'a, T, R> {
    const REACH: [usize; 3] = {
        assert!(R <= MAX_SIDE, "a halo has fewer than 2^31 cells");
        [0, R, R]
    };

    /// The rows and columns of the whole matrix, halo included.
    #[inline]
    pub fn shape(&self) -> (usize, usize) {
        let (_, rows, columns) = widened(self.raw.sides);
        (rows, columns)
    }

    /// The array, with its one plane as a constant that needs no check.
    #[inline]
    fn plane(&self) -> RawBox<T> {
        let mut raw = self.raw;
        raw.sides[0] = 1;
        raw
    }

    /// The cell at a place, if there is one. Indexing panics if there is none.
    #[inline]
    pub fn get(&self, (row, column): (usize, usize)) -> Option<&'a T> {
        let place = within(self.plane().sides, [0, row, column], [0; 3])?;
        // SAFETY: the place is in the array, which nothing writes during the launch.
        Some(unsafe { &*self.raw.element(place) })
    }

    /// The cells around a place, unless it is in the halo or outside the array.
    #[inline]
    pub fn interior(&self, (row, column): (usize, usize)) -> Option<Neighbours2d<'a, T, R>> {
        // SAFETY: nothing writes the array during the launch.
        unsafe { Neighbourhood::interior(self.plane(), [0, row, column], Self::REACH) }
            .map(Neighbours2d)
    }

    /// The cells around any place of the array, with `edge` for those beyond it.
    ///
    /// # Panics
    /// If the place is outside the array, or `edge` wraps round a side shorter than `R`.
    #[inline]
    #[track_caller]
    pub fn around(&self, (row, column): (usize, usize), edge: Edge<T>) -> Neighbours2d<'a, T, R> {
        // SAFETY: nothing writes the array during the launch, and the reach is checked.
        Neighbours2d(unsafe {
            Neighbourhood::around(self.plane(), [0, row, column], Self::REACH, edge)
        })
    }
}

impl<T: Element, const R: usize> Index<(usize, usize)> for Halo2d<'_, T, R> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, place: (usize, usize)) -> &T {
        let Some(cell) = self.get(place) else { panic!("the place is outside the view") };
        cell
    }
}

/// The cells within `R` of one place of a [`Halo2d`].
#[derive(Clone, Copy)]
pub struct Neighbours2d<'a, T, const R: usize>(Neighbourhood<'a, T>);

impl<T: Element, const R: usize> Neighbours2d<'_, T, R> {
    /// The cell so many rows and columns from the place.
    ///
    /// # Panics
    /// If an offset is outside `-R..=R`.
    #[inline]
    #[track_caller]
    pub fn at(&self, rows: isize, columns: isize) -> T {
        self.0.at([0, rows, columns])
    }
}

view_parameter!([T: Element, const R: usize] Halo2d<T, R>, read as ShapedRef);
