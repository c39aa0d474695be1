//! The kernel for products that use each element once, so that memory limits them. It also adds up
//! the pieces of a product that was cut.
//!
//! A workgroup has some *places*, each one result or a chunk of neighbouring ones, and for each place
//! some work-items take *turns* along the depth.

use super::tiles::Pieces;
use super::{Matmul, Sum, finished};
use crate::MAX_INPUTS;
use crate::divisor::Divisor;
use crate::launch::{Planned, WORKGROUP};
use crate::walk::{Axis, OPERANDS, OUTPUT, Offsets, Walk, advance};
use bytemuck::Zeroable;
use core::ops::Range;
use wavesmith_device::memory::load_array;
use wavesmith_device::prelude::*;
use wavesmith_device::tile;

/// The loads of each factor that a work-item has in flight: of chunks, and of single elements.
const CHUNKS: usize = 4;
const SINGLES: usize = 8;
/// An NVIDIA GPU needs every wave that it can hold to keep its memory busy.
pub const WAVES_PER_EU: usize = if cfg!(wavesmith_family = "nvidia") { 8 } else { 1 };
const MOST_WIDTH: usize = 8;

/// The elements that a work-item loads at once.
pub(super) const fn width<T>() -> usize {
    if size_of::<T>() == 1 { MOST_WIDTH } else { 16 / size_of::<T>() }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Reading {
    /// An element of each factor at a time.
    Single,
    /// Chunks of both, along the depth. On an NVIDIA GPU, every chunk is aligned to its size.
    Along,
    /// Chunks of the first along the results, and single elements of the second.
    Across,
    /// The first operand holds sums, and there is no second.
    Sums,
}

#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Plan {
    pub(super) reading: Reading,
    /// A place has two to this power of turns.
    pub(super) turn_bits: u32,
    /// Whether neighbouring work-items have one place, and not one turn.
    pub(super) is_along: usize,
    pub(super) pieces: Pieces,
    /// The innermost axis of the results, and its places.
    pub(super) inner: Axis,
    pub(super) inner_places: Divisor,
    pub(super) places: usize,
    /// The workgroups of each piece.
    pub(super) workgroups: Divisor,
    pub(super) outer: Walk,
}

impl Plan {
    /// The offsets of a place, its depth, and which of its `width` results are its own. The last place
    /// of a line overlaps the one before, so that it has a whole chunk to read.
    #[inline]
    fn locate(&self, place: usize, piece: usize, width: usize) -> (Offsets, usize, Range<usize>) {
        let (outer, inner) = self.inner_places.divide(place.min(self.places - 1));
        let first = (inner * width).min(self.inner.len - width);
        let at = advance(self.outer.locate([0; OPERANDS], outer), first, &self.inner.strides);
        let ((at, depth), exists) =
            (self.pieces.locate(at, piece), usize::from(place < self.places));
        (at, depth * exists, inner * width - first..width * exists)
    }
}

/// # Safety
/// The plan was made for these operands, which are as
/// [`Multiplication::launch`](super::Multiplication::launch) requires.
#[inline]
pub unsafe fn run<M: Matmul>(
    Planned(order): Planned<'_, Plan, M::Parameters>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    let (plan, rank) = (&order.plan, work_item::rank());
    let (turns, place_bits) = (1 << plan.turn_bits, WORKGROUP.ilog2() - plan.turn_bits);
    let (place, turn) = match plan.is_along {
        0 => (rank & ((1 << place_bits) - 1), rank >> place_bits),
        _ => (rank >> plan.turn_bits, rank & (turns - 1)),
    };
    let (piece, workgroup) = plan.workgroups.divide(order.workgroup());
    let wide = if plan.reading == Reading::Across { width::<M::Factor>() } else { 1 };
    let (at, depth, results) = plan.locate((workgroup << place_bits) + place, piece, wide);
    let (strides, turn_bits) = (plan.pieces.depth.strides, plan.turn_bits);
    let reader = Reader { inputs, at, strides, turn, turn_bits, depth };
    // SAFETY: the caller's promise.
    let own = unsafe {
        match const { width::<M::Factor>() } {
            2 => reader.sums::<M, 2>(plan.reading),
            4 => reader.sums::<M, 4>(plan.reading),
            _ => reader.sums::<M, MOST_WIDTH>(plan.reading),
        }
    };

    let all = lds!(Sum<M>; WORKGROUP * width::<M::Factor>());
    let slot = |index: usize, item: usize| &all[(index * WORKGROUP + item) % all.len()];
    tuning::repeat::<MOST_WIDTH>(|index| {
        if index < wide {
            slot(index, rank).set(own[index]);
        }
    });
    for bit in (0..plan.turn_bits).rev() {
        workgroup::barrier();
        let other = rank + (1 << if plan.is_along != 0 { bit } else { bit + place_bits });
        for index in 0..if turn >> bit == 0 { wide } else { 0 } {
            tuning::unroll_by::<1>();
            slot(index, rank).set(slot(index, rank).get().wrapping_add(slot(index, other).get()));
        }
    }
    for index in if turn == 0 { results } else { 0..0 } {
        tuning::unroll_by::<1>();
        let (sum, at) = (slot(index, rank).get(), advance(at, index, &plan.inner.strides));
        // SAFETY: the result is this work-item's alone, and the plan says what the output holds.
        unsafe {
            match plan.pieces.keeps_sums {
                0 => output.cast::<M::Output>().offset(at[OUTPUT]).write(finished::<M>(
                    sum,
                    &inputs,
                    at,
                    order.parameters,
                )),
                _ => output.cast::<Sum<M>>().offset(at[OUTPUT]).write(sum),
            }
        }
    }
}

/// A work-item's turns along a piece of the depth.
struct Reader {
    inputs: [*mut u8; MAX_INPUTS],
    at: Offsets,
    strides: Offsets,
    turn: usize,
    turn_bits: u32,
    depth: usize,
}

impl Reader {
    /// # Safety
    /// As for [`run`].
    #[inline]
    unsafe fn sums<M: Matmul, const WIDTH: usize>(&self, reading: Reading) -> [Sum<M>; MOST_WIDTH] {
        let mut sums = [Sum::<M>::ZERO; MOST_WIDTH];
        let add = |sum: &mut Sum<M>, a: M::Factor, b: M::Factor| {
            *sum = a.cast::<Sum<M>>().mul_add(b.cast(), *sum)
        };
        let (all, strides) = (0..self.depth, [self.strides[0], self.strides[1]]);
        // SAFETY: the elements are within the factors, and chunks are as aligned as the GPU needs.
        unsafe {
            let chunk = |at: *const M::Factor| {
                let size = if tile::ALIGNMENT < 16 { 1 } else { size_of::<[M::Factor; WIDTH]>() };
                core::hint::assert_unchecked(at.addr().is_multiple_of(size));
                load_array::<_, WIDTH>(core::slice::from_raw_parts(at, WIDTH), M::Factor::zeroed())
            };
            let mut singles = all.clone();
            if reading == Reading::Sums {
                let fold = |sum| sums[0] = sums[0].wrapping_add(sum);
                self.sweep::<Sum<M>, _, SINGLES>(all, strides, |[sum, _]| sum.read(), fold);
                return sums;
            } else if reading == Reading::Across {
                let read = |[a, b]: [*const M::Factor; 2]| (chunk(a), b.read());
                self.sweep::<_, _, CHUNKS>(all, strides, read, |(a, b)| {
                    tuning::repeat::<WIDTH>(|index| add(&mut sums[index], a[index], b));
                });
                return sums;
            } else if reading == Reading::Along {
                let (chunks, read) = (0..self.depth / WIDTH, |[a, b]: [_; 2]| (chunk(a), chunk(b)));
                self.sweep::<_, _, CHUNKS>(chunks, [WIDTH as isize; 2], read, |(a, b)| {
                    tuning::repeat::<WIDTH>(|index| add(&mut sums[index % 2], a[index], b[index]));
                });
                (sums[0], singles.start) =
                    (sums[0].wrapping_add(sums[1]), self.depth / WIDTH * WIDTH);
            }
            let read = |[a, b]: [*const M::Factor; 2]| (a.read(), b.read());
            self.sweep::<_, _, SINGLES>(singles, strides, read, |(a, b)| add(&mut sums[0], a, b));
        }
        sums
    }

    /// Reads the work-item's turns of a range, several at once while that many are left.
    #[inline]
    fn sweep<T, V: Copy, const IN_FLIGHT: usize>(
        &self,
        range: Range<usize>,
        strides: [isize; 2],
        read: impl Fn([*const T; 2]) -> V,
        mut fold: impl FnMut(V),
    ) {
        let first = range.start + self.turn;
        let mut left = (range.end + (1 << self.turn_bits) - 1 - first) >> self.turn_bits;
        let mut at: [_; 2] = tuning::array(|factor| {
            let offset = self.at[factor].wrapping_add(strides[factor].wrapping_mul(first as isize));
            self.inputs[factor].cast::<T>().cast_const().wrapping_offset(offset)
        });
        let mut next = || {
            let value = read(at);
            at = tuning::array(|it| at[it].wrapping_offset(strides[it] << self.turn_bits));
            value
        };
        while left >= IN_FLIGHT {
            tuning::unroll_by::<1>();
            let batch: [_; IN_FLIGHT] = tuning::array(|_| next());
            tuning::repeat::<IN_FLIGHT>(|turn| fold(batch[turn]));
            left -= IN_FLIGHT;
        }
        for _ in 0..left {
            tuning::unroll_by::<1>();
            fold(next());
        }
    }
}
