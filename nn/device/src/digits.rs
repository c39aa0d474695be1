//! Activations as 8-bit integers, which is how they meet quantised weights.

use wavesmith_device::bytemuck::cast;
use wavesmith_device::prelude::*;

/// A [group](crate::blocks::GROUP) of activations, each rounded to one of 255 multiples of a scale.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Digits {
    words: [Wide<u32>; 2],
    /// The scale, the sums of the two halves' digits, and the sum of all that they stand for.
    summary: Wide<u32>,
}

impl Digits {
    /// The words of one.
    pub const WORDS: usize = size_of::<Self>() / 4;

    /// Rounds a chunk of four values, and stores it in `groups`, which are [`Digits`] as words. `chunk`
    /// counts from their start. Eight neighbouring lanes call it together, with a group's chunks in order.
    #[inline]
    pub fn store(values: Wide<f32>, chunk: usize, groups: &[Slot<u32>]) {
        let own = values.iter().fold(0.0, |most: f32, value| most.max_or_nan(Float::abs(*value)));
        let most = wave::segments::<8>().reduce(own, op::Max);
        // The reciprocal of a smaller one could overflow.
        let per_unit = if most > 1e-36 { 127.0 / most } else { 0.0 };
        let digits: [i32; 4] =
            tuning::array(|at| Float::round_ties_even(values[at] * per_unit) as i32);
        let half = wave::segments::<4>().reduce(digits.iter().sum::<i32>(), op::Sum);
        let other = wave::segments::<8>().shuffle_xor(half, 4);

        let group = &groups[chunk / 8 * Self::WORDS..][..Self::WORDS];
        group[chunk % 8].set(cast(digits.map(|digit| digit as i8)));
        if chunk.is_multiple_of(8) {
            let scale = most * (1.0 / 127.0);
            let summary = [cast(scale), half, other, cast(scale * (half + other) as f32)];
            tuning::repeat::<4>(|at| group[8 + at].set(summary[at] as u32));
        }
    }

    /// A copy, made with wide accesses.
    #[inline]
    pub fn load(&self) -> Self {
        Self { words: tuning::array(|half| self.words[half].load()), summary: self.summary.load() }
    }

    /// Four neighbouring digits.
    #[inline]
    pub(crate) fn word(&self, at: usize) -> [i8; 4] {
        cast(self.words[at / 4][at % 4])
    }

    #[inline]
    pub(crate) fn scale(&self) -> f32 {
        cast(self.summary[0])
    }

    /// The sum of the digits in each half.
    #[inline]
    pub(crate) fn sums(&self) -> [i32; 2] {
        [self.summary[1] as i32, self.summary[2] as i32]
    }

    /// The sum of the rounded values.
    #[inline]
    pub(crate) fn total(&self) -> f32 {
        cast(self.summary[3])
    }
}
