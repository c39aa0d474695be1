//! How the host divides a product among launches and workgroups.

use super::choice::{Candidate, Problem};
use super::shapes::{self, MEDIUM};
use super::tiles::{self, Pieces};
use super::vector::{self, Reading, width};
use super::{MatmulKernel, Sum};
use crate::agreed::{self, STRIDED_WORKGROUP, Size};
use crate::divisor::Divisor;
use crate::launch::{self, Operand};
use crate::walk::{Axes, Axis, OPERANDS, OUTPUT, Walk};
use crate::{MAX_DIMENSIONS, MAX_INPUTS};
use core::marker::PhantomData;
use wavesmith_device::launch::{KernelId, Launcher};

/// A product with no more results than this fills too little of the smallest tile.
const FEW_RESULTS: usize = 32;
/// With a vector: the loads that repay a work-item's other work, and the fewest that it is given.
const LOADS: usize = 128;
const FEWEST_LOADS: usize = 4;
const VECTOR_WORKGROUPS: usize = 4;
/// With fewer products, a slow copy to LDS costs less than a launch to align a factor does.
const WORTH_ALIGNING: usize = 1 << 22;

#[allow(clippy::large_enum_variant)]
#[derive(Clone, Copy)]
enum First {
    Tiles(KernelId, tiles::Plan),
    Vector(vector::Plan),
}

/// A planned batch of products. `wavesmith-array` is the safe way to use it.
pub struct Multiplication<'a, M> {
    inputs: [Operand<'a>; MAX_INPUTS],
    /// Of the result.
    axes: Axes,
    first: First,
    workgroups: usize,
    workgroup: Size,
    pieces: usize,
    types: PhantomData<M>,
}

fn size(launcher: &impl Launcher, kernel: KernelId, name: &'static str) -> usize {
    agreed::of_kernel(launcher, kernel, (name, 0)).1
}

/// The bytes that a chunk of a tile must start at a multiple of. If they are 16, so must any wide load.
fn alignment<M: MatmulKernel>(launcher: &impl Launcher) -> usize {
    size(launcher, M::TILED[MEDIUM], "product.alignment")
}

impl<'a, M: MatmulKernel> Multiplication<'a, M> {
    /// Whether a factor should first be copied so that its rows or columns are contiguous, and each
    /// starts at a multiple of 16 bytes. It has these lengths, and each element has that many `uses`.
    pub fn wants_copy(
        launcher: &impl Launcher,
        factor: &Operand<'_>,
        shape: &[usize],
        uses: usize,
    ) -> bool {
        let axes = || shape.iter().zip(factor.strides).filter(|(len, _)| **len > 1).map(|it| it.1);
        let (last, alignment) = (shape.len() - 2, alignment::<M>(launcher));
        let has_runs =
            (last..shape.len()).any(|axis| shape[axis] == 1 || factor.strides[axis] == 1);
        let elements = (alignment / factor.element_size).max(1);
        let is_regular = factor.misalignment(elements) == 0
            && axes().all(|stride| stride == 1 || stride >= 0 && stride % elements as isize == 0);
        let products = shape.iter().fold(uses, |all, &len| all.saturating_mul(len));
        uses > 1 && (!has_runs || !is_regular && products >= WORTH_ALIGNING)
    }

    /// Plans a result of this `shape`, whose last two axes are its rows and columns, and which is not
    /// empty. The `inputs` are the left factors as rows by `depth`, the right ones as `depth` by columns,
    /// and the extras, all broadcast to the other axes.
    ///
    /// # Panics
    /// With fewer than two axes or inputs, or with more than the most.
    pub fn new(
        launcher: &impl Launcher,
        compute_units: usize,
        (shape, depth): (&[usize], usize),
        inputs: &[Operand<'a>],
    ) -> Self {
        let (mut all, last) = ([Operand::constant(0); MAX_INPUTS], shape.len() - 1);
        all[..inputs.len()].copy_from_slice(inputs);
        let (mut depth, mut standard) =
            (Axis { len: depth, strides: [0; OPERANDS] }, [0; MAX_DIMENSIONS]);
        depth.strides[0] = core::mem::take(&mut all[0].strides[last]);
        depth.strides[1] = core::mem::take(&mut all[1].strides[last - 1]);
        depth.strides[OUTPUT] = (0..=last).rev().fold(1, |stride, axis| {
            standard[axis] = stride;
            stride * shape[axis] as isize
        });
        if depth.len == 1 {
            depth.strides[..2].fill(1);
        }
        let axes = Axes::new(shape, &all, &standard);
        let mut it = Self {
            inputs: all,
            axes,
            first: First::Vector(Self::vector(
                axes,
                depth,
                Reading::Single,
                STRIDED_WORKGROUP.1,
                1,
            )),
            workgroups: 0,
            workgroup: agreed::of_kernel(launcher, M::VECTOR, STRIDED_WORKGROUP),
            pieces: 1,
            types: PhantomData,
        };
        if !it.plan_tiles(launcher, compute_units, depth) {
            it.plan_vector(launcher, compute_units, depth);
        }
        it
    }

    /// Says whether tiles suit the product.
    fn plan_tiles(&mut self, launcher: &impl Launcher, compute_units: usize, depth: Axis) -> bool {
        let mut batch = self.axes;
        let columns = batch.take(0);
        // Matrices that share their right factor are one tall matrix, which fills tiles better.
        let mut batch = batch.merged();
        let rows = batch.take(0);
        let has_runs =
            |axis: Axis, factor: usize| axis.strides[factor] == 1 || depth.strides[factor] == 1;
        let is_matrix = rows.strides[1] == 0 && rows.len > 1 && columns.len > 1 && depth.len > 0;
        if !(is_matrix
            && rows.len * columns.len > FEW_RESULTS
            && has_runs(rows, 0)
            && has_runs(columns, 1))
        {
            return false;
        }
        let candidates: [_; shapes::COUNT] = M::TILED.map(|kernel| {
            let [rows, columns, depth, rate] =
                ["product.rows", "product.columns", "product.depth", "product.rate"]
                    .map(|name| size(launcher, kernel, name));
            Candidate { rows, columns, depth, rate }
        });
        if candidates.iter().all(|it| it.rate == 0) {
            return false;
        }
        let sizes = [size_of::<M::Factor>(), size_of::<Sum<M>>()];
        let problem = Problem {
            batch: batch.volume(),
            rows: rows.len,
            columns: columns.len,
            depth: depth.len,
            sizes,
            compute_units,
        };
        let (shape, piece) = problem.choose(&candidates);
        let grid = [
            rows.len.div_ceil(candidates[shape].rows),
            columns.len.div_ceil(candidates[shape].columns),
        ];
        let (pieces, tiles) = (cut(depth, piece), Divisor::new(grid[0] * grid[1]));
        let plan = tiles::Plan {
            rows,
            columns,
            pieces,
            tiles,
            grid: grid.map(|len| len as u32),
            batch: Walk::new(batch),
        };
        (self.first, self.pieces) = (First::Tiles(M::TILED[shape], plan), pieces.count.value);
        self.workgroups = problem.batch * tiles.value * self.pieces;
        self.workgroup = agreed::of_kernel(launcher, M::TILED[shape], ("product.workgroup", 256));
        true
    }

    fn plan_vector(&mut self, launcher: &impl Launcher, compute_units: usize, mut depth: Axis) {
        let mut axes = self.axes.merged();
        let inner = axes.first().copied().unwrap_or(Axis::UNIT);
        // The factor that differs from one result to the next comes first.
        if inner.strides[1].unsigned_abs() > inner.strides[0].unsigned_abs() {
            self.inputs.swap(0, 1);
            axes.iter_mut().chain([&mut depth]).for_each(|axis| axis.strides.swap(0, 1));
        }
        let inner = axes.first().copied().unwrap_or(Axis::UNIT);
        let (width, is_strict) = (width::<M::Factor>(), alignment::<M>(launcher) == 16);
        let starts_chunks = |factor: usize, skipped: usize| {
            let mut others = axes.iter().skip(skipped);
            self.inputs[factor].misalignment(width) == 0
                && others.all(|axis| axis.strides[factor] % width as isize == 0)
        };
        let reading = match (depth.strides, inner.strides) {
            ([stride, ..], [1, 0, ..]) if inner.len >= width => {
                let is_even = stride % width as isize == 0 && inner.len % width == 0;
                if !is_strict || is_even && starts_chunks(0, 1) {
                    Reading::Across
                } else {
                    Reading::Single
                }
            }
            ([1, 1, ..], _) if !is_strict || starts_chunks(0, 0) && starts_chunks(1, 0) => {
                Reading::Along
            }
            _ => Reading::Single,
        };
        let plan =
            Self::vector(axes, depth, reading, self.workgroup.1, VECTOR_WORKGROUPS * compute_units);
        (self.first, self.pieces) = (First::Vector(plan), plan.pieces.count.value);
        self.workgroups = plan.workgroups.value * self.pieces;
    }

    /// Cuts the depth if that brings the workgroups nearer to those `wanted`.
    fn vector(
        mut axes: Axes,
        depth: Axis,
        reading: Reading,
        workgroup: usize,
        wanted: usize,
    ) -> vector::Plan {
        let (inner, width) = (axes.take(0), width::<M::Factor>());
        let (across, along) = match reading {
            Reading::Across => (width, 1),
            Reading::Along => (1, width),
            Reading::Single | Reading::Sums => (1, 1),
        };
        let (inner_places, loads) = (inner.len.div_ceil(across), depth.len / along);
        let places = inner_places * axes.volume();
        let is_along =
            inner.len == 1 || depth.strides[0].unsigned_abs() < inner.strides[0].unsigned_abs();
        // Otherwise a turn's neighbours read a run of memory, which should be a line of the cache or two.
        let most_turns =
            if is_along { workgroup } else { workgroup / places.next_power_of_two().min(32) };
        let to_fill = (wanted * workgroup / places).max(1).min(loads / FEWEST_LOADS);
        let turns = (loads / LOADS).max(to_fill).next_power_of_two().min(most_turns);
        let workgroups = places.div_ceil(workgroup / turns);
        let count = (wanted / workgroups).min(loads / (turns * LOADS / 8)).max(1);
        vector::Plan {
            reading,
            turn_bits: turns.ilog2(),
            is_along: is_along.into(),
            pieces: cut(depth, depth.len.div_ceil(count).max(1).next_multiple_of(turns * along)),
            inner,
            inner_places: Divisor::new(inner_places),
            places,
            workgroups: Divisor::new(workgroups),
            outer: Walk::new(axes),
        }
    }

    /// The sums that it needs room for beside the result.
    pub fn partials(&self) -> usize {
        if self.pieces > 1 { self.pieces * self.axes.volume() } else { 0 }
    }

    /// Queues it. With no `parameters`, the sums are stored as they are.
    ///
    /// # Safety
    /// The inputs hold valid elements of their types in the shapes that it was planned for. `output` is
    /// contiguous, and has room for the result, of sums or of `M::Output`. `partials` has room for
    /// [`Self::partials`]. Neither overlaps anything else.
    pub unsafe fn launch<L: Launcher>(
        &self,
        launcher: &L,
        partials: Operand<'_>,
        output: Operand<'_>,
        parameters: Option<M::Parameters>,
    ) -> Result<(), L::Error> {
        let (is_cut, keeps_sums) = (self.pieces > 1, parameters.is_none());
        let (parameters, to) = (
            parameters.unwrap_or_else(bytemuck::Zeroable::zeroed),
            if is_cut { partials } else { output },
        );
        let (grid, inputs) = ((self.workgroups, &[self.workgroup][..]), &self.inputs);
        // SAFETY: each kernel takes its plan; the rest is the caller's contract.
        unsafe {
            match self.first {
                First::Tiles(kernel, mut plan) => {
                    plan.pieces.keeps_sums = (is_cut || keeps_sums).into();
                    launch::run(launcher, kernel, grid, (&plan, parameters), inputs, to)?;
                }
                First::Vector(mut plan) => {
                    plan.pieces.keeps_sums = (is_cut || keeps_sums).into();
                    launch::run(launcher, M::VECTOR, grid, (&plan, parameters), inputs, to)?;
                }
            }
            if !is_cut {
                return Ok(());
            }
            let (mut axes, mut pieces) = (self.axes, Axis { len: self.pieces, ..Axis::UNIT });
            axes.iter_mut()
                .for_each(|axis| (axis.strides[0], axis.strides[1]) = (axis.strides[OUTPUT], 0));
            pieces.strides[0] = axes.volume() as isize;
            let workgroup = agreed::of_kernel(launcher, M::VECTOR, STRIDED_WORKGROUP);
            let mut plan = Self::vector(axes.merged(), pieces, Reading::Sums, workgroup.1, 1);
            plan.pieces.keeps_sums = keeps_sums.into();
            let inputs = [partials, Operand::constant(0), inputs[2], inputs[3]];
            launch::run(
                launcher,
                M::VECTOR,
                (plan.workgroups.value, &[workgroup]),
                (&plan, parameters),
                &inputs,
                output,
            )
        }
    }
}

fn cut(depth: Axis, len: usize) -> Pieces {
    Pieces { depth, len, count: Divisor::new(depth.len.div_ceil(len).max(1)), keeps_sums: 0 }
}
