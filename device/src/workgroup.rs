//! The calling work-item's workgroup (a block, in HIP).

use crate::{Dim3, arch, grid};

/// Its position in the grid.
#[inline]
#[doc(alias = "blockIdx")]
pub fn id() -> Dim3 {
    Dim3::from_axes(arch::workgroup_id)
}

/// Its place among the grid's workgroups, counted along x first.
#[inline]
pub fn rank() -> usize {
    id().rank_in(grid::workgroups())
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

/// Waits for every wave of the workgroup, and makes what each wrote before visible to all after.
///
/// Every work-item that has not returned must reach the same call.
#[inline]
#[doc(alias = "__syncthreads")]
pub fn barrier() {
    arch::barrier();
}
