//! How operands and results of any type travel in 64-bit words.
//!
//! Kernels load and store them as their own types. Were they cut from words and widened again,
//! LLVM would do the arithmetic in 64 bits, and miss the folds that the cases aim at.

use wavesmith_device::prelude::*;

/// The operands of one call, each in the low bits of a word.
pub type Row = [u64; 4];

/// Where the operands of one call are.
pub type Operands<'a> = [&'a u64; 4];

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

pub(crate) trait Operand: Pod {
    const KIND: Kind;
    const ELEMENTS: u32 = 1;

    fn load(word: &u64, _id: u32) -> Self {
        bytemuck::cast_slice(core::slice::from_ref(word))[0]
    }

    fn to_word(self) -> u64 {
        let mut word = [0];
        bytemuck::cast_slice_mut(&mut word)[0] = self;
        word[0]
    }

    fn canonical_word(word: u64) -> u64 {
        word
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Operand for $type {
            const KIND: Kind = Kind::Integer(Self::BITS);
        }
    )*};
}
integers!(u8, u16, u32, u64, i8, i16, i32, i64);

macro_rules! floats {
    ($($type:ty: $exponent:literal, $fraction:literal;)*) => {$(
        impl Operand for $type {
            const KIND: Kind = Kind::Float { exponent: $exponent, fraction: $fraction };

            fn canonical_word(word: u64) -> u64 {
                if Self::load(&word, 0).is_nan() { Self::NAN.to_word() } else { word }
            }
        }
    )*};
}
floats! {
    f16: 5, 10;
    bf16: 8, 7;
    f32: 8, 23;
    f64: 11, 52;
}

/// An array of up to eight bytes, which LLVM may turn into a vector.
impl<T: Operand, const N: usize> Operand for [T; N] {
    const KIND: Kind = T::KIND;
    const ELEMENTS: u32 = N as u32;

    fn canonical_word(word: u64) -> u64 {
        Self::load(&word, 0).map(|x| T::load(&T::canonical_word(x.to_word()), 0)).to_word()
    }
}

/// An operand that is the work-item's id in every mode.
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Id(pub(crate) u32);

impl Operand for Id {
    const KIND: Kind = Kind::Integer(1);

    fn load(_: &u64, id: u32) -> Self {
        Self(id)
    }
}

/// A result of `min` or `max`, which may choose either zero.
#[derive(Clone, Copy)]
pub(crate) struct EitherZero<T>(pub(crate) T);

fn set<T: Pod>(word: &Slot<u64>, value: T) {
    Slot::cast_slice(core::slice::from_ref(word))[0].set(value);
}

pub(crate) trait Outcome {
    fn store(self, place: &Slot<Answer>);
    fn to_answer(self) -> Answer;
    fn canonical(answer: Answer) -> Answer;
}

impl<T: Operand> Outcome for T {
    fn store(self, place: &Slot<Answer>) {
        set(&place[0], self);
    }

    fn to_answer(self) -> Answer {
        [self.to_word(), 0]
    }

    fn canonical([word, rest]: Answer) -> Answer {
        [T::canonical_word(word), rest]
    }
}

impl<A: Operand, B: Operand> Outcome for (A, B) {
    fn store(self, place: &Slot<Answer>) {
        set(&place[0], self.0);
        set(&place[1], self.1);
    }

    fn to_answer(self) -> Answer {
        [self.0.to_word(), self.1.to_word()]
    }

    fn canonical([a, b]: Answer) -> Answer {
        [A::canonical_word(a), B::canonical_word(b)]
    }
}

impl<T: Operand + Float> Outcome for EitherZero<T> {
    fn store(self, place: &Slot<Answer>) {
        self.0.store(place);
    }

    fn to_answer(self) -> Answer {
        self.0.to_answer()
    }

    fn canonical([word, rest]: Answer) -> Answer {
        [if word == (-T::ZERO).to_word() { 0 } else { T::canonical_word(word) }, rest]
    }
}

impl Outcome for u128 {
    fn store(self, place: &Slot<Answer>) {
        place.set(self.to_answer());
    }

    fn to_answer(self) -> Answer {
        [self as u64, (self >> 64) as u64]
    }

    fn canonical(answer: Answer) -> Answer {
        answer
    }
}
