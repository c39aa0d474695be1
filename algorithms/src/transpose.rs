//! Copying between arrays that are contiguous along different axes, through tiles in LDS.

use crate::divisor::Divisor;
use crate::launch::{self, Operand, Planned, WORKGROUP};
use crate::tuned::Knob::{TransposeSide, TransposeStreaming};
use crate::walk::{Axes, Axis, OPERANDS, OUTPUT, Walk, advance};
use crate::{MAX_INPUTS, agreed, chunk};
use wavesmith_device::launch::{KernelId, Launcher};
use wavesmith_device::prelude::*;

const INPUT: usize = 0;
/// The chunks in one turn of the LDS banks, which is one or two 128-byte lines.
const BANK_TURN: usize = if cfg!(wavesmith_family = "cdna4") { 16 } else { 8 };
/// With a shorter side than this, most of a tile would be empty.
const MIN_SIDE: usize = 8;

/// With a smaller tile some work-items would have no chunk, and a larger one would not fit LDS.
const fn tile_side(bytes: usize) -> usize {
    let side = TransposeSide.of(bytes);
    assert!(side >= 32 && matches!(side * side * bytes, 4096..=32768));
    side
}

/// A copy that is worth doing in tiles.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Plan {
    /// Whether every tile's rows start at a multiple of 16 bytes, in both arrays.
    is_aligned: bool,
    /// The axis along which the input is contiguous.
    columns: Axis,
    /// The axis along which the output is contiguous.
    rows: Axis,
    tile_columns: Divisor,
    tile_rows: Divisor,
    outer: Walk,
    tiles: usize,
}

impl Plan {
    /// The plan, if tiles serve this copy better than a map does.
    pub fn new(shape: &[usize], input: Operand<'_>, output: Operand<'_>) -> Option<Self> {
        let mut axes = Axes::new(shape, &[input], &output.strides);
        axes.sort_unstable_by_key(|axis| axis.strides[OUTPUT].unsigned_abs());
        let mut axes = axes.merged();
        let rows = axes.take(0);
        let columns = axes.take(axes.iter().position(|axis| axis.strides[INPUT] == 1)?);
        let gathers = rows.strides[OUTPUT] == 1 && rows.strides[INPUT].unsigned_abs() > 1;
        if !gathers || rows.len.min(columns.len) < MIN_SIDE || shape.contains(&0) {
            return None;
        }
        let (side, width) = (TransposeSide.of(input.element_size), 16 / input.element_size);
        let is_aligned = |operand: Operand<'_>, index, across: Axis| {
            operand.misalignment(width) == 0
                && across.strides[index] % width as isize == 0
                && axes.keep_alignment(index, width)
        };
        let [tile_columns, tile_rows] = [columns, rows].map(|axis| axis.len.div_ceil(side));
        Some(Self {
            is_aligned: is_aligned(input, INPUT, rows) && is_aligned(output, OUTPUT, columns),
            columns,
            rows,
            tile_columns: Divisor::new(tile_columns),
            tile_rows: Divisor::new(tile_rows),
            outer: Walk::new(axes),
            tiles: tile_columns * tile_rows * axes.volume(),
        })
    }

    /// Queues the copy.
    ///
    /// # Safety
    /// `kernel` is [`run`] for elements of the operands' size. The operands are those that the plan
    /// was made for, are as [`map::launch`](crate::map::launch) requires, and do not overlap.
    pub unsafe fn launch<L: Launcher>(
        &self,
        launcher: &L,
        kernel: KernelId,
        input: Operand<'_>,
        output: Operand<'_>,
    ) -> Result<(), L::Error> {
        let side = agreed::TRANSPOSE_SIDES[input.element_size.ilog2() as usize];
        let sizes =
            [agreed::STRIDED_WORKGROUP, side].map(|size| agreed::of_kernel(launcher, kernel, size));
        let plan = self.with_side(sizes[1].1);
        // SAFETY: the caller's promise.
        unsafe {
            launch::run(launcher, kernel, (plan.tiles, &sizes), (&plan, ()), &[input], output)
        }
    }

    /// The same copy in tiles of another side.
    fn with_side(&self, side: usize) -> Self {
        let matrices = self.tiles / (self.tile_columns.value * self.tile_rows.value);
        let [columns, rows] = [self.columns, self.rows].map(|axis| axis.len.div_ceil(side));
        let (tile_columns, tile_rows) = (Divisor::new(columns), Divisor::new(rows));
        Self { tile_columns, tile_rows, tiles: columns * rows * matrices, ..*self }
    }
}

/// The body of the kernel, for elements of 1, 2, 4, 8 or 16 bytes.
///
/// # Safety
/// As for [`Plan::launch`].
#[inline]
#[doc(hidden)]
pub unsafe fn run<T: Pod + Element>(
    Planned(order): Planned<'_, Plan, ()>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    let (plan, side, width) = (&order.plan, const { tile_side(size_of::<T>()) }, Wide::<T>::LEN);
    let (rest, tile_row) = plan.tile_rows.divide(order.workgroup());
    let (outer, tile_column) = plan.tile_columns.divide(rest);
    let offsets = advance([0; OPERANDS], tile_row * side, &plan.rows.strides);
    let offsets = advance(offsets, tile_column * side, &plan.columns.strides);
    let offsets = plan.outer.locate(offsets, outer);
    let (rows, columns) = (plan.rows.len - tile_row * side, plan.columns.len - tile_column * side);

    let from = |row: usize, column: usize| {
        let offset = offsets[INPUT] + row as isize * plan.rows.strides[INPUT] + column as isize;
        inputs[INPUT].cast::<T>().wrapping_offset(offset)
    };
    let to = |row: usize, column: usize| {
        let offset = offsets[OUTPUT] + column as isize * plan.columns.strides[OUTPUT];
        output.cast::<T>().wrapping_offset(offset + row as isize)
    };
    let tile = lds!(T; tile_side(size_of::<T>()).pow(2)).as_ptr().cast::<T>().cast_mut();
    // The chunks of one row that neighbouring lanes move together.
    let line = BANK_TURN.min(side / width);
    // The rows that neighbouring lanes gather from have their chunks in different banks.
    let staged = |row: usize, column: usize| {
        tile.wrapping_add(row * side + (column ^ (row / width % line * width)))
    };

    let rank = work_item::rank();
    if plan.is_aligned && rows >= side && columns >= side {
        let (lines, rows_at_once) = (side / width / line, WORKGROUP / line);
        let passes = lines * side / rows_at_once;
        let place = |pass: usize| {
            (pass / lines * rows_at_once + rank / line, (pass % lines * line + rank % line) * width)
        };
        for pass in 0..passes {
            tuning::unroll();
            let (row, column) = place(pass);
            // SAFETY: the tile is whole and aligned, and each chunk is one work-item's.
            unsafe {
                let is_streamed = const { TransposeStreaming.streams_loads(size_of::<T>()) };
                let chunk = chunk::load(&*from(row, column).cast::<Wide<T>>(), is_streamed);
                chunk::write(chunk, staged(row, column), width);
            }
        }
        workgroup::barrier();
        for pass in 0..passes {
            tuning::unroll();
            let (column, row) = place(pass);
            // SAFETY: as above, and the barrier follows every write to the tile.
            unsafe {
                let first = staged(row, column);
                let chunk = Wide::from_fn(|index| first.add(index * side).read());
                match const { TransposeStreaming.streams_stores(size_of::<T>()) } {
                    true => chunk::stream(chunk, to(row, column), width),
                    false => chunk::write(chunk, to(row, column), width),
                }
            }
        }
        return;
    }

    let places = || (rank / side..side).step_by(WORKGROUP / side).map(|far| (far, rank % side));
    for (row, column) in places() {
        tuning::unroll_by::<4>();
        // Reading a valid element again keeps the loads free of branches, so that they overlap.
        // SAFETY: the element is within the array, and its place is one work-item's.
        unsafe { *staged(row, column) = *from(row.min(rows - 1), column.min(columns - 1)) };
    }
    workgroup::barrier();
    for (column, row) in places().filter(|&(column, row)| row < rows && column < columns) {
        tuning::unroll_by::<1>();
        // SAFETY: as above, and the barrier follows every write to the tile.
        unsafe { *to(row, column) = *staged(row, column) };
    }
}
