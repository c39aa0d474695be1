//! How the host divides a map among work-items.

use super::{Line, tile};
use crate::MAX_INPUTS;
use crate::chunk::Mode;
use crate::divisor::Divisor;
use crate::launch::Operand;
use crate::walk::{Axes, Axis, OPERANDS, OUTPUT, Offsets, Walk, advance};
use wavesmith_device::prelude::*;

/// Rows that do not end with a chunk are cut into chunks only if they have this many.
const MIN_RAGGED_CHUNKS: usize = 8;
/// The most batches of a work-item. It finds its place, and reads a broadcast row, once.
const MOST_ROWS: usize = 16;
/// The same when no row is broadcast, so that only the last workgroups' idle time is to be lost.
const MOST_TURNS: usize = 4;
/// Work-items take several batches only when this many are left.
const MIN_ITEMS: usize = 16_384;
const MIN_ITEMS_TURNING: usize = 1 << 17;
/// Neighbouring work-items that start this many apart in a long row keep whole lines of memory.
const LANES: usize = 64;
/// Across a shorter side than this, work-items share lines of memory well enough without a tile.
const MIN_TILE_SIDE: usize = 6;

/// What the host knows of a kernel.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub(super) workgroup: usize,
    pub(super) width: usize,
    /// The chunks of a work-item when the arrays are contiguous, if it has code for those.
    pub(super) line_chunks: Option<usize>,
    /// If not, it computes them in turn, which only repays a large array.
    pub(super) is_short: bool,
    /// The elements of a tile. Kernels of the first release have none, nor do they
    /// gather elements that lie apart into a batch.
    pub(super) tile: Option<usize>,
    /// Whether a chunk that is not aligned takes one access.
    pub(super) joins_unaligned: bool,
}

/// The innermost axis is cut into chunks. A work-item takes one chunk of a row, and the same of
/// every `row_groups`th row after it. Or with `tile_bits`, a workgroup takes one of `chunks` by
/// `row_groups` tiles.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Plan {
    /// For kernels of the first release, which have no other for a [`Line`]: the workgroups that find
    /// whole, aligned chunks one after another in every array.
    flat_workgroups: usize,
    pub(super) modes: [Mode; OPERANDS],
    /// Whether chunks are wide, or else single elements.
    pub(super) is_wide: bool,
    has_constants: bool,
    /// A tile's columns and rows, as powers of two. The first release had padding here.
    pub(super) tile_bits: [u8; 2],
    pub(super) constants: [Wide<u32>; MAX_INPUTS],
    items: usize,
    pub(super) columns: Axis,
    pub(super) rows: Axis,
    /// From one of a work-item's chunks to the next.
    pub(super) row_step: Offsets,
    pub(super) chunks: Divisor,
    pub(super) row_groups: Divisor,
    pub(super) outer: Walk,
}

/// A work-item's positions.
pub(super) struct Stint {
    pub(super) offsets: Offsets,
    /// The most in one batch, and the number of all.
    pub(super) batch: u32,
    pub(super) left: u32,
}

/// The inputs and the output of a map.
#[derive(Clone, Copy)]
struct Operands<'a> {
    inputs: &'a [Operand<'a>],
    output: &'a Operand<'a>,
}

impl Operands<'_> {
    /// How each would be moved in chunks along `inner`, if it can be. A constant is held.
    fn modes(self, kernel: Abilities, inner: Axis, others: &Axes) -> [Mode; OPERANDS] {
        let mut modes = [Mode::Held; OPERANDS];
        let all = self.inputs.iter().enumerate().chain([(OUTPUT, self.output)]);
        for (index, operand) in all.filter(|(_, operand)| !operand.is_constant()) {
            let width = kernel.width;
            let is_aligned =
                operand.misalignment(width) == 0 && others.keep_alignment(index, width);
            let is_long = inner.len.is_multiple_of(width) || inner.len >= MIN_RAGGED_CHUNKS * width;
            modes[index] = match inner.strides[index] {
                0 if index != OUTPUT => Mode::Repeated,
                1 if is_long && is_aligned => Mode::Aligned,
                1 if is_long && kernel.joins_unaligned => Mode::Unaligned,
                _ => Mode::Spaced,
            };
        }
        modes
    }
}

/// The axis along which the inputs lie, if that is not the first, along which the output does.
fn of_inputs(axes: &Axes) -> Option<usize> {
    let (first, (place, best)) =
        (axes.first()?, axes.iter().enumerate().min_by_key(|(_, axis)| axis.cost())?);
    let is_gathered = |input: usize| {
        let [along, across] = [best, first].map(|axis| axis.strides[input].unsigned_abs());
        0 < along && along < across
    };
    (first.strides[OUTPUT] == 1 && (0..MAX_INPUTS).any(is_gathered)).then_some(place)
}

/// A plan for one of a map's kernels, and the workgroups to launch.
pub(super) enum Division {
    Nothing,
    Line((Line, usize)),
    Tiles((Plan, usize)),
    Strided((Plan, usize)),
}

impl Division {
    pub(super) fn new(
        kernel: Abilities,
        shape: &[usize],
        inputs: &[Operand<'_>],
        output: &Operand<'_>,
    ) -> Self {
        if shape.contains(&0) {
            return Self::Nothing;
        }
        let operands = Operands { inputs, output };
        let mut axes = Axes::new(shape, inputs, &output.strides);
        axes.sort_unstable_by_key(|axis| axis.strides[OUTPUT].unsigned_abs());
        let mut axes = axes.merged();
        if let (Some(tile), Some(place)) = (kernel.tile, of_inputs(&axes)) {
            if axes[0].len.min(axes[place].len) >= MIN_TILE_SIDE {
                let (columns, rows) = (axes.take(place), axes.take(0));
                return Self::Tiles(Plan::in_tiles(kernel, tile, operands, [columns, rows], axes));
            }
            // The shorter goes first, and the other next.
            let first = usize::from(axes[place].len > axes[0].len);
            axes[first..=place].rotate_right(1);
        }

        let Abilities { workgroup, width, line_chunks, is_short, tile, .. } = kernel;
        let inner = axes.take(0);
        let modes = operands.modes(kernel, inner, &axes);
        let is_line = axes.is_empty()
            && modes.iter().all(|mode| matches!(mode, Mode::Held | Mode::Aligned))
            && (is_short || inner.len / width >= 2 * MIN_ITEMS_TURNING);
        let chunks = line_chunks.filter(|_| is_line);
        if let Some(chunks) = chunks.filter(|_| tile.is_some()) {
            return Self::Line(Line::new(
                inner.len,
                [workgroup, workgroup * chunks * width],
                inputs,
            ));
        }
        let (mut plan, mut workgroups) = Plan::in_rows(kernel, operands, modes, inner, axes);
        if let Some(chunks) = chunks {
            plan.flat_workgroups = inner.len / (width * workgroup * chunks);
            // A flat workgroup does the work of several.
            workgroups -= plan.flat_workgroups * (chunks - 1);
        }
        Self::Strided((plan, workgroups))
    }
}

impl Plan {
    fn blank(Operands { inputs, .. }: Operands<'_>, outer: Axes) -> Self {
        Self {
            flat_workgroups: 0,
            modes: [Mode::Held; OPERANDS],
            is_wide: false,
            has_constants: inputs.iter().any(Operand::is_constant),
            tile_bits: [0; 2],
            constants: super::constants(inputs),
            items: 0,
            columns: Axis::UNIT,
            rows: Axis::UNIT,
            row_step: [0; OPERANDS],
            chunks: Divisor::ONE,
            row_groups: Divisor::ONE,
            outer: Walk::new(outer),
        }
    }

    fn in_rows(
        kernel: Abilities,
        operands: Operands<'_>,
        modes: [Mode; OPERANDS],
        inner: Axis,
        mut axes: Axes,
    ) -> (Self, usize) {
        let (width, is_line) = (kernel.width, axes.is_empty());
        let (is_wide, gathers) = (!modes.contains(&Mode::Spaced), kernel.tile.is_some());
        let batches = (inner.len * axes.volume()).div_ceil(width);
        let turns = (batches / MIN_ITEMS_TURNING).clamp(1, MOST_TURNS);
        // Kernels of the first release know no such mode, and with single elements look at none but `Held`.
        let modes = modes.map(|mode| if mode == Mode::Spaced { Mode::Unaligned } else { mode });
        let next = *axes.first().unwrap_or(&Axis::UNIT);

        let (columns, rows, chunks, rows_each) = if !is_wide {
            let each =
                if gathers { turns * width } else { (batches / MIN_ITEMS).clamp(1, MOST_ROWS) };
            // Single elements along a long axis are taken as rows, so that a work-item has several.
            match is_line
                || inner.len >= 16 * LANES * each
                || inner.len > next.len && next.len < 4 * each
            {
                true => (Axis::UNIT, inner, 1, each),
                false => (inner, axes.take(0), inner.len, each),
            }
        } else {
            let holds_row =
                (0..MAX_INPUTS).any(|it| next.strides[it] == 0 && inner.strides[it] != 0);
            let each = if holds_row { (batches / MIN_ITEMS).clamp(1, MOST_ROWS) } else { turns };
            (inner, axes.take(0), inner.len.div_ceil(width), each)
        };
        let mut row_groups = rows.len.div_ceil(rows_each);
        if columns == Axis::UNIT && row_groups >= 16 * LANES {
            row_groups = row_groups.next_multiple_of(LANES).min(rows.len);
        }
        let plan = Self {
            modes,
            is_wide,
            items: chunks * row_groups * axes.volume(),
            columns,
            rows,
            row_step: advance([0; OPERANDS], row_groups, &rows.strides),
            chunks: Divisor::new(chunks),
            row_groups: Divisor::new(row_groups),
            ..Self::blank(operands, axes)
        };
        (plan, plan.items.div_ceil(kernel.workgroup))
    }

    fn in_tiles(
        kernel: Abilities,
        tile: usize,
        operands: Operands<'_>,
        [columns, rows]: [Axis; 2],
        outer: Axes,
    ) -> (Self, usize) {
        let (bits, most) = (tile.ilog2(), kernel.workgroup.ilog2());
        let tiles =
            |bits: [u32; 2]| [columns.len.div_ceil(1 << bits[0]), rows.len.div_ceil(1 << bits[1])];
        // A square is best, unless much of it would be empty.
        let least = tile::LEAST_BITS.max(bits.saturating_sub(most));
        let shapes = (least..=bits - least).map(|column_bits| [column_bits, bits - column_bits]);
        let cost = |sides: &[u32; 2]| {
            let cut = |side: u32, axis: Axis| {
                if axis.len > 1 << side { (bits / 2).saturating_sub(side).pow(2) } else { 0 }
            };
            let [across, down] = tiles(*sides);
            across * down * (4 + cut(sides[0], columns) + cut(sides[1], rows)) as usize
        };
        let sides = shapes.min_by_key(cost).expect("a tile has room for its least sides");

        let modes_along = |inner: Axis, other: Axis| {
            operands.modes(kernel, inner, &outer.iter().copied().chain([other]).collect())
        };
        let mut modes = modes_along(columns, rows);
        let has_chunks = |side: u32| 1 << side >= kernel.width;
        let is_wide = has_chunks(sides[0]) && !modes[..OUTPUT].contains(&Mode::Spaced);
        modes[OUTPUT] =
            if has_chunks(sides[1]) { modes_along(rows, columns)[OUTPUT] } else { Mode::Spaced };
        let rows_apart = (kernel.workgroup * if is_wide { kernel.width } else { 1 }) >> sides[0];
        let [across, down] = tiles(sides);
        let plan = Self {
            modes,
            is_wide,
            tile_bits: sides.map(|bits| bits as u8),
            columns,
            rows,
            row_step: advance([0; OPERANDS], rows_apart, &rows.strides),
            chunks: Divisor::new(across),
            row_groups: Divisor::new(down),
            ..Self::blank(operands, outer)
        };
        (plan, across * down * outer.volume())
    }

    /// Whether an input differs from batch to batch. If not, it is a constant or a broadcast row.
    #[inline]
    pub(super) fn changes(&self, input: usize) -> bool {
        self.row_step[input] != 0
    }

    /// From one position of a batch to the next, and from one batch to the next.
    #[inline]
    pub(super) fn steps(&self, width: usize) -> (Offsets, Offsets) {
        match self.is_wide {
            true => (self.columns.strides, self.row_step),
            false => (self.row_step, advance([0; OPERANDS], width, &self.row_step)),
        }
    }

    /// How an operand's part of a batch is moved.
    #[inline]
    pub(super) fn mode(&self, operand: usize, is_whole: bool) -> Mode {
        match self.modes[operand] {
            Mode::Held => Mode::Held,
            mode if self.is_wide && is_whole => mode,
            _ => Mode::Spaced,
        }
    }

    /// The positions of a work-item, if there are no tiles.
    #[inline]
    pub(super) fn stint(&self, item: usize, width: usize) -> Stint {
        let (mut chunk, mut row, mut offsets) = (item, 0, [0; OPERANDS]);
        if item >= self.items {
            return Stint { offsets, batch: 0, left: 0 };
        }
        if item >= self.chunks.value {
            let (rest, outer);
            (rest, chunk) = self.chunks.divide(item);
            (outer, row) = self.row_groups.divide(rest);
            offsets = self.outer.locate(advance(offsets, row, &self.rows.strides), outer);
        }
        let column = if self.is_wide { chunk * width } else { chunk };
        let (offsets, ahead) =
            (advance(offsets, column, &self.columns.strides), self.columns.len - column);
        let rows = self.row_groups.divide(self.rows.len - 1 - row).0 as u32 + 1;
        match self.is_wide {
            true => {
                let batch = ahead.min(width) as u32;
                Stint { offsets, batch, left: rows * batch }
            }
            false => Stint { offsets, batch: width as u32, left: rows },
        }
    }
}
