use super::neighbours::{Edge, Neighbourhood, within};
use super::raw_box::{MAX_SIDE, RawBox, widened};
use crate::Element;
use core::marker::PhantomData;
use core::ops::Index;

/// A 3-D array that every work-item may read, at a place or at offsets of up to `R` around it. The
/// host passes a [`Shaped3dRef`](super::Shaped3dRef).
///
/// It is [`Halo2d`](super::Halo2d) with planes: the outer `R` cells of each side are the halo.
///
/// ```
/// # use wavesmith_device::{prelude::*, view::{Disjoint3d, Halo3d}};
/// #[kernel(workgroup = (32, 4, 2))]
/// pub fn laplacian(u: Halo3d<f32, 1>, out: Disjoint3d<f32>) {
///     for (place, out) in out {
///         if let Some(u) = u.interior(place) {
///             let sides = u.at(0, 0, -1) + u.at(0, 0, 1) + u.at(0, -1, 0) + u.at(0, 1, 0);
///             *out = sides + u.at(-1, 0, 0) + u.at(1, 0, 0) - 6.0 * u.at(0, 0, 0);
///         }
///     }
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Halo3d<'a, T, const R: usize> {
    raw: RawBox<T>,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T: Element, const R: usize> Halo3d<'a, T, R> {
    const REACH: [usize; 3] = {
        assert!(R <= MAX_SIDE, "a halo has fewer than 2^31 cells");
        [R; 3]
    };

    /// The planes, rows and columns of the whole array, halo included.
    #[inline]
    pub fn shape(&self) -> (usize, usize, usize) {
        widened(self.raw.sides)
    }

    /// The cell at a place, if there is one. Indexing panics if there is none.
    #[inline]
    pub fn get(&self, (plane, row, column): (usize, usize, usize)) -> Option<&'a T> {
        let place = within(self.raw.sides, [plane, row, column], [0; 3])?;
        // SAFETY: the place is in the array, which nothing writes during the launch.
        Some(unsafe { &*self.raw.element(place) })
    }

    /// The cells around a place, unless it is in the halo or outside the array.
    #[inline]
    pub fn interior(
        &self,
        (plane, row, column): (usize, usize, usize),
    ) -> Option<Neighbours3d<'a, T, R>> {
        // SAFETY: nothing writes the array during the launch.
        unsafe { Neighbourhood::interior(self.raw, [plane, row, column], Self::REACH) }
            .map(Neighbours3d)
    }

    /// The cells around any place of the array, with `edge` for those beyond it.
    ///
    /// # Panics
    /// If the place is outside the array, or `edge` wraps round a side shorter than `R`.
    #[inline]
    #[track_caller]
    pub fn around(
        &self,
        (plane, row, column): (usize, usize, usize),
        edge: Edge<T>,
    ) -> Neighbours3d<'a, T, R> {
        // SAFETY: nothing writes the array during the launch, and the reach is checked.
        Neighbours3d(unsafe {
            Neighbourhood::around(self.raw, [plane, row, column], Self::REACH, edge)
        })
    }
}

impl<T: Element, const R: usize> Index<(usize, usize, usize)> for Halo3d<'_, T, R> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, place: (usize, usize, usize)) -> &T {
        let Some(cell) = self.get(place) else { panic!("the place is outside the view") };
        cell
    }
}

/// The cells within `R` of one place of a [`Halo3d`].
#[derive(Clone, Copy)]
pub struct Neighbours3d<'a, T, const R: usize>(Neighbourhood<'a, T>);

impl<T: Element, const R: usize> Neighbours3d<'_, T, R> {
    /// The cell so many planes, rows and columns from the place.
    ///
    /// # Panics
    /// If an offset is outside `-R..=R`.
    #[inline]
    #[track_caller]
    pub fn at(&self, planes: isize, rows: isize, columns: isize) -> T {
        self.0.at([planes, rows, columns])
    }
}

view_parameter!([T: Element, const R: usize] Halo3d<T, R>, read as Shaped3dRef);
