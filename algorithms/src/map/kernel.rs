//! The body of the kernel that serves a map over any strides.

use super::plan::{Plan, Stint};
use super::{Batch, Map, width};
use crate::MAX_INPUTS;
use crate::chunk::{self, Mode, Source, sealed::Tuple};
use crate::launch::{Planned, WORKGROUP};
use crate::walk::{OUTPUT, Offsets, advance};
use wavesmith_device::prelude::*;

/// # Safety
/// The plan was made for `M` and for these operands, which are as [`super::launch()`] requires.
#[inline]
pub unsafe fn run<M: Map>(
    Planned(order): Planned<'_, Plan, M::Parameters>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    let (plan, width, output) = (&order.plan, const { width::<M>() }, output.cast::<M::Output>());
    // SAFETY: the constants are the host's values of these types.
    let mut chunks = unsafe { M::Inputs::from_bits(&plan.constants) };
    let Stint { mut offsets, batch, mut left } =
        plan.stint(order.workgroup() * WORKGROUP + work_item::rank(), width);

    let ((steps, batch_steps), mut to) =
        (plan.steps(width), output.wrapping_offset(offsets[OUTPUT]));
    let read = |chunks: &mut _, offsets, count, is_first| {
        // SAFETY: a stint holds only real positions.
        unsafe { read::<M>(plan, inputs, chunks, (offsets, count), is_first) }
    };
    let (mut count, mut next) = (left.min(batch), M::Inputs::zeros());
    read(&mut chunks, offsets, count, true);
    while count != 0 {
        tuning::unroll_by::<1>();
        (offsets, left) = (advance(offsets, 1, &batch_steps), left - count);
        // The next batch is on its way while this one is computed.
        read(&mut next, offsets, left.min(batch), false);
        let results = M::apply(Batch { chunks, width }, order.parameters);
        let mode = plan.mode(OUTPUT, count as usize == width);
        // SAFETY: the plan gives each position to one work-item.
        unsafe { chunk::write_as(mode, results, (to, steps[OUTPUT]), count, width) };
        chunks = M::Inputs::update(chunks, next, |input| plan.changes(input));
        (to, count) = (to.wrapping_offset(batch_steps[OUTPUT]), left.min(batch));
    }
}

/// Reads a batch of `count` positions, if there are any. After a work-item's first, it leaves the
/// inputs that do not change as they are.
///
/// # Safety
/// The inputs are those of the plan, and the positions are real.
#[inline]
pub(super) unsafe fn read<M: Map>(
    plan: &Plan,
    inputs: [*mut u8; MAX_INPUTS],
    chunks: &mut <M::Inputs as Tuple>::Chunks,
    (offsets, count): (Offsets, u32),
    is_first: bool,
) {
    let width = const { width::<M>() };
    let source = |input: usize| Source {
        mode: match is_first || plan.changes(input) {
            true => plan.mode(input, count as usize == width),
            false => Mode::Held,
        },
        step: plan.steps(width).0[input],
        count,
        ..Source::aligned(inputs[input], offsets[input])
    };
    if count != 0 {
        // SAFETY: the caller's promise.
        unsafe { M::Inputs::read(chunks, source, width) }
    }
}
