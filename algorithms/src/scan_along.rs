//! Running totals along one axis of a strided array.
//!
//! A group of lanes takes a piece of a line, and each lane a few neighbouring elements at a time. If
//! lines are cut into several pieces, a first launch leaves the pieces' totals, and those are scanned.

use crate::MAX_INPUTS;
use crate::agreed::STRIDED_WORKGROUP;
use crate::divisor::Divisor;
use crate::launch::{self, Operand, Planned, WORKGROUP};
use crate::walk::{Axes, Axis, OPERANDS, OUTPUT, Walk, advance};
use core::hint::select_unpredictable;
use wavesmith_device::launch::{KernelId, Launcher};
use wavesmith_device::prelude::*;

/// The elements that a lane takes at a time.
const RUN: usize = 4;
/// Every wave has this many.
const MOST_LANES: usize = 32;
/// Lines are cut until there are this many work-items, but a lane keeps some runs.
const WANTED_ITEMS: usize = 1 << 17;
const FEWEST_RUNS: usize = 4;

/// What is computed.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Totals {
    /// Products, or else sums.
    pub are_products: bool,
    /// Whether each leaves out its own element.
    pub are_exclusive: bool,
}

/// How a scan is divided.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Plan {
    along: Axis,
    lines: Divisor,
    pieces: usize,
    piece_len: usize,
    lane_bits: u32,
    totals: Totals,
    /// Whether only the total of each piece is stored.
    is_first_pass: bool,
    walk: Walk,
}

impl Plan {
    /// The plan for a shape that is not empty, and an output of that shape.
    pub fn new(
        (shape, axis): (&[usize], usize),
        input: Operand<'_>,
        output: Operand<'_>,
        totals: Totals,
    ) -> Self {
        let mut axes = Axes::new(shape, &[input], &output.strides);
        let along = axes.take(shape.len() - 1 - axis);
        let axes = axes.merged();
        // Neighbouring lanes should touch neighbouring elements.
        let side_by_side = shape[axis + 1..].iter().product::<usize>();
        let lanes = match side_by_side {
            ..8 => along.len.div_ceil(RUN).next_power_of_two().min(MOST_LANES),
            _ => 1,
        };
        let (lines, turn) = (axes.volume(), lanes * RUN);
        let pieces = (WANTED_ITEMS / lanes / lines).min(along.len / (turn * FEWEST_RUNS)).max(1);
        let piece_len = along.len.div_ceil(pieces).next_multiple_of(turn);
        Self {
            along,
            lines: Divisor::new(lines),
            pieces: along.len.div_ceil(piece_len),
            piece_len,
            lane_bits: lanes.ilog2(),
            totals,
            is_first_pass: false,
            walk: Walk::new(axes),
        }
    }

    /// The pieces of a line, and the lines. With one piece, no first pass is needed.
    pub fn pieces(&self) -> [usize; 2] {
        [self.pieces, self.lines.value]
    }

    /// The pass whose output is the total of each of the [`Self::pieces`], in the wide type.
    pub fn first_pass(self) -> Self {
        Self { is_first_pass: true, ..self }
    }

    /// Queues it. `carries` is the inclusive scan along axis 0 of what a first pass left, if there was one.
    ///
    /// # Safety
    /// The kernel's body is [`run`] for the input's type, and the operands are those of the plan.
    pub unsafe fn launch<L: Launcher>(
        &self,
        launcher: &L,
        kernel: KernelId,
        [input, carries, output]: [Operand<'_>; 3],
    ) -> Result<(), L::Error> {
        let items = (self.pieces * self.lines.value) << self.lane_bits;
        let grid = (items.div_ceil(WORKGROUP), &[STRIDED_WORKGROUP][..]);
        // SAFETY: the caller's contract.
        unsafe { launch::run(launcher, kernel, grid, (self, ()), &[input, carries], output) }
    }
}

/// # Safety
/// As for [`Plan::launch`].
#[inline]
pub unsafe fn run<T: Number>(
    Planned(order): Planned<'_, Plan, ()>,
    [input, carries, ..]: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    let (plan, item) = (&order.plan, order.workgroup() * WORKGROUP + work_item::rank());
    let Totals { are_products, are_exclusive } = plan.totals;
    let (lanes, group) = (1 << plan.lane_bits, item >> plan.lane_bits);
    let (lane, (piece, line)) = (item & (lanes - 1), plan.lines.divide(group));
    let (start, exists) = (plan.walk.locate([0; OPERANDS], line), piece < plan.pieces);
    let combine =
        |a: T::Wide, b: T::Wide| if are_products { a.wrapping_mul(b) } else { a.wrapping_add(b) };
    let nothing: T::Wide = if are_products { Number::ONE } else { Number::ZERO };
    // Only minus zero changes neither zero.
    let identity = if are_products { nothing } else { nothing.wrapping_neg() };

    let mut carry = identity;
    if exists && piece > 0 && !plan.is_first_pass {
        // SAFETY: there is a carry for each piece.
        carry = unsafe { carries.cast::<T::Wide>().add(group - plan.lines.value).read() };
    }
    // Every lane takes every turn, so that the wave stays whole for the shuffles.
    let (mut first, mut left) = (piece * plan.piece_len + lane * RUN, plan.piece_len);
    while left != 0 {
        tuning::unroll_by::<1>();
        // Reading the last element again keeps the loads free of branches, so that they overlap.
        let is_inside = |index: usize| first + index < plan.along.len;
        let at = |index: usize| {
            advance(start, (first + index).min(plan.along.len - 1), &plan.along.strides)
        };
        let run: [T::Wide; RUN] = tuning::array(|index| {
            // SAFETY: the element is within its line.
            let element = unsafe { input.cast::<T>().offset(at(index)[0]).read() };
            select_unpredictable(is_inside(index), element.widen(), identity)
        });
        let (mut total, mut reach) = (run[0], 1);
        tuning::repeat::<{ RUN - 1 }>(|index| total = combine(total, run[index + 1]));
        while reach < lanes {
            let before = wave::shuffle_up(total, reach);
            (total, reach) =
                (if lane >= reach { combine(before, total) } else { total }, 2 * reach);
        }
        let before = wave::shuffle_up(total, 1);
        let mut running = if lane == 0 { carry } else { combine(carry, before) };
        carry = combine(carry, wave::shuffle(total, wave::lane() | (lanes - 1)));
        tuning::repeat::<RUN>(|index| {
            let exclusive = if first + index == 0 { nothing } else { running };
            running = combine(running, run[index]);
            if is_inside(index) && !plan.is_first_pass {
                let result = T::narrow(if are_exclusive { exclusive } else { running });
                // SAFETY: the element is within its line, and is this work-item's alone.
                unsafe { output.cast::<T>().offset(at(index)[OUTPUT]).write(result) };
            }
        });
        (first, left) = (first + lanes * RUN, left - lanes * RUN);
    }
    if plan.is_first_pass && exists && lane == 0 {
        // SAFETY: there is room for each piece's total.
        unsafe { output.cast::<T::Wide>().add(group).write(carry) };
    }
}
