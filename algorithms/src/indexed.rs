//! Gathers and scatters: moving elements of any size to or from the places that indices name.
//!
//! A work-item moves one word. Words are as wide as the strides and the addresses allow, and may
//! span several elements.

use crate::MAX_INPUTS;
use crate::agreed::STRIDED_WORKGROUP;
use crate::divisor::Divisor;
use crate::launch::{self, Operand, Planned, WORKGROUP};
use crate::walk::{Axes, OPERANDS, OUTPUT, Offsets, Walk, advance};
use wavesmith_device::launch::{KernelId, Launcher};
use wavesmith_device::memory::AtomicValue;
use wavesmith_device::prelude::*;

const FROM: usize = 0;
const INDICES: usize = 1;
const CLAIMS: usize = 2;
/// It has no memory. Its offset is the position along the indexed axis.
const RANK: usize = 3;

/// An operand, and the elements that each unit of an index moves on in it.
pub type Stepped<'a> = (Operand<'a>, isize);

/// Indices along one axis of a shape.
pub struct Indices<'a> {
    /// Integers. Those out of range count as the nearest in range.
    pub values: Operand<'a>,
    /// Whether they are signed.
    pub is_signed: bool,
    /// What they must be less than. It is not 0.
    pub len: usize,
    /// For a scatter in which the last of equal indices wins: a `u64` for each place, and the axis.
    pub claims: Option<(Stepped<'a>, usize)>,
}

/// Its offsets are in bytes.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Plan {
    items: usize,
    words: Divisor,
    steps: Offsets,
    last_index: u64,
    /// 0 if there are no indices.
    index_bytes: u32,
    is_signed: bool,
    has_claims: bool,
    walk: Walk,
}

/// A planned gather or scatter.
pub struct Transfer<'a> {
    plan: Plan,
    inputs: [Operand<'a>; MAX_INPUTS],
    output: Operand<'a>,
    /// The bytes that follow one another in both operands, and share an index.
    run: usize,
    /// The most bytes that a word can have.
    pub widest_word: usize,
}

impl<'a> Transfer<'a> {
    /// Plans to visit each position of `shape`, which is not empty. With no indices it is a plain copy.
    pub fn new(
        shape: &[usize],
        from: Stepped<'a>,
        to: Stepped<'a>,
        indices: Option<Indices<'a>>,
    ) -> Self {
        let mut operands = [(Operand::constant(0_u8), 0); OPERANDS];
        (operands[FROM], operands[OUTPUT]) = (from, to);
        if let Some(indices) = &indices {
            operands[INDICES].0 = indices.values;
            if let Some((claims, axis)) = indices.claims {
                (operands[CLAIMS], operands[RANK].0.strides[axis]) = (claims, 1);
            }
        }
        let in_bytes = |operand: &Operand<'_>, stride: isize| {
            stride.wrapping_mul(operand.element_size as isize)
        };
        let steps = operands.map(|(operand, step)| in_bytes(&operand, step));
        let [inputs @ .., output] = operands.map(|(operand, _)| Operand {
            strides: operand.strides.map(|stride| in_bytes(&operand, stride)),
            ..operand
        });

        let (mut axes, mut run) =
            (Axes::new(shape, &inputs, &output.strides).merged(), output.element_size);
        let mut even = [0; OPERANDS];
        (even[FROM], even[OUTPUT]) = (run as isize, run as isize);
        if axes.first().is_some_and(|inner| inner.strides == even) {
            run *= axes.take(0).len;
        }
        let strides = axes.iter().map(|axis| axis.strides).chain([steps]);
        let starts = run | from.0.start.addr() | output.start.addr() | 16;
        let all = strides.fold(starts, |all, it| all | (it[FROM] | it[OUTPUT]) as usize);
        let plan = Plan {
            items: axes.volume(),
            words: Divisor::new(1),
            steps,
            last_index: indices.as_ref().map_or(0, |it| it.len as u64 - 1),
            index_bytes: indices.as_ref().map_or(0, |it| it.values.element_size as u32),
            is_signed: indices.as_ref().is_some_and(|it| it.is_signed),
            has_claims: indices.is_some_and(|it| it.claims.is_some()),
            walk: Walk::new(axes),
        };
        Self { plan, inputs, output, run, widest_word: 1 << all.trailing_zeros() }
    }

    /// Queues a kernel whose words have these bytes, or one that takes whole runs.
    ///
    /// # Safety
    /// The kernel's body is one of this module's, for a word that is no wider than the widest. Each
    /// operand is valid at every position and index, and only a scatter's output has repeated places.
    pub unsafe fn launch<L: Launcher>(
        &self,
        launcher: &L,
        kernel: KernelId,
        word: Option<usize>,
    ) -> Result<(), L::Error> {
        let words = word.map_or(1, |word| self.run / word);
        let plan = Plan { items: self.plan.items * words, words: Divisor::new(words), ..self.plan };
        let grid = (plan.items.div_ceil(WORKGROUP), &[STRIDED_WORKGROUP][..]);
        // SAFETY: the caller's contract.
        unsafe { launch::run(launcher, kernel, grid, (&plan, ()), &self.inputs, self.output) }
    }
}

/// The calling work-item's offsets, with its index applied, if it has a word of `bytes`.
///
/// # Safety
/// As for [`Transfer::launch`].
#[inline]
unsafe fn locate(
    Planned(order): &Planned<'_, Plan, ()>,
    indices: *mut u8,
    bytes: usize,
) -> Option<Offsets> {
    let (plan, item) = (&order.plan, order.workgroup() * WORKGROUP + work_item::rank());
    if item >= plan.items {
        return None;
    }
    let (position, word) = plan.words.divide(item);
    let mut start = [0; OPERANDS];
    (start[FROM], start[OUTPUT]) = ((word * bytes) as isize, (word * bytes) as isize);
    let offsets = plan.walk.locate(start, position);
    let at = indices.wrapping_offset(offsets[INDICES]);
    // SAFETY: the caller's contract.
    let index = unsafe {
        match plan.index_bytes {
            0 => return Some(offsets),
            1 => u64::from(at.read()),
            2 => u64::from(at.cast::<u16>().read()),
            4 => u64::from(at.cast::<u32>().read()),
            _ => at.cast::<u64>().read(),
        }
    };
    let is_negative = plan.is_signed && index.wrapping_shr(8 * plan.index_bytes - 1) != 0;
    let index = if is_negative { 0 } else { index.min(plan.last_index) };
    Some(advance(offsets, index as usize, &plan.steps))
}

/// Copies words, but not those whose place a later position has claimed.
///
/// # Safety
/// As for [`Transfer::launch`].
#[inline]
pub unsafe fn copy<W: Pod>(
    order: Planned<'_, Plan, ()>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    // SAFETY: the caller's contract.
    unsafe {
        let Some(at) = locate(&order, inputs[INDICES], size_of::<W>()) else { return };
        let claim = || inputs[CLAIMS].offset(at[CLAIMS]).cast::<isize>().read();
        if !order.0.plan.has_claims || claim() == at[RANK] {
            let word = inputs[FROM].offset(at[FROM]).cast::<W>().read();
            output.offset(at[OUTPUT]).cast::<W>().write(word);
        }
    }
}

/// Raises each place's claim, which starts as 0, to the last position that names it.
///
/// # Safety
/// As for [`Transfer::launch`], and there are claims.
#[inline]
pub unsafe fn claim(order: Planned<'_, Plan, ()>, inputs: [*mut u8; MAX_INPUTS], _: *mut u8) {
    // SAFETY: the caller's contract.
    unsafe {
        let Some(at) = locate(&order, inputs[INDICES], 0) else { return };
        let claim = &*inputs[CLAIMS].offset(at[CLAIMS]).cast::<Atomic<u64>>();
        claim.fetch_max(at[RANK] as u64, Relaxed);
    }
}

/// Adds words to their places.
///
/// # Safety
/// As for [`Transfer::launch`].
#[inline]
pub unsafe fn add<W: AtomicValue>(
    order: Planned<'_, Plan, ()>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    // SAFETY: the caller's contract.
    unsafe {
        let Some(at) = locate(&order, inputs[INDICES], size_of::<W>()) else { return };
        let word = inputs[FROM].offset(at[FROM]).cast::<W>().read();
        (*output.offset(at[OUTPUT]).cast::<Atomic<W>>()).fetch_add(word, Relaxed);
    }
}
