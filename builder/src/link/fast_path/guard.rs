//! The conditions for taking the fast path, as few as will do.

use super::proof::{Atom, Atoms, Need, Needs, Polynomial, SMALL};
use std::collections::BTreeSet;

/// A condition with a constant this large only says that something is not huge.
pub(super) const ROOMY: i128 = 1 << 24;

/// More would cost too much to test, and to compare with each other.
const MOST_GUESSES: usize = 16;

#[derive(Clone)]
pub(super) struct Guard {
    /// A power of two, at most [`SMALL`].
    pub(super) limit: i128,
    /// Each is below the limit. Every 64-bit atom that a guess subtracts is among them.
    pub(super) small: BTreeSet<Atom>,
    /// Each is at least zero.
    pub(super) guesses: Vec<Polynomial>,
}

impl Default for Guard {
    fn default() -> Self {
        Self { limit: SMALL, small: BTreeSet::new(), guesses: Vec::new() }
    }
}

impl Guard {
    /// Says whether there was room for them.
    #[must_use]
    pub(super) fn try_add(&mut self, needs: &Needs, atoms: &Atoms<'_>) -> bool {
        if self.guesses.len() >= MOST_GUESSES && needs.has_guess() {
            return false;
        }
        for need in needs.iter() {
            match need {
                Need::Small(atom) => drop(self.small.insert(atom)),
                Need::Natural(guess) => self.add_guess(&guess, atoms),
            }
        }
        true
    }

    fn add_guess(&mut self, guess: &Polynomial, atoms: &Atoms<'_>) {
        let is_cap = guess.offset() >= ROOMY;
        self.small.extend(
            guess.atoms_signed(-1).filter(|&it| is_cap || atoms.get(it).greatest >= 1 << 32),
        );
        let greatest = match guess.as_linear() {
            Some((_, factor @ ..0)) if guess.offset() / -factor >= ROOMY => {
                guess.offset() / -factor
            }
            _ => guess.offset(),
        };
        if greatest >= ROOMY {
            self.limit = self.limit.min(1 << (greatest + 1).ilog2());
        }
        if self.implies(guess, atoms) {
            return;
        }
        // Each that goes is implied by those that are left at the time.
        self.guesses.push(guess.clone());
        for place in (0..self.guesses.len() - 1).rev() {
            let old = self.guesses.remove(place);
            if !self.implies(&old, atoms) {
                self.guesses.insert(place, old);
            }
        }
    }

    pub(super) fn implies(&self, goal: &Polynomial, atoms: &Atoms<'_>) -> bool {
        let greatest = |atom| match self.small.contains(&atom) {
            true => self.limit - 1,
            false => atoms.get(atom).greatest,
        };
        let differences = self.guesses.iter().map(|guess| goal - guess);
        differences
            .chain([goal.clone()])
            .any(|it| it.least(greatest) >= 0 || self.shifted(it).least(greatest) >= 0)
    }

    /// In terms of how far each atom is above the least that a guess allows it.
    fn shifted(&self, sum: Polynomial) -> Polynomial {
        let mut done = Vec::new();
        self.guesses.iter().fold(sum, |sum, guess| match guess.as_linear() {
            Some((atom, 1)) if guess.offset() < 0 && !done.contains(&atom) => {
                done.push(atom);
                let least = Polynomial::constant(-guess.offset());
                let gain = sum.split(atom).and_then(|(factor, _)| factor.times(&least));
                // An atom that is left as it was is still within its range.
                gain.map_or_else(|| sum.clone(), |gain| &sum + &gain)
            }
            _ => sum,
        })
    }

    /// Roughly the instructions that it takes.
    pub(super) fn cost(&self) -> usize {
        let work = |guess: &Polynomial| 1 + guess.atoms().count();
        3 + self.small.len() + self.guesses.iter().map(work).sum::<usize>()
    }
}
