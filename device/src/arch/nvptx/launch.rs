//! What the hardware tells a work-item about its launch.

use super::link::link_ir;

link_ir!(
    "launch",
    r#"
@__wavesmith_dynamic_lds = external addrspace(3) global [0 x i8], align 16

define ptr @wavesmith.dynamic_lds() {
  ret ptr addrspacecast (ptr addrspace(3) @__wavesmith_dynamic_lds to ptr)
}

; Arguments are operands here, so an early load of one costs nothing.
define ptr @wavesmith.pin(ptr %context) {
  ret ptr %context
}
"#
);

nvvm! {
    pub(crate) fn workitem_id_x() -> u32 = "read.ptx.sreg.tid.x";
    pub(crate) fn workitem_id_y() -> u32 = "read.ptx.sreg.tid.y";
    pub(crate) fn workitem_id_z() -> u32 = "read.ptx.sreg.tid.z";
    pub(crate) fn workgroup_id_x() -> u32 = "read.ptx.sreg.ctaid.x";
    pub(crate) fn workgroup_id_y() -> u32 = "read.ptx.sreg.ctaid.y";
    pub(crate) fn workgroup_id_z() -> u32 = "read.ptx.sreg.ctaid.z";
    fn size_x() -> u32 = "read.ptx.sreg.ntid.x";
    fn size_y() -> u32 = "read.ptx.sreg.ntid.y";
    fn size_z() -> u32 = "read.ptx.sreg.ntid.z";
    fn count_x() -> u32 = "read.ptx.sreg.nctaid.x";
    fn count_y() -> u32 = "read.ptx.sreg.nctaid.y";
    fn count_z() -> u32 = "read.ptx.sreg.nctaid.z";
}

#[inline]
pub(crate) fn workgroup_size(axis: u32) -> u32 {
    [size_x(), size_y(), size_z()][axis.min(2) as usize]
}

#[inline]
pub(crate) fn workgroup_count(axis: u32) -> u32 {
    [count_x(), count_y(), count_z()][axis.min(2) as usize]
}
