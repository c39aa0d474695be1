//! One of a matrix instruction's A, B, C and D: its elements out of registers, and back.

use super::layout::Slot;
use crate::isa::Decoded;
use crate::isa::format::{Format, Rounding};
use crate::isa::registers::Registers;
use crate::isa::syntax::{Operand, Place};
use half::f16;
use half::slice::HalfFloatSliceExt;
use wavesmith_object::Family;

/// The type of a matrix's elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Float(Format),
    /// An f32 whose low 13 bits are not read.
    Xf32,
    Integer {
        bits: u32,
        signed: bool,
    },
}

impl Element {
    pub(super) fn named(name: &str, family: Family) -> Option<Self> {
        Some(match name {
            "f64" => Self::Float(Format::F64),
            "xf32" => Self::Xf32,
            "i32" => Self::Integer { bits: 32, signed: true },
            "i8" => Self::Integer { bits: 8, signed: true },
            "iu8" => Self::Integer { bits: 8, signed: false },
            "iu4" => Self::Integer { bits: 4, signed: false },
            _ => Self::Float(Format::named(name, family)?),
        })
    }

    pub(super) fn format(self) -> Format {
        if let Self::Float(format) = self { format } else { Format::F32 }
    }

    pub(super) fn bits(self) -> u32 {
        if let Self::Integer { bits, .. } = self { bits } else { self.format().bits() }
    }
}

pub(super) struct Matrix {
    place: Place,
    pub(super) element: Element,
    pub(super) slots: Vec<Slot>,
    rows: u16,
    /// The sign bits to clear in each word, and those to flip then.
    pub(super) signs: (u32, u32),
    /// Every value of an element of up to 8 bits.
    table: Vec<f32>,
}

impl Matrix {
    pub(super) fn new(operand: &Operand, element: Element, slots: Vec<Slot>) -> Decoded<Self> {
        let bits = element.bits();
        let rows =
            slots.iter().map(|slot| slot.bit() + bits).max().unwrap_or(0).div_ceil(32) as u16;
        let constant = match (operand.plain()?, element) {
            (Place::Integer(value), _) => Some(value as u64),
            (Place::Float(value), Element::Float(format)) if bits >= 16 => {
                Some(format.encode(value, Rounding::Nearest, false))
            }
            (Place::Float(value), _) => Some((value as f32).to_bits().into()),
            _ => operand.vector(rows).map(|_| None)?,
        };
        let repeated = |raw: u64| if bits == 16 { (raw & 0xffff) * 0x1_0001 } else { raw };
        let place = constant.map_or(operand.place, |raw| Place::Literal(repeated(raw)));
        let value = |raw: u32| match element {
            Element::Integer { signed: true, .. } => {
                ((raw << (32 - bits)) as i32 >> (32 - bits)) as f32
            }
            Element::Integer { signed: false, .. } => raw as f32,
            _ => element.format().decode(raw.into()) as f32,
        };
        let table = (0..if bits <= 8 { 1 << bits } else { 0 }).map(value).collect();
        Ok(Self { place, element, slots, rows, signs: (0, 0), table })
    }

    pub(super) fn move_slots(&mut self, moved: impl Fn(Slot) -> Slot) {
        self.slots = self.slots.iter().copied().map(moved).collect();
    }

    /// Its registers, and a row of zeros after them.
    #[inline(always)]
    fn words(&self, registers: &Registers) -> Vec<[u32; 64]> {
        let is_wide = self.element.bits() == 64;
        let mut words = Vec::with_capacity(usize::from(self.rows) + 1);
        for n in 0..self.rows {
            let mut row = match self.place {
                Place::Vector { row, .. } => registers.read(row + n),
                Place::Literal(raw) if is_wide => [(raw >> (n % 2 * 32)) as u32; 64],
                Place::Literal(raw) => [raw as u32; 64],
                _ => [0; 64],
            };
            if self.signs != (0, 0) && (!is_wide || n % 2 == 1) {
                row.iter_mut().for_each(|word| *word = *word & !self.signs.0 ^ self.signs.1);
            }
            words.push(row);
        }
        words.push([0; 64]);
        words
    }

    /// The elements, which all fit an f32 exactly. A 32-bit integer keeps its bits.
    #[inline(always)]
    pub(super) fn read(&self, registers: &Registers) -> Vec<f32> {
        let words = self.words(registers);
        let words = words.as_flattened();
        let raw = self.slots.iter().map(|slot| words[usize::from(slot.word)] >> slot.shift);
        match self.element {
            Element::Float(Format::F16) => {
                let halves: Vec<_> = raw.map(|raw| f16::from_bits(raw as u16)).collect();
                halves.to_f32_vec()
            }
            Element::Float(Format::BF16) => raw.map(|raw| f32::from_bits(raw << 16)).collect(),
            Element::Xf32 => raw.map(|raw| f32::from_bits(raw & !0x1fff)).collect(),
            element if element.bits() == 32 => raw.map(f32::from_bits).collect(),
            _ => {
                let raw = self.slots.iter().map(|&slot| two_words(words, slot) >> slot.shift);
                raw.map(|raw| self.table[raw as usize & (self.table.len() - 1)]).collect()
            }
        }
    }

    pub(super) fn read_doubles(&self, registers: &Registers) -> Vec<f64> {
        let words = self.words(registers);
        self.slots
            .iter()
            .map(|&slot| f64::from_bits(two_words(words.as_flattened(), slot)))
            .collect()
    }

    /// Writes every lane. The values of a 16-bit type are already rounded to it.
    #[inline(always)]
    pub(super) fn write(&self, registers: &mut Registers, values: &[f32]) {
        let mut rows = self.words(registers);
        let words = rows.as_flattened_mut();
        for (slot, value) in self.slots.iter().zip(values) {
            let word = &mut words[usize::from(slot.word)];
            let half = |bits: u32| *word & !(0xffff << slot.shift) | bits << slot.shift;
            *word = match self.element {
                Element::Float(Format::F16) => half(f16::from_f32(*value).to_bits().into()),
                Element::Float(Format::BF16) => half(value.to_bits() >> 16),
                _ => value.to_bits(),
            };
        }
        self.store(registers, &rows);
    }

    pub(super) fn write_doubles(&self, registers: &mut Registers, values: &[f64]) {
        let mut rows = self.words(registers);
        let words = rows.as_flattened_mut();
        for (slot, value) in self.slots.iter().zip(values) {
            words[usize::from(slot.word)] = value.to_bits() as u32;
            words[usize::from(slot.word) + 64] = (value.to_bits() >> 32) as u32;
        }
        self.store(registers, &rows);
    }

    #[inline(always)]
    fn store(&self, registers: &mut Registers, rows: &[[u32; 64]]) {
        if let Place::Vector { row, count, .. } = self.place {
            (row..row + count).zip(rows).for_each(|(row, lanes)| registers.write(row, lanes, !0));
        }
    }

    /// Whether every group of 16 lanes holds the same, as RDNA3 requires of A and B.
    #[inline(always)]
    pub(super) fn is_replicated(&self, registers: &Registers) -> bool {
        let Place::Vector { row, count, .. } = self.place else { return true };
        (row..row + count).all(|row| {
            let lanes = registers.read(row);
            let groups = lanes[..registers.wave_size as usize].as_chunks::<16>().0;
            groups.iter().all(|group| *group == groups[0])
        })
    }
}

#[inline(always)]
fn two_words(words: &[u32], slot: Slot) -> u64 {
    u64::from(words[usize::from(slot.word)]) | u64::from(words[usize::from(slot.word) + 64]) << 32
}
