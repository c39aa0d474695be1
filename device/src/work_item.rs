//! Where the calling work-item (a thread, in HIP) is.

use crate::{Dim3, arch, own_workgroup};

/// Its position in its workgroup.
#[inline]
#[doc(alias = "threadIdx")]
pub fn id() -> Dim3 {
    Dim3::from_axes(arch::work_item_id)
}

/// Its place in its workgroup, from 0 to [`workgroup::len`](crate::workgroup::len), counted along x first.
#[inline]
pub fn rank() -> usize {
    // 32-bit arithmetic is cheaper, and a workgroup is small.
    id().rank_in(own_workgroup::size()) as u32 as usize
}

/// Its position in the grid.
#[inline]
pub fn global_id() -> Dim3 {
    // The host refuses 2^32 work-items or more along one axis.
    Dim3::from_axes(|axis| {
        arch::workgroup_id(axis) * arch::workgroup_size(axis) + arch::work_item_id(axis)
    })
}

/// Its place in the grid, from 0 to [`grid::len`](crate::grid::len). A workgroup's ranks are consecutive.
#[inline]
pub fn global_rank() -> usize {
    if arch::grid_dimensions() == 1 {
        global_id().x
    } else {
        own_workgroup::rank() * own_workgroup::len() + rank()
    }
}
