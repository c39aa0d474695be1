use super::raw_box::{MAX_SIDE, Triple};
use crate::{Dim3, grid, work_item, workgroup};

/// Every place below some sides, dealt out over a box: x takes columns, y rows and z planes.
pub(super) struct Stride3d {
    first: Triple,
    next: Triple,
    steps: Triple,
    sides: Triple,
}

impl Stride3d {
    /// No side may be above [`MAX_SIDE`], or a place would wrap round and be dealt twice.
    #[inline]
    fn new(at: Dim3, of: Dim3, sides: Triple) -> Self {
        let step = |count: usize| (count as u32).min(MAX_SIDE as u32);
        let first = [at.z as u32, at.y as u32, at.x as u32];
        // With no row or no column of its own, it must not walk through the planes either.
        let plane = if (first[1] < sides[1]) & (first[2] < sides[2]) { first[0] } else { u32::MAX };
        let steps = [step(of.z), step(of.y), step(of.x)];
        Self { first, next: [plane, first[1], first[2]], steps, sides }
    }

    #[inline]
    pub(super) fn by_work_item(sides: Triple) -> Self {
        Self::new(work_item::global_id(), grid::size(), sides)
    }

    #[inline]
    pub(super) fn by_workgroup(sides: Triple) -> Self {
        Self::new(workgroup::id(), grid::workgroups(), sides)
    }
}

impl Iterator for Stride3d {
    type Item = Triple;

    #[inline]
    fn next(&mut self) -> Option<Triple> {
        let [plane, row, column] = self.next;
        if plane >= self.sides[0] {
            return None;
        }
        let (down, across) = (row + self.steps[1], column + self.steps[2]);
        self.next = match (across < self.sides[2], down < self.sides[1]) {
            (true, _) => [plane, row, across],
            (false, true) => [plane, down, self.first[2]],
            (false, false) => [plane + self.steps[0], self.first[1], self.first[2]],
        };
        Some([plane, row, column])
    }
}

#[cfg(test)]
mod tests {
    use super::{Dim3, MAX_SIDE, Stride3d};

    #[test]
    fn the_largest_grid_never_wraps_round_to_repeat_a_place() {
        let (last, most) = (MAX_SIDE - 1, u32::MAX as usize);
        let (at, of) = (Dim3::from((last, last, last)), Dim3::from((most, most, most)));
        assert!(Stride3d::new(at, of, [MAX_SIDE as u32; 3]).eq([[last as u32; 3]]));
    }
}
