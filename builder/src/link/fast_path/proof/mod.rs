//! Reasoning about a kernel's integers, as polynomials in values that it cannot see into.
//!
//! Machine arithmetic wraps, so a polynomial is at first only *congruent* to its value. It is
//! *exact* once it is proved to lie in the range of the type, and only exact ones are compared.

mod atoms;
mod bounds;
mod claim;
mod conditions;
mod polynomial;
mod search;
mod values;

pub(super) use atoms::{Atoms, Source, argument_read_by, source, width};
pub(super) use claim::{Claim, Need, Needs, SMALL, constant};
pub(super) use conditions::{Relation, Test};
pub(super) use polynomial::{Atom, Polynomial};

use std::collections::HashMap;
use std::rc::Rc;
use wavesmith_toolchain::llvm::{Instruction, Value};

/// An unsigned value that is known to be below a bound, even if nothing else is known of it.
pub(super) struct Index<'m> {
    pub(super) value: Value<'m>,
    /// Congruent to the value, modulo 2^64.
    pub(super) congruent: Claim,
    pub(super) bound: Claim,
}

/// What holds at a place in the kernel, from the oldest to the newest.
#[derive(Clone, Default)]
pub(super) struct Knowledge<'m> {
    /// Each is at least zero.
    facts: Vec<Rc<Claim>>,
    pub(super) indices: Vec<Rc<Index<'m>>>,
}

impl Knowledge<'_> {
    /// What holds where two paths meet.
    pub(super) fn meet(mut self, other: &Self) -> Self {
        self.facts.retain(|own| other.facts.iter().any(|its| Rc::ptr_eq(own, its)));
        self.indices.retain(|own| other.indices.iter().any(|its| Rc::ptr_eq(own, its)));
        self
    }
}

#[derive(Default)]
pub(super) struct Prover<'m> {
    pub(super) atoms: Atoms<'m>,
    /// Values that the fast path replaces by others.
    pub(super) aliases: HashMap<Value<'m>, Value<'m>>,
    known: Knowledge<'m>,
    /// Results that rest on the present facts.
    congruent: HashMap<Value<'m>, Claim>,
    exact: HashMap<Value<'m>, Claim>,
    depth: u32,
    steps: u32,
}

impl<'m> Prover<'m> {
    /// Keeps the time for one kernel within bounds. Past it, nothing more is proved.
    const MOST_STEPS: u32 = 20_000;
    const MOST_DEPTH: u32 = 24;
    const MOST_FACTS: usize = 64;
    const MOST_INDICES: usize = 48;

    pub(super) fn knowledge(&self) -> &Knowledge<'m> {
        &self.known
    }

    /// Goes to another place in the kernel.
    pub(super) fn move_to(&mut self, known: Knowledge<'m>) {
        let (old, new) = (&self.known.facts, &known.facts);
        if old.len() != new.len() || old.iter().zip(new).any(|(a, b)| !Rc::ptr_eq(a, b)) {
            self.forget_results();
        }
        self.known = known;
    }

    /// Notes that something is at least zero from here on.
    pub(super) fn add_fact(&mut self, fact: Claim) {
        if !fact.sum.is_plainly_natural() && self.known.facts.len() < Self::MOST_FACTS {
            self.known.facts.push(Rc::new(fact));
            self.forget_results();
        }
    }

    fn forget_results(&mut self) {
        self.congruent.clear();
        self.exact.clear();
    }

    pub(super) fn resolve(&self, value: Value<'m>) -> Value<'m> {
        self.aliases.get(&value).copied().unwrap_or(value)
    }

    /// An instruction's operands, as the fast path has them.
    pub(super) fn operands(&self, instruction: Instruction<'m>) -> Vec<Value<'m>> {
        instruction.operands().into_iter().map(|operand| self.resolve(operand)).collect()
    }

    /// Takes one step deeper, if there is time for it.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == Self::MOST_DEPTH || self.steps == Self::MOST_STEPS {
            return None;
        }
        (self.depth, self.steps) = (self.depth + 1, self.steps + 1);
        let result = work(self);
        self.depth -= 1;
        result
    }
}
