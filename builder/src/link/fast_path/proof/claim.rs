//! Results that hold only if the guard has checked something.

use super::{Atom, Polynomial};
use std::rc::Rc;

/// A small number is below this.
pub(crate) const SMALL: i128 = 1 << 30;

/// Something about a launch, in atoms that a whole workgroup shares.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Need {
    /// It is below [`SMALL`].
    Small(Atom),
    /// It is not negative. This is a guess at how the kernel is meant to be launched.
    Natural(Rc<Polynomial>),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Needs(Vec<Need>);

impl Needs {
    pub(crate) fn with(mut self, needs: impl IntoIterator<Item = Need>) -> Self {
        for need in needs {
            if !self.0.contains(&need) {
                self.0.push(need);
            }
        }
        self
    }

    pub(crate) fn and(self, other: &Self) -> Self {
        self.with(other.iter())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Need> {
        self.0.iter().cloned()
    }

    pub(crate) fn guesses(&self) -> impl Iterator<Item = &Polynomial> {
        self.0.iter().filter_map(|need| match need {
            Need::Small(_) => None,
            Need::Natural(guess) => Some(&**guess),
        })
    }

    pub(crate) fn has_guess(&self) -> bool {
        self.guesses().next().is_some()
    }
}

/// A polynomial that stands for a value, a bound or a fact, provided that the needs are met.
#[derive(Debug, Clone, Default)]
pub(crate) struct Claim {
    pub(crate) sum: Polynomial,
    pub(crate) needs: Needs,
}

impl From<Polynomial> for Claim {
    fn from(sum: Polynomial) -> Self {
        Self { sum, needs: Needs::default() }
    }
}

impl Claim {
    pub(crate) fn needing(self, needs: &Needs) -> Self {
        Self { sum: self.sum, needs: self.needs.and(needs) }
    }

    pub(crate) fn offset_by(&self, constant: i128) -> Self {
        Self { sum: &self.sum + constant, needs: self.needs.clone() }
    }

    pub(crate) fn plus(&self, other: &Self) -> Option<Self> {
        Some(self.with(other, (&self.sum + &other.sum).if_modest()?))
    }

    pub(crate) fn minus(&self, other: &Self) -> Option<Self> {
        Some(self.with(other, (&self.sum - &other.sum).if_modest()?))
    }

    pub(crate) fn times(&self, other: &Self) -> Option<Self> {
        Some(self.with(other, self.sum.times(&other.sum)?))
    }

    fn with(&self, other: &Self, sum: Polynomial) -> Self {
        Self { sum, needs: self.needs.clone().and(&other.needs) }
    }
}

pub(crate) fn constant(value: i128) -> Claim {
    Polynomial::constant(value).into()
}
