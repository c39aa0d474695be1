//! The constant address space.

use super::link::link_ir;

// The detour through an integer keeps LLVM from folding the two casts into none.
link_ir!(
    "constant",
    r#"
define ptr @wavesmith.constant(ptr %flat) {
  %global = addrspacecast ptr %flat to ptr addrspace(1)
  %address = ptrtoint ptr addrspace(1) %global to i64
  %constant = inttoptr i64 %address to ptr addrspace(4)
  %result = addrspacecast ptr addrspace(4) %constant to ptr
  ret ptr %result
}
"#
);

unsafe extern "C" {
    /// The same global address, known not to change while the kernel runs.
    #[link_name = "wavesmith.constant"]
    pub(crate) safe fn constant(address: *const u8) -> *const u8;
}
