use super::{Lanes, collective, lane};
use crate::op::{Operator, Scan};
use crate::{WAVE_SIZE, arch, words};
use bytemuck::Pod;

/// Splits the wave into runs of `WIDTH` lanes, each of which acts as a wave of its own. `WIDTH` is
/// a power of two, at most [`WAVE_SIZE`].
///
/// ```
/// # use wavesmith_device::prelude::*;
/// fn share_of_my_sixteen(x: f32) -> f32 {
///     x / wave::segments::<16>().reduce(x, op::Sum)
/// }
/// ```
#[inline]
pub const fn segments<const WIDTH: usize>() -> Segments<WIDTH> {
    const {
        assert!(
            WIDTH.is_power_of_two() && WIDTH <= WAVE_SIZE,
            "a segment's width must be a power of two, at most `WAVE_SIZE`"
        );
    }
    Segments(())
}

/// A wave split into runs of `WIDTH` lanes; see [`segments`].
#[derive(Debug, Clone, Copy)]
pub struct Segments<const WIDTH: usize>(());

impl<const WIDTH: usize> Segments<WIDTH> {
    /// The calling lane's place in its segment.
    #[inline]
    pub fn lane(self) -> usize {
        lane() % WIDTH
    }

    /// The `value` of the segment's lane `source`, modulo `WIDTH`. An inactive lane gives an
    /// arbitrary value.
    #[inline]
    pub fn shuffle<T: Pod>(self, value: T, source: usize) -> T {
        let source = (lane() & !(WIDTH - 1) | source & (WIDTH - 1)) as u32;
        words::map(value, |word| arch::shuffle(word, source))
    }

    /// The `value` of the lane `distance` below, or this lane's own if the segment has none.
    #[inline]
    pub fn shuffle_up<T: Pod>(self, value: T, distance: usize) -> T {
        self.shuffle(value, self.lane().checked_sub(distance).unwrap_or(self.lane()))
    }

    /// The `value` of the lane `distance` above, or this lane's own if the segment has none.
    #[inline]
    pub fn shuffle_down<T: Pod>(self, value: T, distance: usize) -> T {
        self.shuffle_within(value, self.lane() + distance.min(WIDTH))
    }

    /// The `value` of lane `lane() ^ bits`, or this lane's own if the segment has none.
    #[inline]
    pub fn shuffle_xor<T: Pod>(self, value: T, bits: usize) -> T {
        self.shuffle_within(value, self.lane() ^ bits)
    }

    #[inline]
    fn shuffle_within<T: Pod>(self, value: T, source: usize) -> T {
        self.shuffle(value, if source < WIDTH { source } else { self.lane() })
    }

    /// The values of the segment's active lanes, combined in lane order. Each gets the result.
    #[inline]
    pub fn reduce<T: Pod>(self, value: T, op: impl Operator<T>) -> T {
        collective::reduce::<WIDTH, T, _>(Lanes::Any, value, op)
    }

    /// The inclusive scan, exclusive scan and total of the segment's active lanes.
    #[inline]
    pub fn scan<T: Pod>(self, value: T, op: impl Operator<T>) -> Scan<T> {
        collective::scan::<WIDTH, T, _>(Lanes::Any, value, op)
    }
}
