//! Stand-ins for the primitives of waves and memory.

use super::not_on_a_gpu;
use crate::arch::dpp::Encoding;
use crate::arch::{Access, Grain, Operation, Order};

pub(crate) type Mask = u64;
pub(crate) const HAS_WHOLE_WAVE_MODE: bool = false;
pub(crate) const HAS_UNALIGNED_ACCESS: bool = true;
/// The other way than on AMD GPUs, so that comparing bits with the simulator checks both.
pub(crate) const HAS_EXPONENT_INSTRUCTIONS: bool = false;
pub(crate) const ROW_SIZE: usize = 1;

gpu_only! {
    fn ballot(bool) -> Mask;
    fn lanes_differing(u32, u32) -> Mask;
    fn count_below(Mask) -> u32;
    fn lane_id() -> u32;
    fn read_first_lane(u32) -> u32;
    fn uniform(u32) -> u32;
    fn read_lane(u32, u32) -> u32;
    fn shuffle(u32, u32) -> u32;
    fn previous_lane(u32) -> u32;
    fn enter_whole_wave(u32, u32) -> u32;
    fn leave_whole_wave(u32) -> u32;
    fn wave_barrier();
    fn fence(Order);
    fn opaque_while_inlining(*mut u8) -> *mut u8;
    fn require_global(*const u8) -> *const u8;
    fn dynamic_lds() -> (*mut u8, usize);
}

pub(crate) fn read_dpp<C: Encoding>(_: u32, _: u32) -> u32 {
    let _ = C::NEEDS;
    not_on_a_gpu()
}

pub(crate) fn reduce_commutative<const WIDTH: usize, T>(_: T, _: impl Fn(T, T) -> T) -> T {
    not_on_a_gpu()
}

pub(crate) fn inclusive_scan<const WIDTH: usize, T>(
    _: T,
    _: Option<T>,
    _: impl Fn(T, T) -> T,
) -> T {
    not_on_a_gpu()
}

pub(crate) unsafe fn atomic<T>(_: Operation, _: Grain, _: *mut T, _: u64, _: u64, _: Order) -> u64 {
    not_on_a_gpu()
}

/// Host code can reach this only through plain references, so a plain copy is right.
pub(crate) unsafe fn copy_piece(_: Access, bytes: usize, from: *const u8, to: *mut u8) {
    // SAFETY: the caller vouches for both addresses.
    unsafe { from.copy_to(to, bytes) }
}

/// The stand-in for the link stage's allocation of LDS.
pub fn lds_bytes(_size: usize, _align: usize) -> *mut u8 {
    not_on_a_gpu()
}
