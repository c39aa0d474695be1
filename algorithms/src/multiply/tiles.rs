//! The kernels in which each workgroup computes a tile, over a piece of the depth.

use super::shapes::{Kind, Shape};
use super::tiled::{Destination, Lines, Tiled};
use super::{Matmul, Sum, finished};
use crate::MAX_INPUTS;
use crate::divisor::Divisor;
use crate::launch::{Order, Planned};
use crate::walk::{Axis, OPERANDS, OUTPUT, Offsets, Walk, advance};
use wavesmith_device::prelude::*;
use wavesmith_device::tile::{self, Chunk, Matrix, Sums};

/// How the depth is cut. The sums of each piece are stored after those of the one before.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(super) struct Pieces {
    /// Its stride for the output is the length of the result.
    pub(super) depth: Axis,
    pub(super) len: usize,
    pub(super) count: Divisor,
    /// Whether sums are stored as they are.
    pub(super) keeps_sums: usize,
}

impl Pieces {
    /// The offsets of a piece, and its depth.
    #[inline]
    pub(super) fn locate(&self, offsets: Offsets, piece: usize) -> (Offsets, usize) {
        let (mut start, first) =
            (advance(offsets, piece * self.len, &self.depth.strides), piece * self.len);
        start[OUTPUT] = advance(offsets, piece, &self.depth.strides)[OUTPUT];
        (start, self.len.min(self.depth.len - first))
    }
}

#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Plan {
    pub(super) rows: Axis,
    pub(super) columns: Axis,
    pub(super) pieces: Pieces,
    /// The tiles of one product, and their rows and columns.
    pub(super) tiles: Divisor,
    pub(super) grid: [u32; 2],
    pub(super) batch: Walk,
}

/// # Safety
/// The plan was made for this shape and these operands, which are as
/// [`Multiplication::launch`](super::Multiplication::launch) requires.
#[inline]
pub unsafe fn run<M: Matmul<Factor: Tiled<SHAPE>>, const SHAPE: usize>(
    Planned(order): Planned<'_, Plan, M::Parameters>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    if const { Shape::of::<M::Factor>(SHAPE).exists } {
        let (plan, place) = (&order.plan, Place::of::<M, SHAPE>(order));
        let Place { corner, rows, columns, depth } = place;
        // SAFETY: the caller's promise.
        let lines = |factor: usize, lines: u32, axis: &Axis| unsafe {
            let start = inputs[factor].cast::<M::Factor>().wrapping_offset(corner[factor]);
            Lines::new(
                start,
                (lines, axis.strides[factor]),
                (depth, plan.pieces.depth.strides[factor]),
            )
        };
        let results = Results::<M, SHAPE> { order, inputs, output, place };
        M::Factor::tile(lines(0, rows, &plan.rows), lines(1, columns, &plan.columns), &results);
    }
}

/// Where the calling workgroup's tile starts in each operand, and its lengths.
#[derive(Clone, Copy)]
struct Place {
    corner: Offsets,
    rows: u32,
    columns: u32,
    depth: u32,
}

impl Place {
    #[inline]
    fn of<M: Matmul<Factor: Kind>, const SHAPE: usize>(order: &Order<Plan, M::Parameters>) -> Self {
        let (plan, shape) = (&order.plan, const { Shape::of::<M::Factor>(SHAPE) });
        let (rest, tile) = plan.tiles.divide(order.workgroup());
        let (product, piece) = plan.pieces.count.divide(rest);
        let (down, across) = tile::order(tile as u32, plan.grid[0], plan.grid[1]);
        let (row, column) = (down * shape.rows, across * shape.columns);
        let corner = plan.batch.locate([0; OPERANDS], product);
        let corner =
            advance(advance(corner, row, &plan.rows.strides), column, &plan.columns.strides);
        let (corner, depth) = plan.pieces.locate(corner, piece);
        let rows = (plan.rows.len - row).min(shape.rows) as u32;
        let columns = (plan.columns.len - column).min(shape.columns) as u32;
        Self { corner, rows, columns, depth: depth as u32 }
    }

    /// # Safety
    /// `output` is the plan's, and holds `T`s.
    #[inline]
    unsafe fn results<'a, T>(&self, plan: &Plan, output: *mut u8) -> Matrix<'a, Slot<T>> {
        let start = output.cast::<Slot<T>>().wrapping_offset(self.corner[OUTPUT]);
        // SAFETY: the tile is within the output.
        unsafe { Matrix::from_raw_parts(start, self.rows, self.columns, plan.columns.len as isize) }
    }
}

/// A tile's part of the output, which [`run`]'s caller vouches for.
struct Results<'a, M: Matmul, const SHAPE: usize> {
    order: &'a Order<Plan, M::Parameters>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
    place: Place,
}

impl<M: Matmul<Factor: Kind>, const SHAPE: usize> Destination<Sum<M>> for Results<'_, M, SHAPE> {
    #[inline]
    fn store<const DOWN: usize, const ACROSS: usize, const WAVES: usize>(
        &self,
        sums: &Sums<Sum<M>, DOWN, ACROSS, WAVES>,
        lds: &[Lds<Chunk>],
    ) {
        let (mut order, mut place) = (self.order, self.place);
        if order.plan.pieces.keeps_sums != 0 {
            // SAFETY: the plan says that the output holds sums.
            let results = unsafe { place.results(&order.plan, self.output) };
            return sums.store(lds, results, |_, _, sum| sum);
        }
        if const { cfg!(target_arch = "amdgpu") && size_of::<M::Extras>() != 0 } {
            // The extras' offsets would spill if they were kept through the loop. The compiler cannot
            // tell that this is the same plan, so it reads it again.
            let zero = wave::read_first_lane(wave::lane() as u32) as usize;
            // SAFETY: the wave is whole, so its first lane is 0.
            order = unsafe { &*core::ptr::from_ref(order).add(zero) };
            place = Place::of::<M, SHAPE>(order);
        }
        let plan @ Plan { rows, columns, .. } = &order.plan;
        // SAFETY: the output holds finished sums, and each of those is in the result.
        unsafe {
            sums.store(lds, place.results(plan, self.output), |row, column, sum| {
                let at =
                    advance(advance(place.corner, row, &rows.strides), column, &columns.strides);
                finished::<M>(sum, &self.inputs, at, order.parameters)
            });
        }
    }
}
