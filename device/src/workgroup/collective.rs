//! Reduce, scan and vote: each wave does its own, and the waves meet in LDS.

use super::{barrier, has_whole_waves, waves};
use crate::lds::Lds;
use crate::number::Number;
use crate::op::{Operator, Scan, Sum, after};
use crate::wave::{self, Lanes};
use crate::{WAVE_SIZE, lds, work_item};
use bytemuck::Pod;

const MAX_WAVES: usize = 1024 / WAVE_SIZE;
/// Up to here, combining the waves' totals one by one is no longer than a scan.
const MAX_WAVES_IN_TURN: usize = 4;

#[inline]
fn lanes() -> Lanes {
    if has_whole_waves() { Lanes::All } else { Lanes::Any }
}

/// Scans one value for each wave, which the work-item that `is_holder` has. Gives what comes
/// before the calling wave, and the total.
#[inline]
fn across_waves<T: Pod, O: Operator<T>>(value: T, is_holder: bool, op: O) -> (Option<T>, T) {
    let (totals, mine) = (lds!([T; MAX_WAVES]), work_item::rank() / WAVE_SIZE);
    if is_holder {
        totals[mine % MAX_WAVES].set(value);
    }
    barrier();
    let (before, total) = if O::BUILT_IN.0 && has_whole_waves() && waves() > MAX_WAVES_IN_TURN {
        scan_in_lanes(totals, op)
    } else {
        scan_in_turn(totals, mine, op)
    };
    // The next call writes the same LDS.
    barrier();
    ((mine > 0).then_some(before), total)
}

#[inline]
fn scan_in_turn<T: Pod>(totals: &[Lds<T>; MAX_WAVES], mine: usize, op: impl Operator<T>) -> (T, T) {
    let mut total = totals[0].get();
    let mut before = total;
    #[allow(clippy::needless_range_loop, reason = "the index is what is compared")]
    for wave in 1..waves().min(MAX_WAVES) {
        if wave == mine {
            before = total;
        }
        total = op.combine(total, totals[wave].get());
    }
    (before, total)
}

/// Each lane takes one wave's total. The spare lanes repeat the last, and are not read.
#[inline]
fn scan_in_lanes<T: Pod>(totals: &[Lds<T>; MAX_WAVES], op: impl Operator<T>) -> (T, T) {
    let (lane, last) = (work_item::rank() % WAVE_SIZE, waves() - 1);
    let total = totals[lane.min(last) % MAX_WAVES].get();
    let scanned = match waves() {
        ..=16 => Lanes::All.scan::<16, T>(total, op).inclusive,
        _ => Lanes::All.scan::<MAX_WAVES, T>(total, op).inclusive,
    };
    (wave::read_lane(scanned, wave::id().wrapping_sub(1)), wave::read_lane(scanned, last))
}

/// Combines a value that is the same throughout each wave.
#[inline]
fn total_of_waves<T: Pod>(value: T, op: impl Operator<T>) -> T {
    if waves() == 1 {
        return value;
    }
    across_waves(value, work_item::rank().is_multiple_of(WAVE_SIZE), op).1
}

/// Every work-item's value, combined in order of rank. Each gets the result.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// fn normalised(x: f32) -> f32 {
///     x / workgroup::reduce(x.abs(), op::Max)
/// }
/// ```
#[inline]
#[doc(alias = "block_reduce")]
pub fn reduce<T: Pod>(value: T, op: impl Operator<T>) -> T {
    total_of_waves(lanes().reduce(value, op), op)
}

/// The sum of every work-item's value. Each gets the result.
#[inline]
pub fn sum<T: Number>(value: T) -> T {
    reduce(value, Sum)
}

/// The inclusive scan, exclusive scan and total of the work-items' values, in order of rank.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// /// Where this work-item's items go, and how many there are in all.
/// fn place(items: u32) -> (u32, u32) {
///     let scan = workgroup::scan(items, op::Sum);
///     (scan.exclusive.unwrap_or(0), scan.total)
/// }
/// ```
#[inline]
#[doc(alias = "block_scan")]
pub fn scan<T: Pod>(value: T, op: impl Operator<T>) -> Scan<T> {
    let own = lanes().scan::<WAVE_SIZE, T>(value, op);
    if waves() == 1 {
        return own;
    }
    let is_last = work_item::rank() % WAVE_SIZE == wave::len() - 1;
    let (before, total) = across_waves(own.inclusive, is_last, op);
    let exclusive = own.exclusive.map(|exclusive| after(before, exclusive, op)).or(before);
    Scan { inclusive: after(before, own.inclusive, op), exclusive, total }
}

/// The values of the work-items up to and including this one, combined.
#[inline]
pub fn inclusive_scan<T: Pod>(value: T, op: impl Operator<T>) -> T {
    scan(value, op).inclusive
}

/// `initial` and the values of the work-items before this one, combined.
#[inline]
pub fn exclusive_scan<T: Pod>(value: T, initial: T, op: impl Operator<T>) -> T {
    scan(value, op).exclusive_from(initial, op)
}

/// The number of work-items in which `predicate` is true. It is also a [`barrier`].
#[inline]
#[doc(alias = "__syncthreads_count")]
pub fn count(predicate: bool) -> usize {
    let in_wave = wave::ballot(predicate).count() as u32;
    across_waves(in_wave, work_item::rank().is_multiple_of(WAVE_SIZE), Sum).1 as usize
}

/// Whether `predicate` is true in any work-item. It is also a [`barrier`].
#[inline]
#[doc(alias = "__syncthreads_or")]
pub fn any(predicate: bool) -> bool {
    count(predicate) != 0
}

/// Whether `predicate` is true in every work-item. It is also a [`barrier`].
#[inline]
#[doc(alias = "__syncthreads_and")]
pub fn all(predicate: bool) -> bool {
    !any(!predicate)
}

/// The `value` of the work-item with this rank, which all must agree on.
///
/// # Panics
/// If the workgroup has no such work-item.
#[inline]
#[track_caller]
pub fn broadcast<T: Pod>(value: T, rank: usize) -> T {
    assert!(rank < super::len(), "the workgroup has no work-item of that rank to broadcast from");
    let slot = lds!(T);
    if work_item::rank() == rank {
        slot.set(value);
    }
    barrier();
    let value = slot.get();
    barrier();
    value
}
