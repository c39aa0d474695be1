//! Reduce and scan on DPP, over runs of `WIDTH` lanes. Every lane of the wave must be running.

use super::lanes::{self, IS_GFX9, lane_id};
use crate::arch::dpp::{
    Control, QuadPermute, RowBroadcast15, RowBroadcast31, RowHalfMirror, RowMirror, RowShiftRight,
    WaveShiftRight,
};
use crate::words;
use bytemuck::Pod;

/// From this width on, a scan whose operator has an identity does not use the lane's number.
pub(crate) const ROW_SIZE: usize = 16;

/// The last lane of the other row, on RDNA, where DPP cannot leave a row.
#[inline]
fn other_row(word: u32) -> u32 {
    // SAFETY: RDNA has the instruction, and every lane is running.
    unsafe { core::arch::amdgpu::permlanex16_u32::<true, false>(word, word, u32::MAX, u32::MAX) }
}

/// The word of the lane below. Lane 0 gets an arbitrary one.
#[inline]
pub(crate) fn previous_lane(word: u32) -> u32 {
    if IS_GFX9 {
        WaveShiftRight.read(word, 0)
    } else {
        RowShiftRight::<1>.read(word, other_row(word))
    }
}

/// A butterfly, in which every lane has a source, so each step folds into one instruction.
#[inline]
pub(crate) fn reduce_commutative<const WIDTH: usize, T: Pod>(
    mut value: T,
    combine: impl Fn(T, T) -> T,
) -> T {
    let mut step = |reach: usize, exchange: fn(u32) -> u32| {
        if reach < WIDTH {
            value = combine(words::map(value, exchange), value);
        }
    };
    step(1, |word| QuadPermute::<1, 0, 3, 2>.read(word, 0));
    step(2, |word| QuadPermute::<2, 3, 0, 1>.read(word, 0));
    step(4, |word| RowHalfMirror.read(word, 0));
    step(8, |word| RowMirror.read(word, 0));
    if !IS_GFX9 {
        step(16, other_row);
    } else if WIDTH == 32 {
        const SWAP_ROWS: u32 = 0x10 << 10 | 0x1f;
        step(16, |word| lanes::swizzle(word, SWAP_ROWS));
    } else if WIDTH == 64 {
        // Only the last row comes out right.
        step(16, |word| RowBroadcast15.read(word, 0));
        step(32, |word| RowBroadcast31.read(word, 0));
        return words::map(value, |word| lanes::read_lane(word, 63));
    }
    value
}

/// `combine` sees only neighbouring runs of values, in order, or the identity.
#[inline]
pub(crate) fn inclusive_scan<const WIDTH: usize, T: Pod>(
    mut value: T,
    identity: Option<T>,
    combine: impl Fn(T, T) -> T,
) -> T {
    let (lane, identity) = (lane_id() as usize, identity.filter(|_| WIDTH >= ROW_SIZE));
    let mut step = |reach: usize, has_source: bool, exchange: fn(u32, u32) -> u32| {
        if reach < WIDTH {
            let before = words::zip(value, identity.unwrap_or(T::zeroed()), exchange);
            if identity.is_some() || has_source {
                value = combine(before, value);
            }
        }
    };
    let in_row = lane % WIDTH.min(ROW_SIZE);
    step(1, in_row >= 1, |word, none| RowShiftRight::<1>.read(word, none));
    step(2, in_row >= 2, |word, none| RowShiftRight::<2>.read(word, none));
    step(4, in_row >= 4, |word, none| RowShiftRight::<4>.read(word, none));
    step(8, in_row >= 8, |word, none| RowShiftRight::<8>.read(word, none));
    step(16, lane & 16 != 0, |word, none| match IS_GFX9 {
        true => RowBroadcast15.masked::<0b1010, 0xf>().read(word, none),
        false => QuadPermute::<0, 1, 2, 3>.masked::<0b1010, 0xf>().read(other_row(word), none),
    });
    step(32, lane & 32 != 0, |word, none| RowBroadcast31.masked::<0b1100, 0xf>().read(word, none));
    value
}
