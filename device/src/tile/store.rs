//! Storing sums. Each wave passes them through LDS, so that its lanes write whole lines of the cache.

use super::layout::{CHUNK, Chunk};
use super::matrix::Matrix;
use super::sums::Sums;
use crate::arch::matrix::LANE_LINES;
use crate::arch::{self, Access, staging};
use crate::lds::Lds;
use crate::matrix::layout::{NEIGHBOURS, SUMS_RUN};
use crate::matrix::{SIZE, require_whole_wave};
use crate::memory::{self, Slot};
use crate::number::Real;
use crate::tuning::{self, repeat_for};
use crate::{WAVE_SIZE, wave, workgroup};
use bytemuck::Pod;
use core::hint::assert_unchecked;

#[repr(C, align(16))]
#[derive(Clone, Copy)]
struct Aligned<T>(T);

impl<S: Real, const DOWN: usize, const ACROSS: usize, const WAVES_ACROSS: usize>
    Sums<S, DOWN, ACROSS, WAVES_ACROSS>
{
    /// The blocks that pass through LDS together.
    const WIDE: usize =
        if ACROSS * SIZE * size_of::<S>() > 256 { 256 / SIZE / size_of::<S>() } else { ACROSS };
    /// The padding puts neighbouring rows in different banks.
    const PITCH: usize = Self::WIDE * SIZE + CHUNK / size_of::<S>();
    const LDS_LEN_OF_A_WAVE: usize = SIZE * Self::PITCH * size_of::<S>() / CHUNK;

    /// The chunks of LDS for a `workgroup` of this size to keep `tiles` chunks of factors in, and then
    /// to [`store`](Self::store) through. That takes at most 272 for each wave.
    pub const fn lds_len(workgroup: usize, tiles: usize) -> usize {
        let stored = workgroup.div_ceil(WAVE_SIZE) * Self::LDS_LEN_OF_A_WAVE;
        if tiles > stored { tiles } else { stored }
    }

    /// Writes `finish(row, column, sum)` for each sum that is within `out`, in stores of up to 16 bytes.
    /// No other wave may be using `lds`: after a pipeline's last step, none is.
    ///
    /// # Panics
    /// If `lds` is shorter than [`Self::lds_len`] says.
    #[inline]
    #[track_caller]
    pub fn store<U: Pod>(
        &self,
        lds: &[Lds<Chunk>],
        out: Matrix<'_, Slot<U>>,
        finish: impl Fn(usize, usize, S) -> U,
    ) {
        const { assert!(size_of::<S>() >= 4, "store sums of 4 or 8 bytes, and narrow them in `finish`") };
        require_whole_wave();
        let fits = lds.len() >= workgroup::waves() * Self::LDS_LEN_OF_A_WAVE;
        assert!(fits, "the LDS is too short to store sums; declare `Sums::lds_len` chunks");
        let own = lds
            .as_ptr()
            .wrapping_add(self.wave as usize * Self::LDS_LEN_OF_A_WAVE)
            .cast_mut()
            .cast::<S>();
        let (first_row, first_column) = self.corner();
        repeat_for(DOWN * ACROSS / Self::WIDE, |pass| {
            let (down, across) = (pass * Self::WIDE / ACROSS, pass * Self::WIDE % ACROSS);
            let corner = (first_row + down * SIZE, first_column + across * SIZE);
            // SAFETY: the wave's LDS has room for the blocks.
            unsafe {
                self.spread(down, across, own);
                staging::whole_wave_barrier();
                match const { (size_of::<S>(), size_of::<U>()) } {
                    (_, ..4) => Self::write::<U, 8>(own, &out, corner, &finish),
                    (4, _) | (_, 4) => Self::write::<U, 4>(own, &out, corner, &finish),
                    _ => Self::write::<U, 2>(own, &out, corner, &finish),
                }
                staging::whole_wave_barrier();
            }
        });
    }

    /// Writes [`Self::WIDE`] blocks to LDS, by rows.
    #[inline]
    unsafe fn spread(&self, down: usize, first: usize, lds: *mut S) {
        let together = NEIGHBOURS.min(CHUNK / size_of::<S>());
        repeat_for(Self::WIDE, |across| {
            let block = Aligned(self.blocks[down][first + across]);
            repeat_for(LANE_LINES * SUMS_RUN / together, |piece| {
                let (row, column) = Self::position(0, across, piece * together);
                // SAFETY: the piece is within the block and the LDS, and both are aligned for it.
                unsafe {
                    let (from, to) = (
                        block.0.as_ptr().add(piece * together),
                        lds.add(row * Self::PITCH + column),
                    );
                    arch::copy_piece(
                        Access::Aligned,
                        together * size_of::<S>(),
                        from.cast(),
                        to.cast(),
                    );
                }
            });
        });
    }

    /// Writes the rows in LDS to `out`: in runs of `RUN` elements if it can, and else one by one.
    #[inline]
    unsafe fn write<U: Pod, const RUN: usize>(
        lds: *const S,
        out: &Matrix<'_, Slot<U>>,
        corner: (usize, usize),
        finish: &impl Fn(usize, usize, S) -> U,
    ) {
        let part = out.skip(corner.0, corner.1);
        let finish =
            |row: usize, column: usize, sum| finish(corner.0 + row, corner.1 + column, sum);
        let starts = out.start.addr() | (out.stride as usize).wrapping_mul(size_of::<U>());
        let is_whole = part.run_len.min((Self::WIDE * SIZE) as u32).is_multiple_of(RUN as u32);
        // SAFETY: the caller's contract, and a single element is always whole and aligned.
        unsafe {
            if is_whole & starts.is_multiple_of(alignment::<[U; RUN]>()) {
                Self::write_runs::<U, RUN>(lds, &part, finish);
            } else {
                Self::write_runs::<U, 1>(lds, &part, finish);
            }
        }
    }

    /// # Safety
    /// Each run is wholly inside `out` or outside it. Runs of several elements have their [`alignment`].
    #[inline]
    unsafe fn write_runs<U: Pod, const RUN: usize>(
        lds: *const S,
        out: &Matrix<'_, Slot<U>>,
        finish: impl Fn(usize, usize, S) -> U,
    ) {
        let in_a_row = Self::WIDE * SIZE / RUN;
        let (side_by_side, lane) = (in_a_row.min(WAVE_SIZE) as u32, wave::lane() as u32);
        let (first, step) = (lane / side_by_side, WAVE_SIZE as u32 / side_by_side);
        repeat_for(in_a_row.div_ceil(WAVE_SIZE), |turn| {
            let column = (lane % side_by_side + (turn * WAVE_SIZE) as u32) * RUN as u32;
            let rows = if column < out.run_len { out.runs.min(SIZE as u32) } else { 0 };
            let (mut row, mut to) = (first, out.skip(first as usize, column as usize).start);
            while row < rows {
                tuning::unroll_by::<1>();
                let from = lds.wrapping_add((row * Self::PITCH as u32 + column) as usize);
                let finished =
                    |index: usize, sum| finish(row as usize, column as usize + index, sum);
                // SAFETY: the run is within the LDS, and the caller vouches for its slots.
                unsafe {
                    if const { RUN == 1 } {
                        let value = finished(0, memory::read(Access::Aligned, from));
                        memory::write(Access::Aligned, to.cast_mut().cast(), value);
                    } else {
                        let sums =
                            memory::read(Access::Aligned, from.cast::<Aligned<[S; RUN]>>()).0;
                        let values: [U; RUN] = tuning::array(|index| finished(index, sums[index]));
                        assert_unchecked(to.addr().is_multiple_of(alignment::<[U; RUN]>()));
                        memory::write(Access::Unaligned, to.cast_mut().cast(), values);
                    }
                }
                (row, to) =
                    (row + step, to.wrapping_offset(out.stride.wrapping_mul(step as isize)));
            }
        });
    }
}

/// What the address of a `T` must be a multiple of, for it to be written in the widest pieces.
#[inline]
const fn alignment<T>() -> usize {
    if arch::HAS_UNALIGNED_ACCESS { 1 } else { memory::largest_piece(size_of::<T>()) }
}
