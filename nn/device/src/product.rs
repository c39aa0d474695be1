//! Products of a matrix of weights with one row of activations, which is most of decoding.
//!
//! A workgroup takes some neighbouring rows. A work-item takes two of them, so that each activation
//! that it reads serves twice, and a share of their columns. The weights are read non-temporally, which leaves
//! the activations and the code in the caches.
//!
//! ```
//! use wavesmith_device::prelude::*;
//! use wavesmith_nn_device::product::{self, Split};
//!
//! /// `y = relu(weights × x)`. The host launches `split.workgroups()`, with `Split::of_floats`.
//! #[kernel(workgroup = product::WORKGROUP)]
//! pub fn layer(split: Split, weights: &[Wide<bf16>], x: &[Wide<f32>], y: &[Slot<f32>]) {
//!     let sums = split.floats(weights, x);
//!     if let Some(row) = split.rows().nth(work_item::rank()) {
//!         y[row].set(sums.of(row).max(0.0));
//!     }
//! }
//! ```

use crate::Digits;
use crate::blocks::{Blocks, GROUP, Group, Quantized};
use core::ops::Range;
use wavesmith_device::memory::load_nontemporal;
use wavesmith_device::prelude::*;

/// The work-items in a workgroup.
pub const WORKGROUP: usize = 256;
/// For a kernel's option of this name. Without it, NVIDIA's compiler saves registers by putting loads off.
pub const WAVES_PER_EU: usize = if cfg!(wavesmith_family = "nvidia") { 4 } else { 1 };
/// The groups or chunks of each row that a work-item has in flight.
const IN_FLIGHT: usize = 4;
/// The most work-items that share a pair of rows. Every wave has as many.
const MOST_SHARING: usize = 32;
const FEWEST_ITEMS: usize = 1 << 15;
/// Of those that share a row of floats, this many add their sums up by shuffles.
const LANES: usize = 8;

/// How a matrix is divided among workgroups.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Split {
    rows: u32,
    columns: u32,
    /// A workgroup has two to this power of pairs of rows.
    pair_bits: u32,
}

impl Split {
    /// `sharing` work-items take each pair of rows.
    fn new(rows: usize, columns: usize, sharing: usize) -> Self {
        let [rows, columns] =
            [rows, columns].map(|len| u32::try_from(len).expect("a side is below 2^32"));
        Self { rows, columns, pair_bits: WORKGROUP.ilog2() - sharing.ilog2() }
    }

    /// For [`Self::quantized`].
    ///
    /// # Panics
    /// If a side is 2^32 or more.
    pub fn of_blocks(rows: usize, columns: usize) -> Self {
        // A work-item takes about four runs, or down to two if too few work-items would be left.
        let (runs, wanted) = (columns / GROUP / IN_FLIGHT, FEWEST_ITEMS / rows.div_ceil(2).max(1));
        Self::new(
            rows,
            columns,
            (runs / 4).max(wanted).next_power_of_two().min(runs / 2).clamp(2, MOST_SHARING),
        )
    }

    /// For [`Self::floats`].
    ///
    /// # Panics
    /// If a side is 2^32 or more.
    pub fn of_floats(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, (columns / 8 / (2 * IN_FLIGHT)).clamp(LANES, MOST_SHARING))
    }

    /// The workgroups to launch, along the grid's first axis.
    pub fn workgroups(&self) -> usize {
        (self.rows as usize).div_ceil(2 * self.pairs())
    }

    /// The rows and the columns.
    #[inline]
    pub fn shape(&self) -> [usize; 2] {
        [self.rows as usize, self.columns as usize]
    }

    #[inline]
    fn pairs(&self) -> usize {
        1 << (self.pair_bits % 8)
    }

    /// The calling workgroup's rows. They start at an even one, and are no more than its work-items.
    #[inline]
    pub fn rows(&self) -> Range<usize> {
        self.first() as usize
            ..self.first().wrapping_add(2 * self.pairs() as u32).min(self.rows) as usize
    }

    /// The first of those.
    #[inline]
    fn first(&self) -> u32 {
        (workgroup::id().x as u32) << (self.pair_bits % 8 + 1)
    }

    /// The work-items that share a pair.
    #[inline]
    fn sharing(&self) -> usize {
        WORKGROUP >> (self.pair_bits % 8)
    }

    /// The calling workgroup's sums, for weights in `blocks`. The whole workgroup calls it.
    #[inline]
    pub fn quantized<F: Quantized>(&self, blocks: &[Wide<u32>], x: &[Digits]) -> Sums {
        let ([rows, columns], rank) = (self.shape(), work_item::rank());
        let (weights, x) = (Blocks::<F>::new(blocks, rows, columns), &x[..columns / GROUP]);
        let (pair, turn) = (rank & (self.pairs() - 1), rank >> (self.pair_bits % 8));
        let (own, mut sums) = ((self.first() / 2) as usize + pair, [0.0; 2]);
        let mut add = |both: [Group<F>; 2], x: &Digits| {
            let x = x.load();
            sums = tuning::array(|row| both[row].dot(&x, sums[row]));
        };
        // A run of neighbouring groups needs one check of its bounds, and one address.
        let (runs, rest) = x.as_chunks::<IN_FLIGHT>();
        let (is_real, mut run) = (2 * own < rows, turn as u32);
        while is_real && let Some(x) = runs.get(run as usize) {
            tuning::unroll_by::<1>();
            let groups = weights.pairs::<IN_FLIGHT>(own, run as usize);
            tuning::schedule_barrier();
            tuning::repeat::<IN_FLIGHT>(|group| add(groups[group], &x[group]));
            run += self.sharing() as u32;
        }
        let mut group = turn as u32;
        while is_real && let Some(x) = rest.get(group as usize) {
            tuning::unroll_by::<1>();
            add(weights.pairs::<1>(own, IN_FLIGHT * runs.len() + group as usize)[0], x);
            group += self.sharing() as u32;
        }
        self.join(Some((turn, pair, sums)), self.sharing())
    }

    /// The calling workgroup's sums, for `f16`, `bf16` or `f32` weights in row-major order. A row has
    /// a multiple of 8. The whole workgroup calls it.
    ///
    /// # Panics
    /// If the split is not one of floats.
    #[inline]
    pub fn floats<T: Float<Wide = f32>>(&self, weights: &[Wide<T>], x: &[Wide<f32>]) -> Sums {
        self.floats_after(None, weights, x)
    }

    /// The same with [the RMS norm](crate::rms_norm) of `x`, which is worked out on the way.
    #[inline]
    pub fn floats_of_norm<T: Float<Wide = f32>>(
        &self,
        weights: &[Wide<T>],
        x: &[Wide<f32>],
        gain: &[Wide<f32>],
        epsilon: f32,
    ) -> Sums {
        self.floats_after(Some((gain, epsilon)), weights, x)
    }

    #[inline]
    fn floats_after<T: Float<Wide = f32>>(
        &self,
        norm: Option<(&[Wide<f32>], f32)>,
        weights: &[Wide<T>],
        x: &[Wide<f32>],
    ) -> Sums {
        assert!((LANES..=MOST_SHARING).contains(&self.sharing()), "floats need `Split::of_floats`");
        let ([rows, columns], rank, width) = (self.shape(), work_item::rank(), Wide::<T>::LEN);
        let (pair, turn) = (rank >> self.sharing().trailing_zeros(), rank & (self.sharing() - 1));
        let (first, len, per_chunk) =
            (self.first() as usize + 2 * pair, columns / width, width / 4);
        let both: [_; 2] =
            tuning::array(|row| &weights[(first + row).min(rows - 1) * len..][..len]);
        let (x, gain) = (&x[..len * per_chunk], &norm.map_or(x, |norm| norm.0)[..len * per_chunk]);
        let (mut sums, mut squares) = ([0.0; 2], 0.0);
        let mut add = |pair: [Wide<T>; 2], x: &[Wide<f32>], gain: &[Wide<f32>]| {
            let [x, gain]: [[_; 2]; 2] =
                [x, gain].map(|it| tuning::array(|half| it[half % per_chunk].load()));
            tuning::repeat::<8>(|at| {
                if at < width {
                    let (x, gain) = (x[at / 4][at % 4], gain[at / 4][at % 4]);
                    let factor = if norm.is_some() { x * gain } else { x };
                    sums = tuning::array(|row| {
                        Number::mul_add(pair[row][at].widen(), factor, sums[row])
                    });
                    squares = Number::mul_add(x, x, squares);
                }
            });
        };
        // Neighbouring lanes take a run together, which needs one check of its bounds, and one address.
        const RUN: usize = LANES * IN_FLIGHT;
        let ([even, odd], mut run) =
            (both.map(|row| row.as_chunks::<RUN>().0), (turn / LANES) as u32);
        while let (Some(even), Some(odd)) = (even.get(run as usize), odd.get(run as usize)) {
            tuning::unroll_by::<1>();
            let [x, gain] =
                [x, gain].map(|it| &it[run as usize * RUN * per_chunk..][..RUN * per_chunk]);
            let at = |step| step * LANES + turn % LANES;
            let pairs: [_; IN_FLIGHT] =
                tuning::array(|step| [&even[at(step)], &odd[at(step)]].map(load_nontemporal));
            tuning::schedule_barrier();
            tuning::repeat::<IN_FLIGHT>(|step| {
                add(pairs[step], &x[at(step) * per_chunk..], &gain[at(step) * per_chunk..]);
            });
            run += (self.sharing() / LANES) as u32;
        }
        for chunk in (len / RUN * RUN + turn..len).step_by(self.sharing()) {
            tuning::unroll_by::<1>();
            let at = chunk * per_chunk;
            add(both.map(|row| load_nontemporal(&row[chunk])), &x[at..], &gain[at..]);
        }

        let total = |own: f32| wave::segments::<LANES>().reduce(own, op::Sum);
        let scale = norm.map_or(1.0, |(_, epsilon)| {
            let (mut squares, mut apart) = (total(squares), LANES);
            while apart < self.sharing() {
                (squares, apart) = (squares + wave::shuffle_xor(squares, apart), 2 * apart);
            }
            Float::rsqrt(squares / self.columns as f32 + epsilon)
        });
        let sums = sums.map(|sum| total(sum) * scale);
        self.join(
            turn.is_multiple_of(LANES).then_some((turn / LANES, pair, sums)),
            self.sharing() / LANES,
        )
    }

    /// Each row's sum is in `parts`. A work-item may give one part of one pair.
    #[inline]
    fn join(&self, own: Option<(usize, usize, [f32; 2])>, parts: usize) -> Sums {
        let staged = lds!([f32; 2]; WORKGROUP);
        if let Some((part, pair, sums)) = own {
            staged[(part * self.pairs() + pair) % WORKGROUP].set(sums);
        }
        workgroup::barrier();
        let (pitch, staged) = (2 * self.pairs(), Slot::cast_slice(staged));
        Sums { staged, first: self.first(), pitch, parts }
    }
}

/// A workgroup's results, which any of its work-items can read. A second product in the same kernel
/// overwrites them, so put a barrier before it.
pub struct Sums {
    staged: &'static [Lds<f32>],
    first: u32,
    pitch: usize,
    parts: usize,
}

impl Sums {
    /// The sum of one of [`Split::rows`].
    #[inline]
    pub fn of(&self, row: usize) -> f32 {
        let (mut place, mut sum) = ((row as u32).wrapping_sub(self.first), 0.0);
        for _ in 0..self.parts as u32 {
            tuning::unroll_by::<4>();
            sum += self.staged[place as usize % (2 * WORKGROUP)].get();
            place += self.pitch as u32;
        }
        sum
    }
}
