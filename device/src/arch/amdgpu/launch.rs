//! What the hardware and the runtime tell a work-item about its launch.

use super::link::link_ir;
pub(crate) use core::arch::amdgpu::{
    workgroup_id_x, workgroup_id_y, workgroup_id_z, workitem_id_x, workitem_id_y, workitem_id_z,
};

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
    pub(crate) safe fn workgroup_count(axis: u32) -> u32;
    #[link_name = "wavesmith.workgroup_size"]
    pub(crate) safe fn workgroup_size(axis: u32) -> u32;
}

// An external LDS variable would add a hidden argument that HIP before 6.1 refuses.
link_ir!(
    "dynamic_lds",
    r#"
define ptr @wavesmith.dynamic_lds() {
  %end_of_static = call i32 @llvm.amdgcn.groupstaticsize()
  %start = inttoptr i32 %end_of_static to ptr addrspace(3)
  %flat = addrspacecast ptr addrspace(3) %start to ptr
  ret ptr %flat
}
"#
);

link_ir!(
    "pin",
    r#"
; The same pointer, but no load through it can be moved to before this point.
define ptr @wavesmith.pin(ptr %context) {
  %argument = addrspacecast ptr %context to ptr addrspace(4)
  %pinned = call ptr addrspace(4) asm sideeffect "", "=s,0"(ptr addrspace(4) %argument)
  %flat = addrspacecast ptr addrspace(4) %pinned to ptr
  ret ptr %flat
}
"#
);
