//! One 32-bit word of an operand, in every lane, for instructions that fit no table.

use super::Decoded;
use super::registers::Registers;
use super::scalar::ScalarSource;
use super::syntax::Place;
use super::value::Type;

#[derive(Clone, Copy)]
pub(super) enum Word {
    Row(u16),
    Uniform(ScalarSource, u32),
}

impl Word {
    /// Word number `word` of an operand, whose constants are of type `kind`.
    pub(super) fn of(place: Place, word: u32, kind: Type) -> Decoded<Self> {
        match place {
            Place::Vector { row, count, .. } if word < count.into() => {
                Ok(Self::Row(row + word as u16))
            }
            _ if word < 2 => Ok(Self::Uniform(ScalarSource::of(place, kind)?, word)),
            _ => Err("expected more vector registers".into()),
        }
    }

    pub(super) fn read(self, registers: &Registers) -> [u32; 64] {
        match self {
            Self::Row(row) => registers.read(row),
            Self::Uniform(source, word) => [(source.read(registers) >> (32 * word)) as u32; 64],
        }
    }
}
