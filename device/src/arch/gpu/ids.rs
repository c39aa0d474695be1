//! Ids and sizes, as constants wherever the kernel's launch bounds fix them.

use super::link;
use crate::arch::vendor::launch as raw;

#[inline]
pub(crate) fn grid_dimensions() -> u32 {
    link::grid_dimensions()
}

#[inline]
fn is_unused(axis: usize) -> bool {
    axis as u32 >= grid_dimensions()
}

#[inline]
pub(crate) fn work_item_id(axis: usize) -> u32 {
    let id = match axis {
        0 => raw::workitem_id_x(),
        1 => raw::workitem_id_y(),
        _ => raw::workitem_id_z(),
    };
    let bound = match link::fixed_workgroup_size(axis as u32) {
        0 => link::max_workgroup_size(),
        1 => return 0,
        fixed => fixed,
    };
    // SAFETY: the host launches a kernel only within its bounds.
    unsafe { core::hint::assert_unchecked(id < bound) };
    id
}

#[inline]
pub(crate) fn workgroup_id(axis: usize) -> u32 {
    match axis {
        0 => raw::workgroup_id_x(),
        _ if is_unused(axis) => 0,
        1 => raw::workgroup_id_y(),
        _ => raw::workgroup_id_z(),
    }
}

#[inline]
pub(crate) fn workgroup_size(axis: usize) -> u32 {
    match link::fixed_workgroup_size(axis as u32) {
        0 => raw::workgroup_size(axis as u32),
        fixed => fixed,
    }
}

#[inline]
pub(crate) fn workgroup_count(axis: usize) -> u32 {
    if is_unused(axis) { 1 } else { raw::workgroup_count(axis as u32) }
}
