//! Reading the cells around a place, for views of either dimension.

use super::raw_box::{MAX_SIDE, RawBox, Triple};
use core::marker::PhantomData;

/// What lies beyond the edges of a [`Halo2d`](super::Halo2d) or a [`Halo3d`](super::Halo3d).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Edge<T> {
    /// The nearest cell of the array.
    Clamp,
    /// The array again. No side may be shorter than the halo.
    Wrap,
    /// This value.
    Fill(T),
}

/// A cell of an array that nothing writes, and a way to read all within `reach` of it.
#[derive(Clone, Copy)]
pub(super) struct Neighbourhood<'a, T> {
    raw: RawBox<T>,
    centre: Triple,
    reach: [usize; 3],
    /// `None` if all within reach is in the array.
    edge: Option<Edge<T>>,
    borrow: PhantomData<&'a [T]>,
}

/// The place, if it is in the array and at least `margin` from each edge.
#[inline]
pub(super) fn within(sides: Triple, place: [usize; 3], margin: [usize; 3]) -> Option<Triple> {
    // One comparison an axis: what is below the margin wraps round to above any side.
    let fits = |axis: usize| {
        let (at, margin) = (place[axis], margin[axis].min(MAX_SIDE) as u32);
        (at <= u32::MAX as usize)
            & ((at as u32).wrapping_sub(margin) < sides[axis].saturating_sub(2 * margin))
    };
    (fits(0) & fits(1) & fits(2)).then_some([place[0] as u32, place[1] as u32, place[2] as u32])
}

impl<'a, T: Copy> Neighbourhood<'a, T> {
    /// # Safety
    /// Nothing may write the array during `'a`.
    #[inline]
    pub(super) unsafe fn interior(
        raw: RawBox<T>,
        place: [usize; 3],
        reach: [usize; 3],
    ) -> Option<Self> {
        let centre = within(raw.sides, place, reach)?;
        Some(Self { raw, centre, reach, edge: None, borrow: PhantomData })
    }

    /// # Safety
    /// Nothing may write the array during `'a`, and no reach may be above [`MAX_SIDE`].
    #[inline]
    #[track_caller]
    pub(super) unsafe fn around(
        raw: RawBox<T>,
        place: [usize; 3],
        reach: [usize; 3],
        edge: Edge<T>,
    ) -> Self {
        let Some(centre) = within(raw.sides, place, [0; 3]) else {
            panic!("the place is outside the view")
        };
        let wraps_once = |axis: usize| reach[axis] as u32 <= raw.sides[axis];
        if matches!(edge, Edge::Wrap) && !(wraps_once(0) & wraps_once(1) & wraps_once(2)) {
            panic!("a view cannot wrap round a side that is shorter than its halo");
        }
        Self { raw, centre, reach, edge: Some(edge), borrow: PhantomData }
    }

    #[inline]
    #[track_caller]
    pub(super) fn at(&self, offset: [isize; 3]) -> T {
        let Self { raw, centre, reach, .. } = *self;
        let reaches = |axis: usize| {
            offset[axis].wrapping_add_unsigned(reach[axis]) as usize <= 2 * reach[axis]
        };
        if !(reaches(0) & reaches(1) & reaches(2)) {
            panic!("the offset is beyond the view's halo");
        }
        // Before the start of a side, this wraps round to above any side.
        let moved = |axis: usize| centre[axis].wrapping_add_signed(offset[axis] as i32);
        let is_inside = |axis: usize| moved(axis) < raw.sides[axis];
        let clamped = |axis: usize| match offset[axis] {
            ..=0 => centre[axis].saturating_sub(offset[axis].unsigned_abs() as u32),
            1.. => moved(axis).min(raw.sides[axis] - 1),
        };
        let wrapped = |axis: usize| match offset[axis] {
            _ if is_inside(axis) => moved(axis),
            ..0 => moved(axis).wrapping_add(raw.sides[axis]),
            0.. => moved(axis) - raw.sides[axis],
        };
        // SAFETY: each place is in the array: by the margin of an interior cell, by clamping, by
        // wrapping once, or by the test. Nothing writes the array.
        unsafe {
            match self.edge {
                None => *raw.element(centre).offset(raw.distance(offset)),
                Some(Edge::Clamp) => *raw.element([clamped(0), clamped(1), clamped(2)]),
                Some(Edge::Wrap) => *raw.element([wrapped(0), wrapped(1), wrapped(2)]),
                Some(Edge::Fill(_)) if is_inside(0) & is_inside(1) & is_inside(2) => {
                    *raw.element(centre).offset(raw.distance(offset))
                }
                Some(Edge::Fill(value)) => value,
            }
        }
    }
}
