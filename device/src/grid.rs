//! The whole launch.

use crate::{Dim3, arch, own_workgroup, work_item};

/// Its size in workgroups.
#[inline]
#[doc(alias = "gridDim")]
pub fn workgroups() -> Dim3 {
    Dim3::from_axes(arch::workgroup_count)
}

/// Its size in work-items.
#[inline]
pub fn size() -> Dim3 {
    Dim3::from_axes(|axis| arch::workgroup_count(axis) * arch::workgroup_size(axis))
}

/// The number of its work-items.
#[inline]
pub fn len() -> usize {
    size().volume()
}

/// The calling work-item's share of `0..len`: a grid-stride loop, right for a grid of any size.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// fn my_share_of_the_sum(x: &[f32]) -> f32 {
///     grid::stride(x.len()).map(|i| x[i]).sum()
/// }
/// ```
#[inline]
pub fn stride(len: usize) -> Stride {
    Stride::new(work_item::global_rank(), self::len(), len)
}

/// The calling workgroup's share of `0..len`. All its work-items get the same indices, so the loop
/// may contain barriers and collectives.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// fn sum_rows(x: &[f32], columns: usize, sums: &[Slot<f32>]) {
///     for row in grid::stride_by_workgroup(sums.len()) {
///         let mine = workgroup::stride(columns).map(|column| x[row * columns + column]);
///         let sum = workgroup::sum(mine.sum());
///         if work_item::rank() == 0 {
///             sums[row].set(sum);
///         }
///     }
/// }
/// ```
#[inline]
pub fn stride_by_workgroup(len: usize) -> Stride {
    Stride::new(own_workgroup::rank(), workgroups().volume(), len)
}

/// The indices of a strided loop; see [`stride`].
#[derive(Debug, Clone)]
pub struct Stride {
    next: usize,
    step: usize,
    end: usize,
}

impl Stride {
    #[inline]
    pub(crate) fn new(first: usize, step: usize, len: usize) -> Self {
        // The host keeps a grid below 2^63 work-items, so an index below this cannot wrap.
        Self { next: first, step, end: len.min(isize::MAX as usize) }
    }

    #[inline]
    pub(crate) fn is_finished(&self) -> bool {
        self.next >= self.end
    }
}

impl Iterator for Stride {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = self.next;
        // Stepping past the end too keeps a choice out of the loop, but could in time wrap around.
        self.next = index.wrapping_add(self.step);
        if index < self.end {
            return Some(index);
        }
        self.end = 0;
        None
    }
}

#[cfg(test)]
mod tests {
    use super::Stride;

    #[test]
    fn indices_go_past_32_bits() {
        assert!(Stride::new(5, 3 << 30, 7 << 30).eq([5, (3 << 30) + 5, (6 << 30) + 5]));
    }

    #[test]
    fn a_finished_loop_never_wraps_round_to_repeat_an_index() {
        let mut stride = Stride::new(1, 1 << 62, usize::MAX);
        assert_eq!((0..20).filter_map(|_| stride.next()).count(), 2);
    }
}
