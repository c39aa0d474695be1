//! How operands and results of any type travel as 64-bit words.

use wavesmith_device::prelude::*;

/// The operands of one call, each in the low bits of a word.
pub type Row = [u64; 4];

/// The result of one call.
pub type Answer = [u64; 2];

/// What an operand is, so that a test can choose edge values for it.
#[derive(Debug, Clone, Copy)]
pub enum Kind {
    /// An integer of so many bits.
    Integer(u32),
    /// An IEEE float.
    Float {
        /// The bits of its exponent.
        exponent: u32,
        /// The stored bits of its significand.
        fraction: u32,
    },
}

pub(crate) fn row<const N: usize>(words: [u64; N]) -> Row {
    core::array::from_fn(|i| words.get(i).copied().unwrap_or(0))
}

pub(crate) trait Operand: Copy {
    const KIND: Kind;
    fn from_word(word: u64, id: u32) -> Self;
    fn to_word(self) -> u64;

    fn canonical_word(word: u64) -> u64 {
        word
    }
}

macro_rules! integers {
    ($($type:ty: $unsigned:ty),*) => {$(
        impl Operand for $type {
            const KIND: Kind = Kind::Integer(Self::BITS);

            fn from_word(word: u64, _: u32) -> Self {
                word as Self
            }

            fn to_word(self) -> u64 {
                self as $unsigned as u64
            }
        }
    )*};
}
integers!(u8: u8, u16: u16, u32: u32, u64: u64, i8: u8, i16: u16, i32: u32, i64: u64);

macro_rules! floats {
    ($($type:ty: $bits:ty, $exponent:literal, $fraction:literal;)*) => {$(
        impl Operand for $type {
            const KIND: Kind = Kind::Float { exponent: $exponent, fraction: $fraction };

            fn from_word(word: u64, _: u32) -> Self {
                Self::from_bits(word as $bits)
            }

            fn to_word(self) -> u64 {
                self.to_bits() as u64
            }

            fn canonical_word(word: u64) -> u64 {
                if Self::from_word(word, 0).is_nan() { Self::NAN.to_word() } else { word }
            }
        }
    )*};
}
floats! {
    f16: u16, 5, 10;
    bf16: u16, 8, 7;
    f32: u32, 8, 23;
    f64: u64, 11, 52;
}

/// An operand that is the work-item's id in every mode.
#[derive(Clone, Copy)]
pub(crate) struct Id(pub(crate) u32);

impl Operand for Id {
    const KIND: Kind = Kind::Integer(1);

    fn from_word(_: u64, id: u32) -> Self {
        Self(id)
    }

    fn to_word(self) -> u64 {
        0
    }
}

/// A result of `min` or `max`, which may choose either zero.
#[derive(Clone, Copy)]
pub(crate) struct EitherZero<T>(pub(crate) T);

pub(crate) trait Outcome {
    fn to_answer(self) -> Answer;
    fn canonical(answer: Answer) -> Answer;
}

impl<T: Operand> Outcome for T {
    fn to_answer(self) -> Answer {
        [self.to_word(), 0]
    }

    fn canonical([word, rest]: Answer) -> Answer {
        [T::canonical_word(word), rest]
    }
}

impl<A: Operand, B: Operand> Outcome for (A, B) {
    fn to_answer(self) -> Answer {
        [self.0.to_word(), self.1.to_word()]
    }

    fn canonical([a, b]: Answer) -> Answer {
        [A::canonical_word(a), B::canonical_word(b)]
    }
}

impl<T: Operand + Float> Outcome for EitherZero<T> {
    fn to_answer(self) -> Answer {
        self.0.to_answer()
    }

    fn canonical([word, rest]: Answer) -> Answer {
        [if word == (-T::ZERO).to_word() { 0 } else { T::canonical_word(word) }, rest]
    }
}

impl Outcome for u128 {
    fn to_answer(self) -> Answer {
        [self as u64, (self >> 64) as u64]
    }

    fn canonical(answer: Answer) -> Answer {
        answer
    }
}
