//! From a seed to a kernel.
//!
//! A rule writes some lines and gives their result. It gets its operands from
//! [`Writer::value`], which may apply any other rule, so that idioms meet in every combination.

mod arrays;
mod atomics;
mod bytes;
mod calls;
mod conditions;
mod control;
mod division;
mod float_idioms;
mod floats;
mod integer_idioms;
mod integers;
mod iterators;
mod library;
mod limbs;
mod operands;
mod rules;
mod slices;
mod writer;

use crate::edges::pick;
use crate::program::{Kernel, Shape};
use fastrand::Rng;
use writer::Writer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Expression,
    /// It has variables, branches and loops.
    Function,
    /// A function that also has slices, iterators and ranges.
    Loops,
    /// A function with inner ones, which recurse and call through pointers.
    Calls,
    /// One that also sorts, searches strings or formats.
    Library,
}

/// A seed's lowest bit, and its bits from this one up, tell its kind.
const KIND_BIT: u32 = 41;

impl Kind {
    pub(crate) const ALL: [Self; 5] =
        [Self::Expression, Self::Function, Self::Loops, Self::Calls, Self::Library];

    pub(crate) fn of(seed: u64) -> Self {
        Self::ALL[(seed >> KIND_BIT << 1 | seed & 1) as usize % Self::ALL.len()]
    }

    /// A seed for a kernel of this kind.
    pub(crate) fn seed(self, rng: &mut Rng) -> u64 {
        (self as u64 >> 1) << KIND_BIT | rng.u64(..1 << (KIND_BIT - 1)) << 1 | self as u64 & 1
    }

    /// A kernel costs as much to compile as several expressions do.
    pub(crate) fn cases_per_kernel(self) -> usize {
        if self == Self::Expression { 10 } else { 1 }
    }

    /// Enough to outweigh the second or so that any build takes.
    pub(crate) fn cases_per_batch(self) -> usize {
        match self {
            Self::Expression => 2000,
            Self::Function | Self::Loops => 300,
            Self::Calls => 50,
            Self::Library => 15,
        }
    }

    /// The name of its option.
    pub(crate) fn plural(self) -> &'static str {
        match self {
            Self::Expression => "expressions",
            Self::Function => "functions",
            Self::Loops => "loops",
            Self::Calls => "calls",
            Self::Library => "library",
        }
    }
}

pub(crate) fn kernel(seed: u64) -> Kernel {
    let (mut rng, kind) = (Rng::with_seed(seed), Kind::of(seed));
    // Uniform operands take one value a round, so cases with no others get many short rounds.
    let is_scalar = rng.u8(..7) == 0;
    let (lanes, rounds) = if matches!(kind, Kind::Calls | Kind::Library) {
        if is_scalar { (2, 6) } else { pick(&mut rng, &[(64, 2), (96, 1)]) }
    } else if is_scalar {
        (2, 32)
    } else {
        pick(&mut rng, &[(128, 4), (128, 4), (128, 4), (256, 2), (96, 5), (64, 8)])
    };
    let case = |_| {
        let uniform_percent = if is_scalar { 100 } else { pick(&mut rng, &[0, 0, 20, 45]) };
        let mut writer = Writer::new(kind, rng.u64(..), uniform_percent);
        match kind {
            Kind::Expression => writer.expression(),
            Kind::Function | Kind::Loops => writer.function(),
            Kind::Calls => writer.with_inner_functions(),
            Kind::Library if writer.chance(30) => writer.with_inner_functions(),
            Kind::Library => writer.function(),
        }
        writer.finish()
    };
    Kernel {
        seed,
        shape: Shape { lanes, rounds },
        cases: (0..kind.cases_per_kernel()).map(case).collect(),
    }
}
