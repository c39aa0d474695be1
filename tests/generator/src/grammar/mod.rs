//! From a seed to a kernel.
//!
//! A rule writes some lines and gives their result. It gets its operands from
//! [`Writer::value`], which may apply any other rule, so that idioms meet in every combination.
//!
//! The builder refuses casts between floats and 128-bit integers, recursion and function
//! pointers, so no rule writes them.

mod arrays;
mod atomics;
mod bytes;
mod conditions;
mod control;
mod division;
mod float_idioms;
mod floats;
mod integer_idioms;
mod integers;
mod limbs;
mod operands;
mod rules;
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
}

impl Kind {
    pub(crate) const ALL: [Self; 2] = [Self::Expression, Self::Function];

    pub(crate) fn of(seed: u64) -> Self {
        Self::ALL[seed as usize & 1]
    }

    /// A seed for a kernel of this kind.
    pub(crate) fn seed(self, rng: &mut Rng) -> u64 {
        rng.u64(..1 << 40) << 1 | self as u64
    }

    /// A kernel costs as much to compile as several expressions do.
    pub(crate) fn cases_per_kernel(self) -> usize {
        match self {
            Self::Expression => 10,
            Self::Function => 1,
        }
    }

    pub(crate) fn plural(self) -> &'static str {
        match self {
            Self::Expression => "expressions",
            Self::Function => "functions",
        }
    }
}

pub(crate) fn kernel(seed: u64) -> Kernel {
    let (mut rng, kind) = (Rng::with_seed(seed), Kind::of(seed));
    // Uniform operands take one value a round, so cases with no others get many short rounds.
    let is_scalar = rng.u8(..7) == 0;
    let (lanes, rounds) = if is_scalar {
        (2, 32)
    } else {
        pick(&mut rng, &[(128, 4), (128, 4), (128, 4), (256, 2), (96, 5), (64, 8)])
    };
    let case = |_| {
        let uniform_percent = if is_scalar { 100 } else { pick(&mut rng, &[0, 0, 20, 45]) };
        let mut writer = Writer::new(rng.u64(..), uniform_percent);
        match kind {
            Kind::Expression => writer.expression(),
            Kind::Function => writer.function(),
        }
        writer.finish()
    };
    Kernel {
        seed,
        shape: Shape { lanes, rounds },
        cases: (0..kind.cases_per_kernel()).map(case).collect(),
    }
}
