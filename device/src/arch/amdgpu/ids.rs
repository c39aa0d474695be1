//! Ids and sizes, as constants wherever the kernel's launch bounds fix them.

use super::link::{self, link_ir};
use core::arch::amdgpu as raw;

// Offsets among the hidden arguments of code object v5. The dispatch packet has the sizes too,
// but it lies in host memory.
link_ir!(
    "ids",
    r#"
declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()

define i32 @wavesmith.workgroup_count(i32 %axis) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr inbounds i32, ptr addrspace(4) %hidden, i32 %axis
  %count = load i32, ptr addrspace(4) %field, !invariant.load !{}, !range !{i32 1, i32 0}
  ret i32 %count
}

define i32 @wavesmith.workgroup_size(i32 %axis) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %sizes = getelementptr inbounds i8, ptr addrspace(4) %hidden, i32 12
  %field = getelementptr inbounds i16, ptr addrspace(4) %sizes, i32 %axis
  %size = load i16, ptr addrspace(4) %field, !invariant.load !{}, !range !{i16 1, i16 1025}
  %wide = zext i16 %size to i32
  ret i32 %wide
}
"#
);

unsafe extern "C" {
    #[link_name = "wavesmith.workgroup_count"]
    safe fn launched_workgroup_count(axis: u32) -> u32;
    #[link_name = "wavesmith.workgroup_size"]
    safe fn launched_workgroup_size(axis: u32) -> u32;
}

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
        0 => launched_workgroup_size(axis as u32),
        fixed => fixed,
    }
}

#[inline]
pub(crate) fn workgroup_count(axis: usize) -> u32 {
    if is_unused(axis) { 1 } else { launched_workgroup_count(axis as u32) }
}
