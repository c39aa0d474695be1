//! Reduce and scan on shuffles, over runs of `WIDTH` lanes. Every lane of the wave must take part,
//! and each shuffle waits for them all.

use super::lanes::{LAST_LANE, Mask, lane_id};
use crate::{WAVE_SIZE, words};
use bytemuck::Pod;

/// There are no rows.
pub(crate) const ROW_SIZE: usize = WAVE_SIZE;

nvvm! {
    fn shuffle_up(Mask, u32, u32, u32) -> u32 = "shfl.sync.up.i32";
    fn shuffle_xor(Mask, u32, u32, u32) -> u32 = "shfl.sync.bfly.i32";
}

/// The word of the lane below. Lane 0 gets its own.
#[inline]
pub(crate) fn previous_lane(word: u32) -> u32 {
    shuffle_up(Mask::MAX, word, 1, 0)
}

#[inline]
pub(crate) fn reduce_commutative<const WIDTH: usize, T: Pod>(
    mut value: T,
    combine: impl Fn(T, T) -> T,
) -> T {
    for step in 0..WIDTH.ilog2() {
        super::link::unroll(0);
        let other = words::map(value, |word| shuffle_xor(Mask::MAX, word, 1 << step, LAST_LANE));
        value = combine(other, value);
    }
    value
}

/// `combine` sees only neighbouring runs of values, in order.
#[inline]
pub(crate) fn inclusive_scan<const WIDTH: usize, T: Pod>(
    mut value: T,
    _identity: Option<T>,
    combine: impl Fn(T, T) -> T,
) -> T {
    for step in 0..WIDTH.ilog2() {
        super::link::unroll(0);
        let before = words::map(value, |word| shuffle_up(Mask::MAX, word, 1 << step, 0));
        if lane_id() % WIDTH as u32 >= 1 << step {
            value = combine(before, value);
        }
    }
    value
}
