//! Filling and reading tiles in LDS.

use super::lanes::{lane_id, synchronize};
use super::link::link_ir;
use crate::arch::{Access, copy_piece};

pub(crate) const COPIES_DIRECTLY: bool = true;
pub(crate) const READS_TRANSPOSED: bool = true;
pub(crate) const BANK_BYTES: u32 = 128;
pub(crate) const CHUNK_ALIGNMENT: u32 = 16;

macro_rules! ldmatrix {
    ($name:literal, $modifier:literal) => {
        concat!(
            "define void @wavesmith.",
            $name,
            "(ptr %at, ptr %to) {\n",
            "  %lds = addrspacecast ptr %at to ptr addrspace(3)\n",
            "  %words = call {i32, i32, i32, i32} @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4",
            $modifier,
            ".b16.p3(ptr addrspace(3) %lds)\n",
            "  store {i32, i32, i32, i32} %words, ptr %to, align 4\n",
            "  ret void\n}\n",
        )
    };
}

/// Whole lines are fetched into the L2, but the version of PTX for sm_80 cannot ask for that.
macro_rules! prefetch {
    () => {
        cfg_select! {
            wavesmith_arch = "sm_80" => "",
            _ => ".L2::128B",
        }
    };
}

link_ir!(
    "staging",
    concat!(
        ldmatrix!("ldmatrix", ""),
        ldmatrix!("ldmatrix_transposed", ".trans"),
        r#"
define void @wavesmith.copy_directly(ptr %from, ptr %to, i32 %bytes) {
  %global = addrspacecast ptr %from to ptr addrspace(1)
  %lds = addrspacecast ptr %to to ptr addrspace(3)
  call void asm sideeffect "cp.async.cg.shared.global"#,
        prefetch!(),
        r#" [$0], [$1], 16, $2;", "l,l,r,~{memory}"(ptr addrspace(3) %lds, ptr addrspace(1) %global, i32 %bytes)
  ret void
}
"#
    )
);

unsafe extern "C" {
    #[link_name = "wavesmith.ldmatrix"]
    fn ldmatrix(at: *const u8, to: *mut u32);
    #[link_name = "wavesmith.ldmatrix_transposed"]
    fn ldmatrix_transposed(at: *const u8, to: *mut u32);
    #[link_name = "wavesmith.copy_directly"]
    fn copy(from: *const u8, to: *mut u8, bytes: u32);
}

nvvm! {
    pub(crate) fn commit() = "cp.async.commit.group";
    fn wait(u32) = "cp.async.wait.group";
}

/// Starts to copy the 16 bytes at `offset`, or zeros if that is past `len`, to the calling lane's
/// place among those of its wave at `to`.
///
/// # Safety
/// The bytes are readable and aligned, and `to` is LDS with room for every lane's.
#[inline]
pub(crate) unsafe fn copy_directly(start: *const u8, len: u32, offset: u32, to: *mut u8) {
    let (from, bytes) = (start.wrapping_add(offset as usize), if offset < len { 16 } else { 0 });
    // SAFETY: the caller's contract. A copy of no bytes reads nothing.
    unsafe { copy(from, to.add(16 * lane_id() as usize), bytes) }
}

/// Waits for all but the last few groups.
#[inline]
pub(crate) fn wait_for_copies(groups_left: usize) {
    match groups_left {
        0 => wait(0),
        1 => wait(1),
        2 => wait(2),
        _ => wait(3),
    }
}

/// Reads 4, 8 or 16 bytes of a tile.
///
/// # Safety
/// `at` is aligned LDS, and `to` has room and is aligned too.
#[inline]
pub(crate) unsafe fn read(bytes: u32, at: *const u8, to: *mut u32) {
    // SAFETY: the caller's contract.
    unsafe { copy_piece(Access::Aligned, bytes as usize, at, to.cast()) }
}

/// Each 8 lanes name the rows of a matrix of 8 by 8 halves, and every lane gets a word of each.
///
/// # Safety
/// Every lane is active, and the rest is as for [`read`].
#[inline]
pub(crate) unsafe fn read_together(is_transposed: bool, at: *const u8, to: *mut u32) {
    // SAFETY: the caller's contract.
    unsafe { if is_transposed { ldmatrix_transposed(at, to) } else { ldmatrix(at, to) } }
}

/// A wave's barrier that waits for lanes which have not met again since a branch.
#[inline]
pub(crate) fn whole_wave_barrier() {
    synchronize(u32::MAX);
}

#[inline]
pub(crate) fn is_global(address: *const u8) -> bool {
    nvvm! {
        fn is_lds(*const u8) -> bool = "isspacep.shared";
        fn is_scratch(*const u8) -> bool = "isspacep.local";
    }
    !is_lds(address) && !is_scratch(address)
}
