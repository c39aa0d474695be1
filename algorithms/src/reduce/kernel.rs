//! The bodies of every reduction's two kernels.

use super::plan::{Chunks, INDEX, Pass, Share};
use super::{Ending, Reduce, width};
use crate::MAX_INPUTS;
use crate::chunk::{self, Source, sealed::Tuple};
use crate::launch::{Planned, WORKGROUP};
use crate::tuned::Knob::{ReduceChunks, ReduceStreaming};
use crate::walk::{OPERANDS, Offsets, advance};
use wavesmith_device::op::Operator;
use wavesmith_device::prelude::*;

/// The most that [`Reduce::MAX_WIDTH`] can come to.
const MAX_STATES: usize = 16;
/// The reads that are in flight together when too few are left for a whole batch.
const TAIL: usize = 4;

/// Pass 1 or 2.
///
/// # Safety
/// The pass was planned for `R` and for these operands, which are as
/// [`Reduction::launch`](super::Reduction::launch) requires.
#[inline]
pub unsafe fn run<R: Reduce, E: Ending<R>, const PASS: usize>(
    Planned(order): Planned<'_, Pass, R::Parameters>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    let (pass, parameters) = (&order.plan, order.parameters);
    let share = pass.share(order.workgroup() * WORKGROUP + work_item::rank());
    let len = if share.is_live { pass.reduced.len } else { 0 };
    // SAFETY: each team has its own places in the output, which holds what the pass says.
    let store = |state: R::State, place: usize| unsafe {
        match const { PASS == 2 } || const { !E::KEEPS_STATE } && pass.finishes != 0 {
            true => E::store(state, output, place, parameters),
            false => output.cast::<R::State>().add(place).write(state),
        }
    };
    let mut state = R::identity();
    if const { PASS == 1 } {
        let reader = Reader::<R> { inputs, parameters, pass, share: &share };
        // SAFETY: the caller's promise.
        let own = unsafe {
            match const { ReduceChunks.of(R::Inputs::LARGEST) } {
                2 => reader.first_pass::<2>(len, store),
                4 => reader.first_pass::<4>(len, store),
                _ => reader.first_pass::<8>(len, store),
            }
        };
        match own {
            Some(own) => state = own,
            None => return,
        }
    } else {
        // SAFETY: the offsets are those of partial results.
        let read = |partial: &mut _, at: Offsets| unsafe {
            *partial = inputs[0].cast::<R::State>().offset(at[0]).read();
        };
        let turns = Turns::new(&share, share.offsets, pass.reduced.strides, len);
        let fold = |partial, _| state = R::operator().combine(state, partial);
        // One workgroup may have them all, so its time is that of its rounds of loads.
        match const { size_of::<R::State>() } {
            ..=4 => turns.sweep::<32, _>(R::identity(), read, fold),
            _ => turns.sweep::<8, _>(R::identity(), read, fold),
        }
    }

    if pass.team_bits == WORKGROUP.ilog2() {
        state = workgroup::reduce(state, R::operator());
    } else {
        for bit in 0..pass.team_bits {
            tuning::unroll_by::<1>();
            state = R::operator().combine(state, wave::shuffle_xor(state, 1 << (bit % 5)));
        }
    }
    if share.is_live && work_item::rank().trailing_zeros() >= pass.team_bits {
        store(state, share.team);
    }
}

/// A work-item's turns among `len` evenly spaced places.
struct Turns {
    at: Offsets,
    step: Offsets,
    next: usize,
    turns: usize,
    len: usize,
}

impl Turns {
    #[inline]
    fn new(share: &Share, start: Offsets, strides: Offsets, len: usize) -> Self {
        let (at, step) =
            (advance(start, share.turn, &strides), advance([0; OPERANDS], share.turns, &strides));
        Self { at, step, next: share.turn, turns: share.turns, len }
    }

    /// Reads each place and hands it to `fold`, with `N` reads in flight while that many are left.
    #[inline]
    fn sweep<const N: usize, T: Copy>(
        mut self,
        spare: T,
        read: impl Fn(&mut T, Offsets),
        mut fold: impl FnMut(T, isize),
    ) {
        while self.next + (N - 1) * self.turns < self.len {
            tuning::unroll_by::<1>();
            self.at = tuning::array(|operand| tuning::opaque(self.at[operand]));
            let batch: [_; N] = tuning::array(|_| self.take(spare, &read));
            tuning::repeat::<N>(|turn| fold(batch[turn].0, batch[turn].1));
        }
        while self.next < self.len {
            tuning::unroll_by::<1>();
            let (mut index, mut count) = (self.at[INDEX], 0);
            let mut batch: [T; TAIL] = tuning::array(|_| {
                let exists = self.next < self.len;
                count += u32::from(exists);
                let read_if_any = |value: &mut T, at| {
                    if exists {
                        read(value, at);
                    }
                };
                self.take(spare, read_if_any).0
            });
            // Registers cannot be indexed, so the values move past one copy of `fold`.
            for _ in 0..count {
                tuning::unroll_by::<1>();
                fold(batch[0], index);
                batch = tuning::array(|turn| batch[(turn + 1).min(TAIL - 1)]);
                index = tuning::opaque(index.wrapping_add(self.step[INDEX]));
            }
        }
    }

    #[inline]
    fn take<T>(&mut self, mut value: T, read: impl Fn(&mut T, Offsets)) -> (T, isize) {
        let at = self.at;
        (self.at, self.next) = (advance(at, 1, &self.step), self.next + self.turns);
        read(&mut value, at);
        (value, at[INDEX])
    }
}

struct Reader<'a, R: Reduce> {
    inputs: [*mut u8; MAX_INPUTS],
    parameters: R::Parameters,
    pass: &'a Pass,
    share: &'a Share,
}

impl<R: Reduce> Reader<'_, R> {
    /// Folds the work-item's share of an axis of `len`. Gives its state, unless it had several
    /// results of its own, and has stored them.
    ///
    /// # Safety
    /// As for [`run`].
    #[inline]
    unsafe fn first_pass<const CHUNKS: usize>(
        &self,
        len: usize,
        store: impl Fn(R::State, usize),
    ) -> Option<R::State> {
        let Self { pass, share, parameters, .. } = *self;
        let width = const { width::<R>() };
        let read = |chunks: &mut _, at: Offsets, width: usize| {
            let source = |input: usize| Source {
                is_streamed: width > 1
                    && const { ReduceStreaming.streams_loads(R::Inputs::LARGEST) },
                ..Source::aligned(self.inputs[input], at[input])
            };
            // SAFETY: the plan chooses chunks only where they are aligned, and `at` is in bounds.
            unsafe { R::Inputs::read(chunks, source, width) }
        };
        let include = |state, chunks: &_, place, index: isize| {
            R::include(state, R::Inputs::get(chunks, place), index as usize, parameters)
        };
        let (strides, mut state) = (pass.reduced.strides, R::identity());
        if pass.chunks == Chunks::Single {
            let (turns, spare) =
                (Turns::new(share, share.offsets, strides, len), R::Inputs::zeros());
            let read = |chunks: &mut _, at| read(chunks, at, 1);
            let fold = |element, index| state = include(state, &element, 0, index);
            match const { size_of::<R::Inputs>() } {
                ..=2 => turns.sweep::<16, _>(spare, read, fold),
                3..=8 => turns.sweep::<8, _>(spare, read, fold),
                _ => turns.sweep::<4, _>(spare, read, fold),
            }
            return Some(state);
        }

        let is_along = pass.chunks == Chunks::Along;
        let first =
            (self.inputs[0].addr() / R::Inputs::FIRST).wrapping_add_signed(share.offsets[0]);
        let head = if is_along { (first.wrapping_neg() % width).min(len) } else { 0 };
        let (chunks, step) = if is_along { ((len - head) / width, width) } else { (len, 1) };
        let (start, strides) =
            (advance(share.offsets, head, &strides), advance([0; OPERANDS], step, &strides));
        let (mut states, index_step) = ([state; MAX_STATES], pass.index_step(width));
        Turns::new(share, start, strides, chunks).sweep::<CHUNKS, _>(
            R::Inputs::zeros(),
            |chunks, at| read(chunks, at, width),
            |chunk, mut index| {
                each_place(width, |place| {
                    states[place] = include(states[place], &chunk, place, index);
                    index += index_step;
                });
            },
        );
        if !is_along {
            if share.is_live {
                each_place(width, |place| store(states[place], share.team * width + place));
            }
            return None;
        }

        let (body, mut end) = (chunks * width, share.turn);
        while end < len - body {
            tuning::unroll_by::<1>();
            let at = advance(
                share.offsets,
                if end < head { end } else { end + body },
                &pass.reduced.strides,
            );
            let mut element = R::Inputs::zeros();
            read(&mut element, at, 1);
            (state, end) = (include(state, &element, 0, at[INDEX]), end + share.turns);
        }
        each_place(width, |place| state = R::operator().combine(state, states[place]));
        Some(state)
    }
}

#[inline]
fn each_place(width: usize, mut body: impl FnMut(usize)) {
    chunk::each_place(width, |place| body(place % MAX_STATES));
}
