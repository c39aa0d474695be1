//! The whole launch.

use crate::{Dim3, arch, work_item};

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

#[inline]
pub(crate) fn is_linear() -> bool {
    arch::grid_dimensions() == 1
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
    // The host keeps a grid below 2^63 work-items, so an index below this cannot wrap.
    Stride { next: work_item::global_rank(), step: self::len(), end: len.min(isize::MAX as usize) }
}

/// The indices of a grid-stride loop; see [`stride`].
#[derive(Debug, Clone)]
pub struct Stride {
    next: usize,
    step: usize,
    end: usize,
}

impl Iterator for Stride {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = self.next;
        (index < self.end).then(|| {
            self.next = index + self.step;
            index
        })
    }
}
