//! What the lanes of a wave can ask of each other.

use super::link;
use crate::arch::Scope;
use crate::arch::dpp::{Encoding, Needs};
use crate::{WAVE_SIZE, arch};
use core::arch::amdgpu as raw;
use core::sync::atomic::Ordering;

/// One bit for each lane.
#[cfg(wavesmith_wave = "32")]
pub(crate) type Mask = u32;
/// One bit for each lane.
#[cfg(not(wavesmith_wave = "32"))]
pub(crate) type Mask = u64;

pub(super) const IS_GFX9: bool = WAVE_SIZE == 64;

/// Whether inactive lanes can be switched on for a while.
pub(crate) const HAS_WHOLE_WAVE_MODE: bool = true;

// `core` takes the controls as const arguments, which an associated constant cannot be.
#[allow(improper_ctypes)]
unsafe extern "unadjusted" {
    #[cfg_attr(wavesmith_wave = "32", link_name = "llvm.amdgcn.ballot.i32")]
    #[cfg_attr(not(wavesmith_wave = "32"), link_name = "llvm.amdgcn.ballot.i64")]
    safe fn wave_ballot(predicate: bool) -> Mask;
    #[link_name = "llvm.amdgcn.update.dpp.i32"]
    safe fn update_dpp(old: u32, word: u32, control: u32, rows: u32, banks: u32, zero: bool)
    -> u32;
    #[link_name = "llvm.amdgcn.ds.swizzle"]
    pub(super) safe fn swizzle(word: u32, pattern: u32) -> u32;
    #[link_name = "llvm.amdgcn.set.inactive.i32"]
    safe fn set_inactive(word: u32, inactive: u32) -> u32;
    #[link_name = "llvm.amdgcn.strict.wwm.i32"]
    safe fn strict_wwm(word: u32) -> u32;
}

#[inline]
pub(crate) fn ballot(predicate: bool) -> Mask {
    wave_ballot(predicate)
}

link::link_ir!(
    "lanes",
    r#"
define i32 @wavesmith.opaque(i32 %word) {
  %same = call i32 asm "", "=v,0"(i32 %word) nounwind willreturn memory(none)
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
    // All ones where the bit is set. LLVM would test the bit anew for each use.
    let spread = opaque((word << (31 - bit)) as i32 >> 31);
    ballot(spread != 0) ^ (spread as u32 as Mask).wrapping_mul(Mask::MAX / u32::MAX as Mask)
}

/// The bits of `mask` below the calling lane's.
#[inline]
// Which of the two conversions does nothing depends on the wave size.
#[allow(clippy::useless_conversion, clippy::unnecessary_cast)]
pub(crate) fn count_below(mask: Mask) -> u32 {
    let low = raw::mbcnt_lo(mask as u32, 0);
    let count = if IS_GFX9 { raw::mbcnt_hi((u64::from(mask) >> 32) as u32, low) } else { low };
    // SAFETY: no lane has a whole wave below it.
    unsafe { core::hint::assert_unchecked(count < WAVE_SIZE as u32) };
    count
}

#[inline]
pub(crate) fn lane_id() -> u32 {
    count_below(Mask::MAX)
}

#[inline]
pub(crate) fn read_first_lane(word: u32) -> u32 {
    raw::readfirstlane_u32(word)
}

/// Tells the compiler that every lane has the same `word`.
#[inline]
pub(crate) fn uniform(word: u32) -> u32 {
    read_first_lane(word)
}

/// `lane` is the same in every lane.
#[inline]
pub(crate) fn read_lane(word: u32, lane: u32) -> u32 {
    // SAFETY: the lane exists. An inactive one gives what its register holds, which is some `u32`.
    unsafe { raw::readlane_u32(word, lane % WAVE_SIZE as u32) }
}

#[inline]
pub(crate) fn shuffle(word: u32, lane: u32) -> u32 {
    // SAFETY: it touches no memory. It takes a byte address, and an inactive lane gives zero.
    unsafe { raw::ds_bpermute(lane * 4, word) }
}

#[inline]
pub(crate) fn read_dpp<C: Encoding>(word: u32, fallback: u32) -> u32 {
    let lacking = match C::NEEDS {
        Needs::Gfx9 if !IS_GFX9 => "this DPP control exists only on CDNA (gfx9); use a shuffle",
        Needs::Rdna if IS_GFX9 => "this DPP control exists only on RDNA (gfx10 on); use a shuffle",
        Needs::NewerThanCdna1
            if cfg!(any(wavesmith_family = "vega", wavesmith_family = "cdna1")) =>
        {
            "gfx906, gfx90c and gfx908 lack the DPP control `RowShare`; use a shuffle"
        }
        _ => return update_dpp(fallback, word, C::CONTROL, C::ROWS, C::BANKS, false),
    };
    link::unsupported(lacking.as_ptr(), lacking.len())
}

/// Starts a computation in which the inactive lanes take part, holding `inactive`. Up to
/// [`leave_whole_wave`] it must not branch, touch memory or use any other per-lane value.
#[inline]
pub(crate) fn enter_whole_wave(word: u32, inactive: u32) -> u32 {
    set_inactive(word, inactive)
}

#[inline]
pub(crate) fn leave_whole_wave(word: u32) -> u32 {
    strict_wwm(word)
}

#[inline]
pub(crate) fn wave_barrier() {
    arch::fence((Ordering::Release, Scope::Wave).into());
    raw::wave_barrier();
    arch::fence((Ordering::Acquire, Scope::Wave).into());
}
