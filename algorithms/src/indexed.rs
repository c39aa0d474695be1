//! Gathers and scatters: moving elements of any size to or from the places that indices name.
//!
//! Words are as wide as the strides and the addresses allow, and may span several elements. A copy's
//! work-item moves a few, so that their loads overlap.

use crate::MAX_INPUTS;
use crate::agreed::STRIDED_WORKGROUP;
use crate::divisor::Divisor;
use crate::launch::{self, Operand, Planned, WORKGROUP};
use crate::walk::{Axes, Axis, OPERANDS, OUTPUT, Offsets, Walk, advance};
use wavesmith_device::launch::{KernelId, Launcher};
use wavesmith_device::memory::AtomicValue;
use wavesmith_device::prelude::*;

const FROM: usize = 0;
const INDICES: usize = 1;
const CLAIMS: usize = 2;
/// It has no memory. Its offset is the position along the indexed axis if there are claims, and else
/// along the axis of a work-item's words.
const RANK: usize = 3;
/// The most words of a work-item.
const WORDS: usize = 8;
/// Work-items take several words only when this many are left.
const MIN_ITEMS: usize = 1 << 15;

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
    /// The most words of a work-item, and the axis that they lie along, with the distance between them.
    each: u32,
    repeats: Axis,
    walk: Walk,
}

/// A planned gather or scatter.
pub struct Transfer<'a> {
    plan: Plan,
    axes: Axes,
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
            items: 0,
            words: Divisor::ONE,
            steps,
            last_index: indices.as_ref().map_or(0, |it| it.len as u64 - 1),
            index_bytes: indices.as_ref().map_or(0, |it| it.values.element_size as u32),
            is_signed: indices.as_ref().is_some_and(|it| it.is_signed),
            has_claims: indices.is_some_and(|it| it.claims.is_some()),
            each: 1,
            repeats: Axis::UNIT,
            walk: Walk::new(Axes::from_iter([])),
        };
        Self { plan, axes, inputs, output, run, widest_word: 1 << all.trailing_zeros() }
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
        // SAFETY: the caller's contract.
        unsafe { self.run(launcher, kernel, word, false) }
    }

    /// Queues [`copy`] of the widest words.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    pub unsafe fn copy<L: Launcher>(&self, launcher: &L, kernel: KernelId) -> Result<(), L::Error> {
        // SAFETY: the caller's contract.
        unsafe { self.run(launcher, kernel, Some(self.widest_word), true) }
    }

    unsafe fn run<L: Launcher>(
        &self,
        launcher: &L,
        kernel: KernelId,
        word: Option<usize>,
        is_copy: bool,
    ) -> Result<(), L::Error> {
        let words = word.map_or(1, |word| self.run / word);
        let (mut plan, mut axes) = (Plan { words: Divisor::new(words), ..self.plan }, self.axes);
        if is_copy && !plan.has_claims {
            plan.share_out(&mut axes);
        }
        (plan.items, plan.walk) = (axes.volume() * words, Walk::new(axes));
        let grid = (plan.items.div_ceil(WORKGROUP), &[STRIDED_WORKGROUP][..]);
        // SAFETY: the caller's contract.
        unsafe { launch::run(launcher, kernel, grid, (&plan, ()), &self.inputs, self.output) }
    }
}

impl Plan {
    /// Gives each work-item several positions along one axis, which is left with the first of each.
    fn share_out(&mut self, axes: &mut Axes) {
        let each = (axes.volume() * self.words.value / MIN_ITEMS).clamp(1, WORDS);
        let longest = || (0..axes.len()).max_by_key(|&place| axes[place].len);
        let outer = (1..axes.len()).find(|&place| axes[place].len >= 2 * each);
        let Some(place) = outer.or_else(longest) else { return };
        let axis = &mut axes[place];
        axis.strides[RANK] = 1;
        let groups = axis.len.div_ceil(each);
        // Neighbouring work-items lie along the first axis, so there the positions take turns.
        let (apart, together) = if place == 0 { (1, groups) } else { (each, 1) };
        let times = |steps| advance([0; OPERANDS], steps, &axis.strides);
        (self.each, self.repeats) = (each as u32, Axis { len: axis.len, strides: times(together) });
        *axis = Axis { len: groups, strides: times(apart) };
    }

    /// The indices at some addresses, brought within range.
    ///
    /// # Safety
    /// If there are indices, one is at each.
    #[inline]
    unsafe fn indices<const N: usize>(&self, at: [*mut u8; N]) -> [usize; N] {
        // SAFETY: the caller's contract.
        let bits: [u64; N] = unsafe {
            match self.index_bytes {
                0 => [0; N],
                1 => tuning::array(|turn| at[turn].read().into()),
                2 => tuning::array(|turn| at[turn].cast::<u16>().read().into()),
                4 => tuning::array(|turn| at[turn].cast::<u32>().read().into()),
                _ => tuning::array(|turn| at[turn].cast::<u64>().read()),
            }
        };
        let sign = u64::from(self.is_signed).wrapping_shl((8 * self.index_bytes).wrapping_sub(1));
        tuning::array(|turn| match bits[turn] & sign {
            0 => bits[turn].min(self.last_index) as usize,
            _ => 0,
        })
    }
}

/// The calling work-item's offsets before its index is applied, if it has a word of `bytes`.
#[inline]
fn start(Planned(order): &Planned<'_, Plan, ()>, bytes: usize) -> Option<Offsets> {
    let (plan, item) = (&order.plan, order.workgroup() * WORKGROUP + work_item::rank());
    if item >= plan.items {
        return None;
    }
    let (position, word) = plan.words.divide(item);
    let mut start = [0; OPERANDS];
    (start[FROM], start[OUTPUT]) = ((word * bytes) as isize, (word * bytes) as isize);
    Some(plan.walk.locate(start, position))
}

/// The same with its index applied.
///
/// # Safety
/// As for [`Transfer::launch`].
#[inline]
unsafe fn locate(order: &Planned<'_, Plan, ()>, indices: *mut u8, bytes: usize) -> Option<Offsets> {
    let (plan, offsets) = (&order.0.plan, start(order, bytes)?);
    // SAFETY: the caller's contract.
    let [index] = unsafe { plan.indices([indices.wrapping_offset(offsets[INDICES])]) };
    Some(advance(offsets, index, &plan.steps))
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
    let plan = &order.0.plan;
    // SAFETY: the caller's contract.
    let (read, write) = unsafe {
        (
            |at: Offsets| inputs[FROM].offset(at[FROM]).cast::<W>().read(),
            |at: Offsets, word: W| output.offset(at[OUTPUT]).cast::<W>().write(word),
        )
    };
    if plan.each == 1 {
        // SAFETY: the caller's contract.
        let Some(at) = (unsafe { locate(&order, inputs[INDICES], size_of::<W>()) }) else { return };
        // SAFETY: as above.
        let claim = || unsafe { inputs[CLAIMS].offset(at[CLAIMS]).cast::<isize>().read() };
        if !plan.has_claims || claim() == at[RANK] {
            write(at, read(at));
        }
        return;
    }

    let Some(first) = start(&order, size_of::<W>()) else { return };
    let (step, mut count) = (plan.repeats.strides, 0);
    tuning::repeat::<WORDS>(|turn| {
        count += u32::from((advance(first, turn, &step)[RANK] as usize) < plan.repeats.len);
    });
    // Reading the last word again keeps the loads free of branches, so that they overlap.
    let last = count.min(plan.each).wrapping_sub(1);
    let at = |from: Offsets, turn: usize| advance(from, (turn as u32).min(last) as usize, &step);
    let index_at = |turn| inputs[INDICES].wrapping_offset(at(first, turn)[INDICES]);
    let move_all = |places: [Offsets; WORDS]| {
        let words: [W; WORDS] = tuning::array(|turn| read(places[turn]));
        tuning::repeat::<WORDS>(|turn| {
            if turn as u32 <= last {
                write(places[turn], words[turn]);
            }
        });
    };
    if step[INDICES] == 0 {
        // SAFETY: the caller's contract.
        let [index] = unsafe { plan.indices([index_at(0)]) };
        let first = advance(first, index, &plan.steps);
        move_all(tuning::array(|turn| at(first, turn)));
    } else {
        // SAFETY: as above.
        let indices: [usize; WORDS] = unsafe { plan.indices(tuning::array(index_at)) };
        move_all(tuning::array(|turn| advance(at(first, turn), indices[turn], &plan.steps)));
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
