//! Maps over arrays that are contiguous and aligned. They have a kernel of their own, so that the
//! registers and the LDS of the other do not cost them occupancy.

use super::{Batch, Map, largest, line_chunks, width};
use crate::MAX_INPUTS;
use crate::chunk::{self, Mode, Source, sealed::Tuple};
use crate::launch::{Operand, Order, Planned, WORKGROUP};
use crate::tuned::Knob::MapStreaming;
use wavesmith_device::prelude::*;

/// The first workgroups take whole chunks, and the rest one element for each work-item.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Line {
    constants: [Wide<u32>; MAX_INPUTS],
    len: usize,
    whole_workgroups: usize,
    /// A bit for each input that is a constant.
    held: u32,
}

impl Line {
    /// The plan for `len` elements, of which a whole workgroup takes `each`, and the workgroups to launch.
    pub(super) fn new(
        len: usize,
        [workgroup, each]: [usize; 2],
        inputs: &[Operand<'_>],
    ) -> (Self, usize) {
        let line = Self {
            constants: super::constants(inputs),
            len,
            whole_workgroups: len / each,
            held: inputs.iter().rev().fold(0, |bits, it| bits << 1 | u32::from(it.is_constant())),
        };
        (line, len / each + (len % each).div_ceil(workgroup))
    }

    /// # Safety
    /// The inputs are those of the plan, and hold `width` aligned elements at `offset`.
    #[inline]
    unsafe fn read<M: Map>(
        &self,
        inputs: [*mut u8; MAX_INPUTS],
        held: u32,
        (offset, width): (usize, usize),
    ) -> <M::Inputs as Tuple>::Chunks {
        let source = |input: usize| Source {
            mode: if held >> input & 1 != 0 { Mode::Held } else { Mode::Aligned },
            is_streamed: width > 1 && const { MapStreaming.streams_loads(largest::<M>()) },
            ..Source::aligned(inputs[input], offset as isize)
        };
        // SAFETY: the constants are the host's values of these types; the rest is the caller's promise.
        unsafe {
            let mut chunks = M::Inputs::from_bits(&self.constants);
            M::Inputs::read(&mut chunks, source, width);
            chunks
        }
    }
}

/// # Safety
/// The plan was made for `M` and for these operands, which are as [`super::launch()`] requires.
#[inline]
pub unsafe fn run_line<M: Map>(
    Planned(order): Planned<'_, Line, M::Parameters>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    let (line, output) = (&order.plan, output.cast::<M::Output>());
    if order.workgroup() < line.whole_workgroups {
        // SAFETY: the caller's promise.
        return unsafe {
            match const { line_chunks::<M>() } {
                1 => whole::<M, 1>(order, inputs, output),
                2 => whole::<M, 2>(order, inputs, output),
                _ => whole::<M, 4>(order, inputs, output),
            }
        };
    }
    let skipped = line.whole_workgroups * const { line_chunks::<M>() * width::<M>() - 1 };
    let offset = (order.workgroup() + skipped) * WORKGROUP + work_item::rank();
    if offset < line.len {
        // SAFETY: the element is within the arrays, and is this work-item's alone.
        unsafe {
            let chunks = line.read::<M>(inputs, line.held, (offset, 1));
            chunk::write(
                M::apply(Batch { chunks, width: 1 }, order.parameters),
                output.add(offset),
                1,
            );
        }
    }
}

/// # Safety
/// As for [`run_line`], in a whole workgroup.
#[inline]
unsafe fn whole<M: Map, const CHUNKS: usize>(
    order: &Order<Line, M::Parameters>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut M::Output,
) {
    let (line, width) = (&order.plan, const { width::<M>() });
    let first = (order.workgroup() * (CHUNKS * WORKGROUP) + work_item::rank()) * width;
    let read_all = |held: u32| {
        // SAFETY: this workgroup's chunks are whole and aligned.
        tuning::array::<_, CHUNKS>(|turn| unsafe {
            line.read::<M>(inputs, held, (first + turn * WORKGROUP * width, width))
        })
    };
    // With no branch between them, all the loads are in flight at once.
    let mut all = if line.held == 0 { read_all(0) } else { read_all(line.held) };
    let mut to = output.wrapping_add(first);
    for _ in 0..CHUNKS as u32 {
        if const { M::IS_SHORT } {
            tuning::unroll()
        } else {
            tuning::unroll_by::<1>()
        }
        let results = M::apply(Batch { chunks: all[0], width }, order.parameters);
        // SAFETY: the plan gives each element of the output to one work-item.
        unsafe {
            match const { MapStreaming.streams_stores(largest::<M>()) } {
                true => chunk::stream(results, to, width),
                false => chunk::write(results, to, width),
            }
        }
        // Registers cannot be indexed, so the chunks move past the first place.
        all = tuning::array(|turn| all[(turn + 1).min(CHUNKS - 1)]);
        to = to.wrapping_add(WORKGROUP * width);
    }
}
