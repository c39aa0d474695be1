//! The bounds of one atom.

use super::atoms::is_position;
use super::{Atom, Claim, Polynomial, Prover, constant};
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Instruction, Value};

pub(super) struct Bound {
    pub(super) claim: Claim,
    /// Whether the atom is likely to come near it. Only then is it worth a guess.
    pub(super) is_tight: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

/// The bound that a fact sets on an atom.
pub(super) fn from_fact(fact: &Claim, atom: Atom, side: Side) -> Option<Claim> {
    fact.sum.atoms_signed(if side == Side::Lower { 1 } else { -1 }).find(|&it| it == atom)?;
    let (factor, rest) = fact.sum.split(atom)?;
    let sum = match (factor.as_constant()?, side) {
        (1, Side::Lower) => -&rest,
        (-1, Side::Upper) => rest,
        _ => return None,
    };
    Some(Claim { sum, needs: fact.needs.clone() })
}

impl<'m> Prover<'m> {
    /// The most promising first. None holds an atom of `excluded`.
    pub(super) fn bounds(&mut self, atom: Atom, side: Side, excluded: &[Atom]) -> Vec<Bound> {
        let facts = self.known.facts.iter().rev().filter_map(|fact| from_fact(fact, atom, side));
        let mut all = Vec::from_iter(facts.map(tight));
        let (value, greatest) = (self.atoms.get(atom).value, self.atoms.get(atom).greatest);
        if let Some(instruction) = value.as_instruction() {
            all.extend(match side {
                Side::Lower => self.floors(instruction),
                Side::Upper => self.ceilings(instruction),
            });
        }
        all.push(match side {
            Side::Lower => tight(constant(0)),
            Side::Upper => loose(constant(greatest)),
        });
        all.retain(|bound| !bound.claim.sum.atoms().any(|it| excluded.contains(&it)));

        let is_better = |a: &Polynomial, b: &Polynomial| {
            a != b && if side == Side::Lower { a.covers(b) } else { b.covers(a) }
        };
        let is_beaten = |it: &Bound| {
            let mut rivals = all.iter().filter(|rival| rival.is_tight || !it.is_tight);
            rivals.any(|rival| is_better(&rival.claim.sum, &it.claim.sum))
        };
        let mut beaten = Vec::from_iter(all.iter().map(is_beaten)).into_iter();
        all.retain(|_| beaten.next() == Some(false));
        all
    }

    fn floors(&mut self, instruction: Instruction<'m>) -> Vec<Bound> {
        // The optimiser turns `id >= 4` into a test of the workgroup's part of the id.
        let is_part = |it: &Value<'m>| it.as_instruction().is_some_and(is_position);
        let parts = self.operands(instruction).into_iter().filter(is_part);
        parts.filter(|_| instruction.opcode() == Or).map(|it| tight(self.unsigned(it))).collect()
    }

    fn ceilings(&mut self, instruction: Instruction<'m>) -> Vec<Bound> {
        let operands = self.operands(instruction);
        let mut found = Vec::new();
        // A mask, a minimum or a divisor that a whole workgroup shares is most likely a size.
        for (limit, gap) in self.limits(instruction.value(), 3) {
            let claim = self.unsigned(limit).offset_by(-gap);
            found.push(Bound { is_tight: self.atoms.is_shared(&claim.sum), claim });
        }
        found.sort_by_key(|bound| !bound.is_tight);
        if instruction.opcode() == ShiftRight || instruction.is_unsigned_quotient() {
            let whole = self.unsigned(operands[0]);
            let greatest = (-&whole.sum).least(|it| self.atoms.get(it).greatest).saturating_neg();
            let divisor = operands[1].as_int().and_then(|by| match instruction.opcode() {
                ShiftRight => (by < 64).then(|| 1 << by),
                _ => (by > 0).then_some(i128::from(by)),
            });
            let quotient = divisor.filter(|_| greatest < 1 << 64).map(|it| constant(greatest / it));
            found.extend(quotient.map(|it| loose(it.needing(&whole.needs))));
            found.push(loose(whole));
        }
        // Wrapping only makes a natural number smaller.
        let unwrapped = self.expand(instruction).filter(|it| it.sum.is_plainly_natural());
        found.extend(unwrapped.map(|claim| Bound { claim, is_tight: is_position(instruction) }));
        found
    }

    /// Each a value that this one never exceeds, and by how much it stays below.
    fn limits(&mut self, value: Value<'m>, depth: u32) -> Vec<(Value<'m>, i128)> {
        let Some(instruction) = value.as_instruction().filter(|_| depth > 0) else { return vec![] };
        let operands = self.operands(instruction);
        let choices = match instruction.opcode() {
            And => return vec![(operands[1], 0), (operands[0], 0)],
            Call if instruction.intrinsic().is_some_and(|it| it.starts_with("umin.")) => {
                return vec![(operands[1], 0), (operands[0], 0)];
            }
            Division if instruction.is_unsigned_remainder() => return vec![(operands[1], 1)],
            Phi => &operands[..],
            Select => &operands[1..],
            _ => return vec![],
        };
        let mut common = self.limits(choices[0], depth - 1);
        // Any other limit may have changed since the choice was made, in an earlier round of a loop.
        common.retain(|&(limit, _)| limit.as_int().is_some() || super::source(limit).is_some());
        for &choice in &choices[1..] {
            if !common.is_empty() {
                let its = self.limits(choice, depth - 1);
                common.retain(|limit| its.contains(limit));
            }
        }
        common
    }
}

fn tight(claim: Claim) -> Bound {
    Bound { claim, is_tight: true }
}

fn loose(claim: Claim) -> Bound {
    Bound { claim, is_tight: false }
}
