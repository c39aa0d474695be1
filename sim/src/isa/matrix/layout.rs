//! Which lane and register hold each element of a matrix instruction's operands.

use crate::isa::Context;

/// Where an element is among an operand's registers.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// 64 times the register, plus the lane.
    pub(super) word: u16,
    pub(super) shift: u8,
}

impl Slot {
    pub(super) fn new(lane: u32, bit: u32) -> Self {
        Self { word: (bit / 32 * 64 + lane) as u16, shift: (bit % 32) as u8 }
    }

    pub(super) fn lane(self) -> u32 {
        u32::from(self.word) % 64
    }

    /// Its position from the start of the first register.
    pub(super) fn bit(self) -> u32 {
        u32::from(self.word) / 64 * 32 + u32::from(self.shift)
    }
}

/// `blocks` products of `side` x `depth` by `depth` x `side`.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) blocks: u32,
    pub(super) side: u32,
    pub(super) depth: u32,
}

impl Shape {
    /// The slots of A by block, row and depth. A sparse A is laid out as a dense one half as deep.
    pub(super) fn a_slots(self, bits: u32, context: &Context) -> Vec<Slot> {
        let place = |block, i, k| self.input_place([block, i, k], bits, context);
        slots([self.blocks, self.side, self.depth], bits, place)
    }

    /// The slots of B by block, depth and column.
    pub(super) fn b_slots(self, bits: u32, context: &Context) -> Vec<Slot> {
        let place = |block, k, j| self.input_place([block, j, k], bits, context);
        slots([self.blocks, self.depth, self.side], bits, place)
    }

    fn input_place(self, [block, i, k]: [u32; 3], bits: u32, context: &Context) -> (u32, u32) {
        let Self { blocks, side, depth } = self;
        let per_lane = (blocks * side * depth / context.wave_size).max(32 / bits);
        // In these layouts each lane has two runs, one from each half of the depth.
        let in_two_runs = || {
            let (run, half) = (per_lane / 2, depth / 2);
            (i + side * (k % half / run), k % run + k / half * run)
        };
        match (context.generation(), context.wave_size, bits) {
            (9, ..) if per_lane * bits == 256 => in_two_runs(),
            (9, ..) => (i + side * (block + blocks * (k / per_lane)), k % per_lane),
            (11, ..) => (i, k),
            (_, 32, 16) => in_two_runs(),
            (_, 64, ..=8) if depth / per_lane == 4 => {
                (i + 16 * swap_bits(k / per_lane), k % per_lane)
            }
            _ => (i + 16 * (k / per_lane), k % per_lane),
        }
    }

    /// The slots of C and D by block, row and column.
    pub(super) fn output_slots(self, bits: u32, context: &Context) -> Vec<Slot> {
        let Self { blocks, side, .. } = self;
        let groups = context.wave_size / side;
        let place = |block, i, j| match (context.generation(), bits, side) {
            (9, 64, 4) => (j + 4 * block + 16 * i, 0),
            (9, 64, _) | (11, ..) => (j + side * (i % groups), i / groups),
            (9, ..) => {
                // Four rows at a time, dealt to the groups of lanes in turn.
                let four = (block * side + i) / 4;
                (j + side * (four % groups), i % 4 + four / groups * 4)
            }
            _ if groups == 2 => (j + 16 * (i / 8), i % 8),
            _ => (j + 16 * swap_bits(i / 4), i % 4),
        };
        slots([blocks, side, side], if context.generation() == 11 { 32 } else { bits }, place)
    }
}

fn swap_bits(two_bits: u32) -> u32 {
    two_bits >> 1 | (two_bits & 1) << 1
}

/// Visits three indices in order; `place` gives the lane and the item within it.
fn slots(sizes: [u32; 3], stride: u32, place: impl Fn(u32, u32, u32) -> (u32, u32)) -> Vec<Slot> {
    let [outer, middle, inner] = sizes;
    let all = (0..outer * middle * inner)
        .map(|n| place(n / inner / middle, n / inner % middle, n % inner));
    all.map(|(lane, item)| Slot::new(lane, item * stride)).collect()
}
