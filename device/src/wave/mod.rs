//! The calling work-item's wave (a warp, in HIP): its lanes run each instruction together.
//!
//! Everything here concerns the *active* lanes, those that reach the same call together. So it is
//! right in a partial wave and inside divergent code.
//!
//! ```
//! # use wavesmith_device::prelude::*;
//! /// Reserves consecutive places for the lanes that want one, with one atomic for the wave.
//! fn reserve(next: &Atomic<u32>, wanted: bool) -> usize {
//!     let takers = wave::ballot(wanted);
//!     let mut start = 0;
//!     if wave::is_first() {
//!         start = next.fetch_add(takers.count() as u32, Relaxed);
//!     }
//!     wave::read_first_lane(start) as usize + takers.rank()
//! }
//! ```

mod collective;
mod mask;
mod segments;
pub mod whole;

#[doc(inline)]
pub use crate::arch::dpp;
pub(crate) use collective::Lanes;
pub use mask::LaneMask;
pub use segments::{Segments, segments};

use crate::number::Number;
use crate::op::{Operator, Scan, Sum};
use crate::{WAVE_SIZE, arch, own_workgroup, words, work_item};
use bytemuck::Pod;

const WHOLE: Segments<WAVE_SIZE> = segments();

/// The calling work-item's lane, below [`WAVE_SIZE`].
#[inline]
#[doc(alias = "__lane_id")]
pub fn lane() -> usize {
    arch::lane_id() as usize
}

/// The wave's place in its workgroup, below [`workgroup::waves`](crate::workgroup::waves).
#[inline]
pub fn id() -> usize {
    let id = arch::uniform((work_item::rank() / WAVE_SIZE) as u32) as usize;
    // SAFETY: it is the id that one of this workgroup's work-items computed.
    unsafe { core::hint::assert_unchecked(id < own_workgroup::waves()) };
    id
}

/// The number of work-items in the wave, active or not. Only a workgroup's last can be short.
#[inline]
pub fn len() -> usize {
    if own_workgroup::has_whole_waves() {
        WAVE_SIZE
    } else {
        (own_workgroup::len() - id() * WAVE_SIZE).min(WAVE_SIZE)
    }
}

/// The active lanes in which `predicate` is true.
#[inline]
#[doc(alias = "__ballot")]
pub fn ballot(predicate: bool) -> LaneMask {
    LaneMask(arch::ballot(predicate))
}

/// The active lanes.
#[inline]
#[doc(alias = "__activemask")]
pub fn active() -> LaneMask {
    ballot(true)
}

/// Whether `predicate` is true in any active lane.
#[inline]
#[doc(alias = "__any")]
pub fn any(predicate: bool) -> bool {
    !ballot(predicate).is_empty()
}

/// Whether `predicate` is true in every active lane.
#[inline]
#[doc(alias = "__all")]
pub fn all(predicate: bool) -> bool {
    !any(!predicate)
}

/// The number of active lanes below this one.
#[inline]
pub fn rank() -> usize {
    active().rank()
}

/// True in exactly one active lane, the lowest.
#[inline]
pub fn is_first() -> bool {
    rank() == 0
}

/// The active lanes whose `value` has the same low `bits` bits as this one's. It takes one ballot
/// for each bit.
#[inline]
#[doc(alias = "__match_any_sync")]
pub fn peers(value: u32, bits: u32) -> LaneMask {
    let others = (0..bits.min(u32::BITS))
        .fold(LaneMask::NONE, |others, bit| others | LaneMask(arch::lanes_differing(value, bit)));
    active() & !others
}

/// One lane's `value`. `lane` is taken from the first active lane, modulo [`WAVE_SIZE`]; to read
/// a different one in each, [`shuffle`]. An inactive lane gives an arbitrary value.
#[inline]
#[doc(alias = "__builtin_amdgcn_readlane")]
pub fn read_lane<T: Pod>(value: T, lane: usize) -> T {
    let lane = arch::read_first_lane((lane % WAVE_SIZE) as u32);
    words::map(value, |word| arch::read_lane(word, lane))
}

/// The first active lane's `value`. The compiler then keeps it in scalar registers.
#[inline]
#[doc(alias = "__builtin_amdgcn_readfirstlane")]
pub fn read_first_lane<T: Pod>(value: T) -> T {
    words::map(value, arch::read_first_lane)
}

/// The first active lane's `value` in the lane that it names, and `others` in the rest.
#[inline]
pub fn write_lane<T: Pod>(value: T, lane: usize, others: T) -> T {
    // The instruction of this name would also overwrite a lane that is on another branch.
    let (value, lane) = (read_first_lane(value), read_first_lane((lane % WAVE_SIZE) as u32));
    if arch::lane_id() == lane { value } else { others }
}

/// The `value` of lane `source`, modulo [`WAVE_SIZE`]. An inactive lane gives an arbitrary value.
///
/// For shuffles with a width, see [`segments`].
#[inline]
#[doc(alias = "__shfl")]
pub fn shuffle<T: Pod>(value: T, source: usize) -> T {
    WHOLE.shuffle(value, source)
}

/// The `value` of the lane `distance` below, or this lane's own if there is none.
#[inline]
#[doc(alias = "__shfl_up")]
pub fn shuffle_up<T: Pod>(value: T, distance: usize) -> T {
    WHOLE.shuffle_up(value, distance)
}

/// The `value` of the lane `distance` above, or this lane's own if there is none.
#[inline]
#[doc(alias = "__shfl_down")]
pub fn shuffle_down<T: Pod>(value: T, distance: usize) -> T {
    WHOLE.shuffle_down(value, distance)
}

/// The `value` of lane `lane() ^ bits`, or this lane's own if there is none.
#[inline]
#[doc(alias = "__shfl_xor")]
pub fn shuffle_xor<T: Pod>(value: T, bits: usize) -> T {
    WHOLE.shuffle_xor(value, bits)
}

/// Makes what each lane wrote before visible to the wave's other lanes after.
#[inline]
#[doc(alias = "__syncwarp")]
pub fn barrier() {
    arch::wave_barrier();
}

/// The active lanes' values, combined in lane order. Each gets the result.
#[inline]
#[doc(alias = "warp_reduce")]
pub fn reduce<T: Pod>(value: T, op: impl Operator<T>) -> T {
    WHOLE.reduce(value, op)
}

/// The sum of the active lanes' values. Each gets the result.
#[inline]
pub fn sum<T: Number>(value: T) -> T {
    reduce(value, Sum)
}

/// The inclusive scan, exclusive scan and total of the active lanes' values.
#[inline]
#[doc(alias = "warp_scan")]
pub fn scan<T: Pod>(value: T, op: impl Operator<T>) -> Scan<T> {
    WHOLE.scan(value, op)
}

/// The values of the active lanes up to and including this one, combined.
#[inline]
pub fn inclusive_scan<T: Pod>(value: T, op: impl Operator<T>) -> T {
    scan(value, op).inclusive
}

/// `initial` and the values of the active lanes below this one, combined.
#[inline]
pub fn exclusive_scan<T: Pod>(value: T, initial: T, op: impl Operator<T>) -> T {
    scan(value, op).exclusive_from(initial, op)
}
