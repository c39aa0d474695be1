//! What the lanes of a wave can ask of each other.
//!
//! The active lanes are those that the hardware happens to be running together. It does not
//! promise that lanes which took different branches have met again.

use super::link;
use crate::WAVE_SIZE;
use crate::arch::dpp::Encoding;

/// One bit for each lane.
pub(crate) type Mask = u32;

pub(crate) const HAS_WHOLE_WAVE_MODE: bool = false;
/// The last operand of a shuffle that may reach any lane.
pub(super) const LAST_LANE: u32 = WAVE_SIZE as u32 - 1;

nvvm! {
    pub(crate) fn lane_id() -> u32 = "read.ptx.sreg.laneid";
    fn lanes_below() -> Mask = "read.ptx.sreg.lanemask.lt";
    fn active() -> Mask = "activemask";
    fn vote(Mask, bool) -> Mask = "vote.ballot.sync";
    fn shuffle_among(Mask, u32, u32, u32) -> u32 = "shfl.sync.idx.i32";
    pub(super) fn synchronize(Mask) = "bar.warp.sync";
}

#[inline]
pub(crate) fn ballot(predicate: bool) -> Mask {
    if core::intrinsics::is_val_statically_known(predicate) && predicate {
        return active();
    }
    vote(active(), predicate)
}

// In this form the driver's compiler tests a byte's bits with one instruction.
link::link_ir!(
    "lanes",
    r#"
define i32 @wavesmith.lanes_differing(i32 %lanes, i32 %word, i32 %bit) convergent {
  %differing = call i32 asm sideeffect "{ .reg .pred p; and.b32 $0, $2, $3; setp.ne.u32 p, $0, 0; vote.sync.ballot.b32 $0, p, $1; @p not.b32 $0, $0; }", "=&r,r,r,r"(i32 %lanes, i32 %word, i32 %bit) convergent nounwind
  ret i32 %differing
}

define i32 @wavesmith.opaque(i32 %word) {
  %same = call i32 asm "mov.b32 $0, $1;", "=r,r"(i32 %word) nounwind willreturn memory(none)
  ret i32 %same
}
"#
);

unsafe extern "C" {
    #[link_name = "wavesmith.opaque"]
    pub(crate) safe fn opaque(word: i32) -> i32;
}

/// Among the active lanes, those whose `word` differs from the caller's in one bit.
#[inline]
pub(crate) fn lanes_differing(word: u32, bit: u32) -> Mask {
    unsafe extern "C" {
        #[link_name = "wavesmith.lanes_differing"]
        safe fn differing(lanes: Mask, word: u32, bit: u32) -> Mask;
    }
    differing(active(), word, 1 << bit)
}

/// The bits of `mask` below the calling lane's.
#[inline]
pub(crate) fn count_below(mask: Mask) -> u32 {
    (mask & lanes_below()).count_ones()
}

#[inline]
pub(crate) fn read_first_lane(word: u32) -> u32 {
    if core::intrinsics::is_val_statically_known(word) {
        return word;
    }
    let lanes = active();
    shuffle_among(lanes, word, lanes.trailing_zeros(), LAST_LANE)
}

#[inline]
pub(crate) fn uniform(word: u32) -> u32 {
    word
}

#[inline]
pub(crate) fn read_lane(word: u32, lane: u32) -> u32 {
    shuffle(word, lane)
}

#[inline]
pub(crate) fn shuffle(word: u32, lane: u32) -> u32 {
    shuffle_among(active(), word, lane, LAST_LANE)
}

#[inline]
pub(crate) fn read_dpp<C: Encoding>(_: u32, _: u32) -> u32 {
    let _ = (C::CONTROL, C::ROWS, C::BANKS, C::NEEDS);
    unsupported("DPP exists only on AMD GPUs; use a shuffle")
}

#[inline]
pub(crate) fn enter_whole_wave(_: u32, _: u32) -> u32 {
    unsupported("whole-wave mode exists only on AMD GPUs")
}

#[inline]
pub(crate) fn leave_whole_wave(word: u32) -> u32 {
    word
}

#[inline]
fn unsupported(message: &'static str) -> ! {
    link::unsupported(message.as_ptr(), message.len())
}

/// The instruction orders memory by itself.
#[inline]
pub(crate) fn wave_barrier() {
    synchronize(active());
}
