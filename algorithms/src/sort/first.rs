//! The first few keys of each sorted line of a strided array, found without sorting the rest.
//!
//! A group of lanes holds a piece of a line in registers, and picks its least key again and again. If
//! a line has several pieces, what they give is a shorter line, in which equal keys have kept their order.

use super::{Bits, KeyOrder};
use crate::MAX_INPUTS;
use crate::agreed::STRIDED_WORKGROUP;
use crate::divisor::Divisor;
use crate::launch::{self, Operand, Planned, WORKGROUP};
use crate::walk::{Axes, Axis, OPERANDS, OUTPUT, Walk, advance};
use core::hint::select_unpredictable;
use wavesmith_device::launch::{KernelId, Launcher};
use wavesmith_device::prelude::*;

/// The keys of a lane.
const HELD: usize = 16;
/// Every wave has this many.
const MOST_LANES: usize = 32;
const PIECE: usize = HELD * MOST_LANES;
/// With more, a line would shrink too slowly.
pub const MOST_KEPT: usize = PIECE / 4;

const KEYS: usize = 0;
const PLACES: usize = 1;
const NEW_PLACES: usize = 2;

/// What a line of `len`, which is not 0, shrinks to in one launch. It is done when that is `kept`.
pub fn shrunk(len: usize, kept: usize) -> usize {
    len / PIECE * kept + (len % PIECE).min(kept)
}

/// How the lines are divided.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Plan {
    order: KeyOrder,
    along: Axis,
    lines: Divisor,
    kept: u32,
    lane_bits: u16,
    descends: bool,
    walk: Walk,
}

/// Keys, and a `u64` for each that says where it first was. A constant stands for what is missing:
/// results that are not wanted, or the places of keys that have not moved yet.
pub type Placed<'a> = [Operand<'a>; 2];

/// Queues one shrinking of the lines along an axis of a shape that is not empty.
///
/// # Safety
/// The kernel's body is [`run`] for keys of this size. `from` has that shape, and `to` the same with
/// the axis [`shrunk`]. Nothing overlaps `to`.
pub unsafe fn launch<L: Launcher>(
    (launcher, kernel): (&L, KernelId),
    (shape, axis): (&[usize], usize),
    (order, descends, kept): (KeyOrder, bool, usize),
    from: Placed<'_>,
    to: Placed<'_>,
) -> Result<(), L::Error> {
    let inputs = [from[0], from[1], to[1]];
    let mut axes = Axes::new(shape, &inputs, &to[0].strides);
    let (along, axes) = (axes.take(shape.len() - 1 - axis), axes.merged());
    let lanes = along.len.div_ceil(HELD).next_power_of_two().min(MOST_LANES);
    let plan = Plan {
        order,
        along,
        lines: Divisor::new(axes.volume()),
        kept: kept as u32,
        lane_bits: lanes.ilog2() as u16,
        descends,
        walk: Walk::new(axes),
    };
    let items = axes.volume() * along.len.div_ceil(PIECE) * lanes;
    let grid = (items.div_ceil(WORKGROUP), &[STRIDED_WORKGROUP][..]);
    // SAFETY: the caller's contract.
    unsafe { launch::run(launcher, kernel, grid, (&plan, ()), &inputs, to[0]) }
}

/// `R` is `K`, or a register if that is wider.
///
/// # Safety
/// As for [`launch()`].
#[inline]
pub unsafe fn run<K: Bits, R: Bits>(
    Planned(order): Planned<'_, Plan, ()>,
    inputs: [*mut u8; MAX_INPUTS],
    output: *mut u8,
) {
    let (plan, item) = (&order.plan, order.workgroup() * WORKGROUP + work_item::rank());
    let lane_bits = u32::from(plan.lane_bits) % 8;
    let (piece, line) = plan.lines.divide(item >> lane_bits);
    let (lane, first) = (item as u32 & ((1 << lane_bits) - 1), piece * PIECE);
    // Lanes past the last piece have no keys, and keep the wave whole for the shuffles.
    let len = plan.along.len.saturating_sub(first).min(PIECE) as u32;
    let start = plan.walk.locate([0; OPERANDS], line);
    let at = |index: u32| advance(start, first + index as usize, &plan.along.strides);
    // SAFETY: it is given only indices within the piece.
    let key = |index: u32| unsafe { inputs[KEYS].cast::<K>().offset(at(index)[KEYS]).read() };

    let index_of = |slot: u32| slot << lane_bits | lane;
    let slots = (len + (1 << lane_bits) - 1 - lane) >> lane_bits;
    let keys: [K; HELD] =
        tuning::array(
            |slot| if (slot as u32) < slots { key(index_of(slot as u32)) } else { K::ZERO },
        );
    let (ranks, flip) = (plan.order.ranks(keys), if plan.descends { K::GREATEST } else { K::ZERO });
    let mut ranks: [R; HELD] = tuning::array(|slot| {
        select_unpredictable((slot as u32) < slots, (ranks[slot] ^ flip).cast(), R::GREATEST)
    });
    // A bit for each key that is left, and one past them all.
    let mut left = ((1 << slots) - 1) | 1_u32 << HELD;

    for round in 0..plan.kept {
        tuning::unroll_by::<1>();
        let (mut least, mut own) = (R::GREATEST, left.trailing_zeros());
        tuning::repeat::<HELD>(|slot| {
            own = select_unpredictable(ranks[slot] < least, slot as u32, own);
            least = select_unpredictable(ranks[slot] < least, ranks[slot], least);
        });
        let mut index = index_of(own);
        for bit in 0..lane_bits {
            tuning::unroll_by::<1>();
            let other = (wave::shuffle_xor(least, 1 << bit), wave::shuffle_xor(index, 1 << bit));
            let is_before = (other.0 < least) | (other.0 == least) & (other.1 < index);
            (least, index) = select_unpredictable(is_before, other, (least, index));
        }
        if index != index_of(own) || round >= len {
            continue;
        }
        left &= !(1 << own);
        tuning::repeat::<HELD>(|slot| {
            ranks[slot] = select_unpredictable(own == slot as u32, R::GREATEST, ranks[slot]);
        });
        let to = advance(start, piece * plan.kept as usize + round as usize, &plan.along.strides);
        // SAFETY: the key is within the piece, and no other work-item has this round's result.
        unsafe {
            if !output.is_null() {
                output.cast::<K>().offset(to[OUTPUT]).write(key(index));
            }
            if !inputs[NEW_PLACES].is_null() {
                let place = match inputs[PLACES].is_null() {
                    true => (first + index as usize) as u64,
                    false => inputs[PLACES].cast::<u64>().offset(at(index)[PLACES]).read(),
                };
                inputs[NEW_PLACES].cast::<u64>().offset(to[NEW_PLACES]).write(place);
            }
        }
    }
}
