//! Maps whose inputs lie along one axis, and whose output along another.
//!
//! A workgroup computes a tile in the inputs' order, leaves it in LDS, and stores it in the output's.
//! The plan's columns are the inputs' axis, and its rows the output's.

use super::kernel::read;
use super::plan::{Plan, Stint};
use super::{Batch, Map, width};
use crate::MAX_INPUTS;
use crate::chunk::{self, Mode, sealed::Tuple};
use crate::launch::{Planned, WORKGROUP};
use crate::walk::{OPERANDS, OUTPUT, advance};
use core::marker::PhantomData;
use wavesmith_device::bytemuck::Zeroable;
use wavesmith_device::lds::Lds;
use wavesmith_device::prelude::*;

/// The batches of each work-item.
const TURNS: usize = 2;
/// A side has from `2^LEAST_BITS` elements to as many as a workgroup has work-items.
pub(super) const LEAST_BITS: u32 = 3;

/// The elements of a tile.
pub(super) const fn len(width: usize) -> usize {
    WORKGROUP * TURNS * width
}

/// The elements after each row in LDS, which put the next one in other banks.
const fn padding(bytes: usize) -> usize {
    4_usize.div_ceil(bytes)
}

/// The chunks of LDS that any tile of elements of this size fits.
const fn room(width: usize, bytes: usize) -> usize {
    let rows = len(width) >> LEAST_BITS;
    let rows = if rows < WORKGROUP { rows } else { WORKGROUP };
    ((len(width) + rows * padding(bytes)) * bytes).div_ceil(16)
}

/// # Safety
/// The plan was made for `M` and for these operands, which are as [`super::launch()`] requires.
#[inline]
pub unsafe fn run_tiles<M: Map>(
    Planned(order): Planned<'_, Plan, M::Parameters>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    let room = lds!(Wide<u32>; self::room(width::<M>(), size_of::<M::Output>()));
    let (plan, width) = (&order.plan, const { width::<M>() });
    let mut tile = Tile::<M::Output>::new(plan, room, width);
    let Stint { offsets, batch, left } = tile.start(order.workgroup());
    let counts = [left.min(batch), left.saturating_sub(batch)];
    // SAFETY: the constants are the host's values of these types, and a stint holds only real positions.
    let (mut chunks, next) = unsafe {
        let (mut first, mut next) = (M::Inputs::from_bits(&plan.constants), M::Inputs::zeros());
        read::<M>(plan, inputs, &mut first, (offsets, counts[0]), true);
        let offsets = advance(offsets, 1, &plan.steps(width).1);
        read::<M>(plan, inputs, &mut next, (offsets, counts[1]), false);
        (first, next)
    };
    tile.clear();
    for _ in 0..u32::from(counts[0] != 0) + u32::from(counts[1] != 0) {
        tuning::unroll_by::<1>();
        // SAFETY: the batch is in the stint.
        unsafe { tile.stage(M::apply(Batch { chunks, width }, order.parameters)) };
        chunks = M::Inputs::update(chunks, next, |input| plan.changes(input));
    }
    // SAFETY: the whole workgroup is here, and has staged the tile.
    unsafe { tile.store(output.cast::<M::Output>().wrapping_offset(offsets[OUTPUT])) }
}

/// A work-item's elements of a tile, when neighbouring work-items lie along one of its sides.
#[derive(Clone, Copy, Default)]
struct Patch {
    /// Where it starts along that side, and along the other.
    along: u32,
    across: u32,
    /// The work-items along that side, and the elements of each there, as powers of two.
    lane_bits: u32,
    chunk_bits: u32,
}

impl Patch {
    #[inline]
    fn new(side_bits: u32, is_wide: bool, width: usize) -> Self {
        let (rank, chunk_bits) =
            (work_item::rank() as u32, if is_wide { width.ilog2() } else { 0 });
        let lane_bits = side_bits.wrapping_sub(chunk_bits) % 32;
        let along = (rank & ((1 << lane_bits) - 1)) << chunk_bits;
        Self { along, across: rank >> lane_bits, lane_bits, chunk_bits }
    }

    /// From one of its lines to the next.
    #[inline]
    fn apart(self) -> u32 {
        WORKGROUP as u32 >> self.lane_bits
    }

    /// The elements of a batch and of all, if the array has `lens` along the side and across it.
    #[inline]
    fn counts(self, lens: [u32; 2], width: usize) -> (u32, u32) {
        let lines =
            ((lens[1] + self.apart() - 1 - self.across) << self.lane_bits) / WORKGROUP as u32;
        let in_line = lens[0].saturating_sub(self.along).min(1 << self.chunk_bits);
        (if self.chunk_bits != 0 { in_line } else { width as u32 }, lines * in_line)
    }
}

/// Where in LDS a batch is, how far apart its elements are, and how far on the next one is, in bytes.
#[derive(Clone, Copy, Default)]
struct Staging([u32; 3]);

impl Staging {
    /// The distances are those along the patch's side and across it.
    #[inline]
    fn new(patch: Patch, [along, across]: [u32; 2], width: usize) -> Self {
        let (first, apart) = (patch.along * along + patch.across * across, patch.apart() * across);
        Self(match patch.chunk_bits {
            0 => [first, apart, apart * width as u32],
            _ => [first, along, apart],
        })
    }

    /// Calls `body` with each place of the batch and its element, and moves on to the next.
    #[inline]
    fn take<T>(
        &mut self,
        room: &[Lds<Wide<u32>>],
        width: usize,
        mut body: impl FnMut(usize, *mut T),
    ) {
        let Self([first, step, turn]) = self;
        let mut element = room.as_ptr().cast::<T>().cast_mut().wrapping_byte_add(*first as usize);
        chunk::each_place(width, |place| {
            body(place, element);
            element = element.wrapping_byte_add(*step as usize);
        });
        *first += *turn;
    }
}

/// The calling workgroup's tile of results.
struct Tile<'a, T> {
    plan: &'a Plan,
    room: &'a [Lds<Wide<u32>>],
    width: usize,
    /// The columns and the rows that are within the array.
    lens: [u32; 2],
    /// For the calling work-item's next batch.
    staging: Staging,
    element: PhantomData<T>,
}

impl<'a, T: Element> Tile<'a, T> {
    /// One that is good for nothing until it is started.
    #[inline]
    fn new(plan: &'a Plan, room: &'a [Lds<Wide<u32>>], width: usize) -> Self {
        Self { plan, room, width, lens: [0; 2], staging: Staging::default(), element: PhantomData }
    }

    #[inline]
    fn bits(&self, side: usize) -> u32 {
        u32::from(self.plan.tile_bits[side]) % 32
    }

    /// The bytes from one column to the next in LDS, and from one row to the next.
    #[inline]
    fn distances(&self) -> [u32; 2] {
        let bytes = size_of::<T>() as u32;
        [bytes, ((1 << self.bits(0)) + const { padding(size_of::<T>()) as u32 }) * bytes]
    }

    #[inline]
    fn stored(&self) -> Patch {
        Patch::new(self.bits(1), self.plan.modes[OUTPUT] != Mode::Spaced, self.width)
    }

    /// What the calling work-item computes of the tile with this number. The output's offset is that
    /// of what it stores.
    #[inline]
    fn start(&mut self, number: usize) -> Stint {
        let Plan { columns, rows, .. } = self.plan;
        let (rest, tile_row) = self.plan.row_groups.divide(number);
        let (outer, tile_column) = self.plan.chunks.divide(rest);
        let (column, row) = (tile_column << self.bits(0), tile_row << self.bits(1));
        let ahead = [columns.len - column, rows.len - row];
        self.lens = tuning::array(|side| ahead[side].min(1 << self.bits(side)) as u32);

        let (computed, stored) =
            (Patch::new(self.bits(0), self.plan.is_wide, self.width), self.stored());
        self.staging = Staging::new(computed, self.distances(), self.width);
        let at = |across: u32, down: u32| {
            let offsets = advance([0; OPERANDS], column + across as usize, &columns.strides);
            advance(offsets, row + down as usize, &rows.strides)
        };
        let mut offsets = at(computed.along, computed.across);
        offsets[OUTPUT] = at(stored.across, stored.along)[OUTPUT];
        let (batch, left) = computed.counts(self.lens, self.width);
        Stint { offsets: self.plan.outer.locate(offsets, outer), batch, left }
    }

    /// A wave that panics leaves its part unwritten, and only valid elements may be stored. So the
    /// whole workgroup calls this first.
    #[inline]
    fn clear(&self) {
        chunk::each_place(self.room.len().div_ceil(WORKGROUP), |turn| {
            if let Some(slot) = self.room.get(turn * WORKGROUP + work_item::rank()) {
                slot.set(Wide::zeroed());
            }
        });
        workgroup::barrier();
    }

    /// Leaves a batch in LDS. What is past the array goes where nothing is stored from.
    ///
    /// # Safety
    /// There is a batch left in the work-item's stint.
    #[inline]
    unsafe fn stage(&mut self, results: Wide<T>) {
        // SAFETY: the batches of the workgroup divide the whole tile among them.
        self.staging.take(self.room, self.width, |place, to: *mut T| unsafe {
            to.write(chunk::get(&results, place));
        });
    }

    /// # Safety
    /// The whole workgroup calls it, each work-item with the output at its stint's offset.
    #[inline]
    unsafe fn store(&self, mut to: *mut T) {
        workgroup::barrier();
        let (patch, width, [columns, rows]) = (self.stored(), self.width, self.lens);
        let ((batch, mut left), [across, down]) =
            (patch.counts([rows, columns], width), self.distances());
        let mut staging = Staging::new(patch, [down, across], width);
        let apart = patch.apart() as isize * self.plan.columns.strides[OUTPUT];
        let (step, turn) =
            if patch.chunk_bits != 0 { (1, apart) } else { (apart, apart * width as isize) };
        while left != 0 {
            tuning::unroll_by::<1>();
            let (count, mut results) = (left.min(batch), Wide::zeroed());
            // SAFETY: the place is within the tile, all of which holds valid elements.
            staging.take(self.room, width, |place, from: *mut T| unsafe {
                chunk::set(&mut results, place, from.read());
            });
            let mode = if count as usize == width { self.plan.modes[OUTPUT] } else { Mode::Spaced };
            // SAFETY: the first `count` are within the array, and are this work-item's alone.
            unsafe { chunk::write_as(mode, results, (to, step), count, width) };
            (to, left) = (to.wrapping_offset(turn), left - count);
        }
    }
}
