//! Reduce and scan for any set of active lanes.
//!
//! The target's fast sequences need every lane to run. A built-in operator gets that by switching
//! the others on, holding its identity. A user's operator may branch, panic or touch memory, which
//! such a lane must not, so in an incomplete wave it follows links between the active lanes.

use super::{LaneMask, active, any, lane, segments, shuffle};
use crate::op::{Operator, Scan};
use crate::{WAVE_SIZE, arch, words};
use bytemuck::Pod;

/// What the caller knows about the active lanes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lanes {
    All,
    Any,
}

impl Lanes {
    #[inline]
    pub(crate) fn reduce<T: Pod>(self, value: T, op: impl Operator<T>) -> T {
        reduce::<WAVE_SIZE, T, _>(self, value, op)
    }

    #[inline]
    pub(crate) fn scan<const WIDTH: usize, T: Pod>(
        self,
        value: T,
        op: impl Operator<T>,
    ) -> Scan<T> {
        scan::<WIDTH, T, _>(self, value, op)
    }
}

/// `value` in the active lanes and the identity in the others, if `op` can run in those.
#[inline]
fn filled<T: Pod, O: Operator<T>>(value: T, op: O) -> Option<T> {
    let identity = op.identity().filter(|_| O::BUILT_IN.0 && arch::HAS_WHOLE_WAVE_MODE)?;
    Some(words::zip(value, identity, arch::enter_whole_wave))
}

#[inline]
fn unfilled<T: Pod>(value: T) -> T {
    words::map(value, arch::leave_whole_wave)
}

#[inline]
pub(super) fn reduce<const WIDTH: usize, T: Pod, O: Operator<T>>(
    lanes: Lanes,
    value: T,
    op: O,
) -> T {
    if O::BUILT_IN.0 && lanes == Lanes::All {
        arch::reduce_commutative::<WIDTH, T>(value, move |a, b| op.combine(a, b))
    } else if let Some(value) = filled(value, op) {
        unfilled(arch::reduce_commutative::<WIDTH, T>(value, move |a, b| op.combine(a, b)))
    } else {
        scan::<WIDTH, T, O>(lanes, value, op).total
    }
}

#[inline]
pub(super) fn scan<const WIDTH: usize, T: Pod, O: Operator<T>>(
    lanes: Lanes,
    value: T,
    op: O,
) -> Scan<T> {
    if lanes == Lanes::All {
        return scan_complete::<WIDTH, T>(value, op);
    }
    let members = members::<WIDTH>();
    let (inclusive, previous) = match filled(value, op) {
        // A narrower scan asks for the lane's number, which the compiler may have simplified in
        // ways that hold only for the active lanes.
        Some(value) if WIDTH >= arch::ROW_SIZE => {
            let inclusive = arch::inclusive_scan::<WIDTH, T>(value, op.identity(), move |a, b| {
                op.combine(a, b)
            });
            (unfilled(inclusive), unfilled(words::map(inclusive, arch::previous_lane)))
        }
        _ if active() == LaneMask::ALL => return scan_complete::<WIDTH, T>(value, op),
        _ => scan_linked(members, value, op),
    };
    let last = members.last().unwrap_or(0);
    finish::<WIDTH, T>(inclusive, (members.rank() > 0).then_some(previous), last)
}

/// The active lanes of the calling lane's segment.
#[inline]
fn members<const WIDTH: usize>() -> LaneMask {
    active() & LaneMask(LaneMask::below(WIDTH).0 << (lane() & !(WIDTH - 1)))
}

#[inline]
fn finish<const WIDTH: usize, T: Pod>(inclusive: T, exclusive: Option<T>, last: usize) -> Scan<T> {
    let total = if WIDTH == WAVE_SIZE {
        words::map(inclusive, |word| arch::read_lane(word, last as u32))
    } else {
        segments::<WIDTH>().shuffle(inclusive, last)
    };
    Scan { inclusive, exclusive, total }
}

#[inline]
fn scan_complete<const WIDTH: usize, T: Pod>(value: T, op: impl Operator<T>) -> Scan<T> {
    let inclusive =
        arch::inclusive_scan::<WIDTH, T>(value, op.identity(), move |a, b| op.combine(a, b));
    let previous = words::map(inclusive, arch::previous_lane);
    let is_first = lane().is_multiple_of(WIDTH);
    finish::<WIDTH, T>(inclusive, (!is_first).then_some(previous), WIDTH - 1)
}

/// The inclusive scan of `members`, and that of the member before. Each lane points at the member
/// before the run that it has combined, and every round doubles the run.
#[inline]
fn scan_linked<T: Pod>(members: LaneMask, mut value: T, op: impl Operator<T>) -> (T, T) {
    // A shuffle ignores this bit, so a link to nobody still reads an active lane.
    const NOBODY: u32 = WAVE_SIZE as u32;
    let before = (members & LaneMask::below(lane())).last();
    let neighbour = before.map_or(lane() as u32 | NOBODY, |lane| lane as u32);
    let mut link = neighbour;
    while any(link < NOBODY) {
        let (before, next) = (shuffle(value, link as usize), shuffle(link, link as usize));
        if link < NOBODY {
            (value, link) = (op.combine(before, value), next);
        }
    }
    (value, shuffle(value, neighbour as usize))
}
