//! Which lane and register hold each element of a matrix instruction's operands.

use crate::isa::Context;
use crate::isa::registers::Registers;
use crate::isa::tables::{Float, round_to_odd};
use half::{bf16, f16};

/// The type of a matrix's elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    F16,
    Bf16,
    F32,
    F64,
    Integer { bits: u32, signed: bool },
}

impl Element {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "f16" => Self::F16,
            "bf16" => Self::Bf16,
            "f32" => Self::F32,
            "f64" => Self::F64,
            "i32" => Self::Integer { bits: 32, signed: true },
            "i8" => Self::Integer { bits: 8, signed: true },
            "iu8" => Self::Integer { bits: 8, signed: false },
            "iu4" => Self::Integer { bits: 4, signed: false },
            _ => return None,
        })
    }

    pub(super) fn bits(self) -> u32 {
        match self {
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
            Self::Integer { bits, .. } => bits,
        }
    }

    /// The value of the low bits. An f64 holds every element exactly.
    #[inline(always)]
    pub(super) fn decode(self, raw: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(raw as u16).to_f32().into(),
            Self::Bf16 => bf16::from_bits(raw as u16).to_f32().into(),
            Self::F32 => f32::from_bits(raw as u32).into(),
            Self::F64 => f64::from_bits(raw),
            Self::Integer { bits, signed: true } => {
                ((raw << (64 - bits)) as i64 >> (64 - bits)) as f64
            }
            Self::Integer { bits, signed: false } => (raw & ((1 << bits) - 1)) as f64,
        }
    }

    #[inline(always)]
    pub(super) fn encode(self, value: f64) -> u64 {
        match self {
            Self::F16 => f16::narrow(value).to_bits().into(),
            Self::Bf16 => bf16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            Self::Integer { .. } => value as i64 as u64,
        }
    }

    /// Zero in place of a denormal.
    pub(super) fn flush(self, value: f64) -> f64 {
        let smallest =
            if self == Self::F16 { f16::MIN_POSITIVE.to_f32() } else { f32::MIN_POSITIVE };
        if value.abs() < smallest.into() { 0f64.copysign(value) } else { value }
    }
}

/// A lane, and a bit position counted from the start of an operand's first register.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) lane: u8,
    pub(super) bit: u16,
}

impl Slot {
    #[inline(always)]
    pub(super) fn read(self, registers: &Registers, first: u16, element: Element) -> f64 {
        let word = |more| u64::from(registers.lane(first + self.bit / 32 + more, self.lane.into()));
        let high = if element == Element::F64 { word(1) << 32 } else { 0 };
        element.decode(word(0) >> (self.bit % 32) | high)
    }

    #[inline(always)]
    pub(super) fn write(self, registers: &mut Registers, first: u16, element: Element, value: f64) {
        let (row, lane, raw) = (first + self.bit / 32, self.lane.into(), element.encode(value));
        let mask = u32::MAX >> 32u32.saturating_sub(element.bits()) << (self.bit % 32);
        let rest = registers.lane(row, lane) & !mask;
        registers.set_lane(row, lane, (raw as u32) << (self.bit % 32) & mask | rest);
        if element == Element::F64 {
            registers.set_lane(row + 1, lane, (raw >> 32) as u32);
        }
    }
}

/// `blocks` products of `side` x `depth` by `depth` x `side`.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) blocks: u32,
    pub(super) side: u32,
    pub(super) depth: u32,
    pub(super) input: Element,
    pub(super) output: Element,
}

impl Shape {
    /// The slots of A by block, depth and row, which are also those of B by block, depth and column.
    pub(super) fn input_slots(self, context: &Context) -> Vec<Slot> {
        let Self { blocks, side, depth, .. } = self;
        let bits = self.input.bits();
        let per_lane = (blocks * side * depth / context.wave_size).max(32 / bits);
        let place = |block, k, i| match (context.generation(), context.wave_size, bits) {
            (9, ..) => (i + side * (block + blocks * (k / per_lane)), k % per_lane),
            (11, ..) => (i, k),
            (_, 32, 16) => (i + 16 * (k / 4 % 2), k % 4 + k / 8 * 4),
            (_, 64, ..=8) if depth / per_lane == 4 => {
                (i + 16 * swap_bits(k / per_lane), k % per_lane)
            }
            _ => (i + 16 * (k / per_lane), k % per_lane),
        };
        slots([blocks, depth, side], bits, place)
    }

    /// The slots of C and D by block, row and column.
    pub(super) fn output_slots(self, context: &Context) -> Vec<Slot> {
        let Self { blocks, side, output, .. } = self;
        let groups = context.wave_size / side;
        let place = |block, i, j| match (context.generation(), output, side) {
            (9, Element::F64, 4) => (j + 4 * block + 16 * i, 0),
            (9, Element::F64, _) | (11, ..) => (j + side * (i % groups), i / groups),
            (9, ..) => {
                // Four rows at a time, dealt to the groups of lanes in turn.
                let four = (block * side + i) / 4;
                (j + side * (four % groups), i % 4 + four / groups * 4)
            }
            _ if groups == 2 => (j + 16 * (i / 8), i % 8),
            _ => (j + 16 * swap_bits(i / 4), i % 4),
        };
        let stride = if context.generation() == 11 { 32 } else { output.bits() };
        slots([blocks, side, side], stride, place)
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
    all.map(|(lane, item)| Slot { lane: lane as u8, bit: (item * stride) as u16 }).collect()
}
