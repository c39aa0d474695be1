//! The place and size of the calling work-item's workgroup, which `workgroup` exports.

use crate::{Dim3, WAVE_SIZE, arch};

/// Its position in the grid.
#[inline]
#[doc(alias = "blockIdx")]
pub fn id() -> Dim3 {
    Dim3::from_axes(arch::workgroup_id)
}

/// Its place among the grid's workgroups, counted along x first.
#[inline]
pub fn rank() -> usize {
    id().rank_in(Dim3::from_axes(arch::workgroup_count))
}

/// Its size in work-items. A constant in a kernel declared with `workgroup = ...`.
#[inline]
#[doc(alias = "blockDim")]
pub fn size() -> Dim3 {
    Dim3::from_axes(arch::workgroup_size)
}

/// The number of its work-items.
#[inline]
pub fn len() -> usize {
    size().volume() as u32 as usize
}

/// The number of its waves.
#[inline]
pub fn waves() -> usize {
    len().div_ceil(WAVE_SIZE)
}

#[inline]
pub(crate) fn has_whole_waves() -> bool {
    len().is_multiple_of(WAVE_SIZE)
}
