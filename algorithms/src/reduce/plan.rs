//! How the host divides a reduction among work-items.

use super::{Ending, FINISHES, ReduceKernel, own_width};
use crate::agreed::{self, Size};
use crate::divisor::Divisor;
use crate::launch::{self, Operand};
use crate::walk::{Axes, Axis, Dimension, OPERANDS, OUTPUT, Offsets, Walk, advance};
use core::marker::PhantomData;
use wavesmith_device::launch::Launcher;

/// The offset that would be the output's counts the index that [`include`](super::Reduce::include) is given.
pub(super) const INDEX: usize = OUTPUT;
/// The largest team short of a workgroup. Every GPU's wave has this many lanes.
const MAX_WAVE_TEAM: usize = 32;
/// A row is cut into parts only if each work-item keeps this many chunks.
const ROW_CHUNKS: usize = 16;
/// The workgroups that rows are cut up to fill.
const ROW_WORKGROUPS: usize = 8192;
/// A row's team is made smaller only down to this many lanes, and this many work-items in all.
const ROW_LANES: usize = 8;
const ROW_ITEMS: usize = 1 << 17;
/// A column is cut into parts only if each keeps this many elements. Each part adds a write and a
/// read, so this bounds the extra traffic at 3%.
const COLUMN_ELEMENTS: usize = 64;
/// The work-items that columns are cut up to fill.
const COLUMN_ITEMS: usize = 1 << 17;
/// The most parts of one column.
const COLUMN_PARTS: usize = 1 << 15;

/// Which neighbours make a chunk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u16)]
pub(super) enum Chunks {
    /// None: elements are read one at a time.
    Single,
    /// Those along the reduced axis.
    Along,
    /// Those along the inner kept axis, each with a result of its own.
    Across,
}

/// One launch. A team of neighbouring work-items makes each state, and the states are stored in
/// the order outer, part, inner. Parts take turns along the reduced axis, as a team's members do.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Pass {
    pub(super) chunks: Chunks,
    /// 1 if a first pass stores the results itself. Kernels without [`FINISHES`] read it as part of `chunks`.
    pub(super) finishes: u16,
    /// A team has two to this power of work-items.
    pub(super) team_bits: u32,
    teams: usize,
    pub(super) reduced: Axis,
    inner: Dimension,
    parts: Divisor,
    outer: Walk,
}

/// What one work-item reads.
pub(super) struct Share {
    /// The start of the reduced axis.
    pub(super) offsets: Offsets,
    pub(super) team: usize,
    /// Whether the team exists. Work-items beyond the last still take part in collectives.
    pub(super) is_live: bool,
    /// The work-item's turn among all that share the reduced axis, and the number of turns.
    pub(super) turn: usize,
    pub(super) turns: usize,
}

impl Pass {
    fn new(
        chunks: Chunks,
        team: usize,
        [reduced, inner]: [Axis; 2],
        parts: usize,
        outer: Axes,
    ) -> Self {
        Self {
            chunks,
            finishes: 0,
            team_bits: team.ilog2(),
            teams: inner.len * parts * outer.volume(),
            reduced,
            inner: inner.into(),
            parts: Divisor::new(parts),
            outer: Walk::new(outer),
        }
    }

    fn workgroups(&self, workgroup: usize) -> usize {
        self.teams.div_ceil(workgroup >> self.team_bits)
    }

    /// The index of each state that a work-item keeps is this much more than that of the one before.
    #[inline]
    pub(super) fn index_step(&self, width: usize) -> isize {
        match self.chunks {
            Chunks::Across => self.inner.strides[INDEX] >> width.ilog2(),
            _ => self.reduced.strides[INDEX],
        }
    }

    #[inline]
    pub(super) fn share(&self, item: usize) -> Share {
        let (team, member) = (item >> self.team_bits, item & ((1 << self.team_bits) - 1));
        let (mut offsets, mut part) = ([0; OPERANDS], team);
        if self.teams != self.parts.value {
            let (rest, inner, outer);
            (rest, inner) = self.inner.len.divide(team);
            (outer, part) = self.parts.divide(rest);
            offsets = self.outer.locate(advance(offsets, inner, &self.inner.strides), outer);
        }
        let (turn, turns) = ((part << self.team_bits) + member, self.parts.value << self.team_bits);
        Share { offsets, team, is_live: team < self.teams, turn, turns }
    }
}

/// The work-items that share `reads` reads: a whole workgroup, or part of a wave.
fn team_for(reads: usize, workgroup: usize) -> usize {
    if reads >= 8 * workgroup {
        workgroup
    } else {
        (reads / 4).next_power_of_two().min(MAX_WAVE_TEAM)
    }
}

/// A planned reduction. `wavesmith-array` is the safe way to use it.
pub struct Reduction<'a, R, E> {
    inputs: &'a [Operand<'a>],
    first: Pass,
    second: Option<Pass>,
    partials: usize,
    sizes: [Size; 2],
    types: PhantomData<(R, E)>,
}

impl<'a, R: ReduceKernel<E>, E: Ending<R>> Reduction<'a, R, E> {
    const OWN_SIZES: [Size; 2] = [agreed::STRIDED_WORKGROUP, own_width::<R>()];

    /// Plans reducing `axis` of arrays of one shape, or all axes if there is none. The results are
    /// in row-major order. `index_strides` define the index that [`include`](super::Reduce::include) is given.
    ///
    /// The kernels must have been built with this release's sizes; [`Self::for_module`] suits any.
    ///
    /// # Panics
    /// If there is no such axis, or if the result has no elements.
    pub fn new(
        shape: &[usize],
        axis: Option<usize>,
        inputs: &'a [Operand<'a>],
        index_strides: &[isize],
    ) -> Self {
        Self::with_sizes((Self::OWN_SIZES, false), shape, axis, inputs, index_strides)
    }

    /// Like [`Self::new`], with the sizes that the kernels in `module` were built with.
    pub fn for_module(
        module: &impl Launcher,
        shape: &[usize],
        axis: Option<usize>,
        inputs: &'a [Operand<'a>],
        index_strides: &[isize],
    ) -> Self {
        let sizes = Self::OWN_SIZES.map(|size| agreed::of_kernel(module, R::PASSES[0], size));
        let can_finish = module.size(Some(R::PASSES[0]), FINISHES.0) == Some(FINISHES.1);
        Self::with_sizes((sizes, can_finish), shape, axis, inputs, index_strides)
    }

    fn with_sizes(
        (sizes, can_finish): ([Size; 2], bool),
        shape: &[usize],
        axis: Option<usize>,
        inputs: &'a [Operand<'a>],
        index_strides: &[isize],
    ) -> Self {
        let [(_, workgroup), (_, width)] = sizes;
        let mut axes = Axes::new(shape, inputs, index_strides);
        let reduced = match axis {
            Some(axis) => axes.take(shape.len() - 1 - axis),
            None if shape.contains(&0) => {
                axes = Axes::from_iter([]);
                Axis { len: 0, ..Axis::UNIT }
            }
            None => {
                let distance = |axis: &Axis| axis.strides.map(isize::unsigned_abs);
                axes.sort_unstable_by_key(distance);
                axes = axes.merged();
                // A short axis would leave nearly as many partial results as there are elements.
                let longest =
                    axes.iter().map(|axis| axis.len).max().unwrap_or(1).min(4 * workgroup);
                axes.take(axes.iter().position(|axis| axis.len >= longest).unwrap_or(0))
            }
        };
        let kept = axes.merged();
        assert!(kept.volume() > 0, "there is nothing to plan for an empty result");
        let is_across =
            kept.first().is_some_and(|inner| reduced.len <= 1 || inner.cost() < reduced.cost());
        let mut first = if is_across {
            across(width, reduced, kept, inputs)
        } else {
            along(workgroup, width, reduced, kept, inputs)
        };

        let (results, parts) = (kept.volume(), first.parts.value);
        let (inner, partials) = (if is_across { kept[0].len } else { 1 }, results * parts);
        let of_partials = |len, stride: usize| {
            let mut strides = [0; OPERANDS];
            strides[0] = stride as isize;
            Axis { len, strides }
        };
        let second = if axis.is_some() {
            let outer = Axes::from_iter([of_partials(results / inner, parts * inner)]);
            let team =
                if inner > 1 && parts <= COLUMN_ELEMENTS { 1 } else { team_for(parts, workgroup) };
            Pass::new(
                Chunks::Single,
                team,
                [of_partials(parts, inner), of_partials(inner, 1)],
                1,
                outer,
            )
        } else {
            let axes = [of_partials(partials, 1), Axis::UNIT];
            Pass::new(
                Chunks::Single,
                team_for(4 * partials, workgroup),
                axes,
                1,
                Axes::from_iter([]),
            )
        };
        let is_done = (E::KEEPS_STATE || can_finish) && second.reduced.len == 1;
        first.finishes = (is_done && !E::KEEPS_STATE).into();
        let (second, partials) = if is_done { (None, 0) } else { (Some(second), partials) };
        Self { inputs, first, second, partials, sizes, types: PhantomData }
    }

    /// How many states it needs room for between its passes.
    pub fn partials(&self) -> usize {
        self.partials
    }

    /// Queues it.
    ///
    /// # Safety
    /// There is one input for each of `R::Inputs`, and none is a constant. Each holds valid
    /// elements of its type, aligned to their size, at each position of the shape. `partials` has
    /// room for [`Self::partials`] states, `output` for the results, and neither overlaps anything.
    pub unsafe fn launch<L: Launcher>(
        &self,
        launcher: &L,
        partials: Operand<'_>,
        output: Operand<'_>,
        parameters: R::Parameters,
    ) -> Result<(), L::Error> {
        let run = |number: usize, pass: &Pass, inputs: &[Operand<'_>], output| {
            let (kernel, order) = (R::PASSES[number], (pass, parameters));
            let workgroups = (pass.workgroups(self.sizes[0].1), &self.sizes[..]);
            // SAFETY: each pass was planned for its operands, which the caller vouches for.
            unsafe { launch::run(launcher, kernel, workgroups, order, inputs, output) }
        };
        let Some(second) = &self.second else { return run(0, &self.first, self.inputs, output) };
        run(0, &self.first, self.inputs, partials)?;
        run(1, second, &[partials], output)
    }
}

/// Neighbouring work-items read along the reduced axis.
fn along(
    workgroup: usize,
    width: usize,
    reduced: Axis,
    kept: Axes,
    inputs: &[Operand<'_>],
) -> Pass {
    // Each row has an unaligned head, which must be equally long in every input.
    let is_wide = inputs.iter().enumerate().all(|(index, input)| {
        let keeps_step =
            |axis: &Axis| (axis.strides[index] - axis.strides[0]) % width as isize == 0;
        reduced.strides[index] == 1
            && input.misalignment(width) == inputs[0].misalignment(width)
            && kept.iter().all(keeps_step)
    });
    let (chunks, reads) = match is_wide && reduced.len >= 4 * width {
        true => (Chunks::Along, reduced.len / width),
        false => (Chunks::Single, reduced.len),
    };
    let room = (ROW_WORKGROUPS / kept.volume()).max(1);
    let parts = (reads / (workgroup * ROW_CHUNKS)).clamp(1, room);
    // Joining a team's states costs more than a few reads, so with enough rows the teams are small.
    let (team, mut least) = (team_for(reads, workgroup), (reads / ROW_CHUNKS).next_power_of_two());
    least = least.max(ROW_LANES).max((ROW_ITEMS / kept.volume()).next_power_of_two());
    let team = if team < workgroup { team.min(least) } else { team };
    Pass::new(chunks, team, [reduced, Axis::UNIT], parts, kept)
}

/// Neighbouring work-items have neighbouring results.
fn across(width: usize, reduced: Axis, mut outer: Axes, inputs: &[Operand<'_>]) -> Pass {
    let mut inner = outer.take(0);
    let is_wide = inner.len.is_multiple_of(width)
        && inputs.iter().enumerate().all(|(index, input)| {
            inner.strides[index] == 1
                && input.misalignment(width) == 0
                && reduced.strides[index] % width as isize == 0
                && outer.keep_alignment(index, width)
        });
    if is_wide {
        inner =
            Axis { len: inner.len / width, strides: advance([0; OPERANDS], width, &inner.strides) };
    }
    let room = COLUMN_ITEMS.div_ceil(inner.len * outer.volume()).min(COLUMN_PARTS);
    let parts = (reduced.len / COLUMN_ELEMENTS).clamp(1, room);
    Pass::new(
        if is_wide { Chunks::Across } else { Chunks::Single },
        1,
        [reduced, inner],
        parts,
        outer,
    )
}
