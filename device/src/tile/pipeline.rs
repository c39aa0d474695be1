//! The loop in which later tiles travel from memory while earlier ones are used.

use super::copy::{Copier, InFlight, wave_among};
use super::element::TileElement;
use super::layout::{Chunk, Tile};
use super::matrix::{Major, Matrix};
use super::schedule::IS_REQUESTED;
use crate::arch::staging;
use crate::lds::Lds;
use crate::matrix::require_whole_wave;
use crate::tuning::{self, repeat_for};
use crate::workgroup;
use bytemuck::Zeroable;
use core::marker::PhantomData;

/// With this, the compiler knows that a step times a tile's side has 31 bits.
const MOST_STEPS: u32 = 1 << 23;

/// Brings a pair of [`Tile`]s into LDS for each step of a loop, by a workgroup of `WORKGROUP` work-items.
///
/// LDS holds `STAGES` pairs, from 1 to 5. With one, the next pair waits in registers, and a step
/// has two barriers. With more it has one, and on CDNA 4 and NVIDIA GPUs the copies go straight to
/// LDS if they need no transposing. Only NVIDIA GPUs gain from more than two.
pub struct Pipeline<A, B, const WORKGROUP: usize, const STAGES: usize>(PhantomData<(A, B)>);

impl<
    T: TileElement,
    U: TileElement,
    O: Major,
    P: Major,
    const A_LINES: usize,
    const A_DEPTH: usize,
    const B_LINES: usize,
    const B_DEPTH: usize,
    const WORKGROUP: usize,
    const STAGES: usize,
> Pipeline<Tile<T, A_LINES, A_DEPTH, O>, Tile<U, B_LINES, B_DEPTH, P>, WORKGROUP, STAGES>
{
    /// The chunks of LDS that it takes.
    pub const LDS_LEN: usize = STAGES * (Self::A_LEN + Tile::<U, B_LINES, B_DEPTH, P>::LDS_LEN);
    const A_LEN: usize = Tile::<T, A_LINES, A_DEPTH, O>::LDS_LEN;
    /// How many steps a copy is ahead of its use.
    const AHEAD: usize = {
        assert!(STAGES >= 1 && STAGES <= 5, "a pipeline has from 1 to 5 stages");
        if STAGES == 1 { 1 } else { STAGES - 1 }
    };

    /// Calls `body(step, a, b)` for each of `0..steps`, with the tiles at the corners of the two
    /// matrices that `sources(step)` gives. Unless there are none, it starts and ends with a barrier.
    ///
    /// # Panics
    /// If `lds` is shorter than [`Self::LDS_LEN`], the workgroup is not of `WORKGROUP` work-items, or
    /// there are 2^23 steps.
    #[inline]
    #[track_caller]
    pub fn run<'a>(
        lds: &'static [Lds<Chunk>],
        steps: usize,
        sources: impl Fn(usize) -> (Matrix<'a, T, O>, Matrix<'a, U, P>),
        mut body: impl FnMut(usize, Tile<T, A_LINES, A_DEPTH, O>, Tile<U, B_LINES, B_DEPTH, P>),
    ) {
        assert!(
            lds.len() >= Self::LDS_LEN,
            "the LDS is too short for its tiles; declare `LDS_LEN` chunks"
        );
        assert!(steps < MOST_STEPS as usize, "a pipeline has 2^23 steps; take a part of the depth");
        let (steps, wave) = (steps as u32, wave_among::<WORKGROUP>());
        let firsts = (Tile::new(lds), Tile::new(&lds[Self::A_LEN..]));
        let tiles = |stage: u32| {
            let (bytes, (mut a, mut b)) =
                (stage * (Self::LDS_LEN / STAGES * size_of::<Chunk>()) as u32, firsts);
            (a.stage, b.stage) = (bytes, bytes);
            (a, b)
        };
        // Copies past the last step bring zeros, which keeps a branch out of the loop.
        let begin = |step: u32, stage: u32, in_flight: &mut [InFlight; 2]| {
            let from = sources((step.min(steps - 1) % MOST_STEPS) as usize);
            (from, Self::begin(tiles(stage), &from, (step < steps, wave), in_flight))
        };
        if steps == 0 {
            return;
        }
        workgroup::barrier();
        let mut in_flight = <[InFlight; 2]>::zeroed();
        let (mut from, needs_patch) = begin(0, 0, &mut in_flight);
        let mut patches = u32::from(needs_patch);
        repeat_for(Self::AHEAD - 1, |step| {
            Self::finish(tiles(step as u32), &from, &in_flight);
            let needs_patch;
            (from, needs_patch) = begin(step as u32 + 1, step as u32 + 1, &mut in_flight);
            patches |= u32::from(needs_patch) << (step + 1);
        });

        let (mut step, mut stage, mut free) = (0, 0, Self::AHEAD as u32 - 1);
        while step != steps {
            tuning::unroll_by::<1>();
            Self::finish(tiles(free), &from, &in_flight);
            Self::wait(Self::AHEAD - 1);
            let (a, b) = tiles(stage);
            if patches & 1 != 0 {
                let from = sources((step % MOST_STEPS) as usize);
                Copier::<_, WORKGROUP>::patch(a, &from.0);
                Copier::<_, WORKGROUP>::patch(b, &from.1);
                workgroup::barrier();
            }
            if !cfg!(target_arch = "nvptx64") {
                // This stands in for the checks in `body`, which would part it from the copies.
                require_whole_wave();
            }
            free = if stage == 0 { STAGES as u32 - 1 } else { stage - 1 };
            // A copy with a step to spare can follow the body, whose first reads are then not held up.
            let copies_last =
                const { cfg!(target_arch = "nvptx64") && STAGES > 2 && Self::ARE_ALL_DIRECT };
            if copies_last {
                body(step as usize, a, b);
            }
            patches >>= 1;
            // Copying zeros would be much of the work of a short loop over small tiles.
            let may_branch =
                const { cfg!(target_arch = "nvptx64") && STAGES == 2 && A_LINES + B_LINES <= 128 };
            if !may_branch || step + 1 != steps {
                let needs_patch;
                (from, needs_patch) = begin(step + Self::AHEAD as u32, free, &mut in_flight);
                patches |= u32::from(needs_patch) << (Self::AHEAD - 1);
            }
            if const { !(IS_REQUESTED && T::USES_MATRIX_CORES) } {
                // The scheduler would put off the loads until their values are wanted.
                tuning::schedule_barrier();
            }
            if !copies_last {
                body(step as usize, a, b);
            }
            (step, stage) = (step + 1, if stage + 1 == STAGES as u32 { 0 } else { stage + 1 });
            if const { STAGES == 1 } {
                workgroup::barrier();
            }
        }
        if const { STAGES > 1 } {
            Self::wait(0);
        }
    }

    #[inline]
    fn begin(
        tiles: (Tile<T, A_LINES, A_DEPTH, O>, Tile<U, B_LINES, B_DEPTH, P>),
        from: &(Matrix<'_, T, O>, Matrix<'_, U, P>),
        by: (bool, usize),
        [a, b]: &mut [InFlight; 2],
    ) -> bool {
        let needs_patch = Copier::<_, WORKGROUP>::begin::<STAGES>(tiles.0, &from.0, by, a)
            | Copier::<_, WORKGROUP>::begin::<STAGES>(tiles.1, &from.1, by, b);
        if const { Self::HAS_DIRECT_COPIES } {
            staging::commit();
        }
        needs_patch
    }

    #[inline]
    fn finish(
        tiles: (Tile<T, A_LINES, A_DEPTH, O>, Tile<U, B_LINES, B_DEPTH, P>),
        from: &(Matrix<'_, T, O>, Matrix<'_, U, P>),
        [a, b]: &[InFlight; 2],
    ) {
        Copier::<_, WORKGROUP>::finish::<STAGES>(tiles.0, &from.0, a);
        Copier::<_, WORKGROUP>::finish::<STAGES>(tiles.1, &from.1, b);
    }

    const ARE_DIRECT: [bool; 2] = [
        STAGES > 1 && Copier::<Tile<T, A_LINES, A_DEPTH, O>, WORKGROUP>::CAN_BE_DIRECT,
        STAGES > 1 && Copier::<Tile<U, B_LINES, B_DEPTH, P>, WORKGROUP>::CAN_BE_DIRECT,
    ];
    const HAS_DIRECT_COPIES: bool = Self::ARE_DIRECT[0] || Self::ARE_DIRECT[1];
    const ARE_ALL_DIRECT: bool = Self::ARE_DIRECT[0] && Self::ARE_DIRECT[1];

    /// Waits until the workgroup's copies have arrived, but for the last few.
    #[inline]
    fn wait(copies_left: usize) {
        if const { Self::HAS_DIRECT_COPIES } {
            staging::wait_for_copies(copies_left);
        }
        workgroup::barrier();
    }
}
