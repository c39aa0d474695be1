//! Learning from conditions, and proving them.

use super::{Claim, Index, Needs, Prover, Source, constant, source, width};
use std::rc::Rc;
use wavesmith_toolchain::llvm::{Comparison, Opcode, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    Unequal,
    /// The right is greater by at least this much, which is 0 or 1.
    Unsigned(i128),
    Signed(i128),
}

/// A comparison of integers of at most 64 bits.
#[derive(Clone, Copy)]
pub(crate) struct Test<'m> {
    pub(crate) left: Value<'m>,
    pub(crate) relation: Relation,
    pub(crate) right: Value<'m>,
}

impl<'m> Prover<'m> {
    /// The tests that hold if the condition has this outcome. `None` stands for anything else that
    /// does, so the outcome follows from them all.
    pub(crate) fn tests(&self, condition: Value<'m>, outcome: bool) -> Vec<Option<Test<'m>>> {
        let (mut pending, mut found) = (vec![(self.resolve(condition), outcome)], Vec::new());
        for _ in 0..64 {
            let Some((condition, outcome)) = pending.pop() else { return found };
            let is = |value: Value<'m>, truth: bool| value.as_int() == Some(truth.into());
            let made = condition.as_instruction().map(|it| (it.opcode(), self.operands(it)));
            match made.as_ref().map(|(opcode, operands)| (*opcode, &operands[..], outcome)) {
                Some((Opcode::And, &[a, b], true) | (Opcode::Or, &[a, b], false)) => {
                    pending.extend([(b, outcome), (a, outcome)]);
                }
                Some((Opcode::Select, &[a, b, c], _)) if is(c, !outcome) => {
                    pending.extend([(b, outcome), (a, true)]);
                }
                Some((Opcode::Select, &[a, b, c], _)) if is(b, !outcome) => {
                    pending.extend([(c, outcome), (a, false)]);
                }
                Some((Opcode::Xor, &[a, b], _)) if is(b, true) => pending.push((a, !outcome)),
                _ if is(condition, outcome) => {}
                _ => found.push(self.test(condition, outcome)),
            }
        }
        found.push(None);
        found
    }

    pub(crate) fn test(&self, condition: Value<'m>, outcome: bool) -> Option<Test<'m>> {
        use {Comparison as C, Relation::*};
        let comparison = condition.as_instruction()?;
        let how = comparison.comparison()?;
        let [a, b] = self.operands(comparison)[..] else { return None };
        let (left, relation, right) = match how {
            C::Equal => (a, Equal, b),
            C::NotEqual => (a, Unequal, b),
            C::Below => (a, Unsigned(1), b),
            C::BelowOrEqual => (a, Unsigned(0), b),
            C::Above => (b, Unsigned(1), a),
            C::AboveOrEqual => (b, Unsigned(0), a),
            C::Less => (a, Signed(1), b),
            C::LessOrEqual => (a, Signed(0), b),
            C::Greater => (b, Signed(1), a),
            C::GreaterOrEqual => (b, Signed(0), a),
        };
        let (left, relation, right) = match relation {
            _ if outcome => (left, relation, right),
            Equal => (left, Unequal, right),
            Unequal => (left, Equal, right),
            Unsigned(gap) => (right, Unsigned(1 - gap), left),
            Signed(gap) => (right, Signed(1 - gap), left),
        };
        (2..=64).contains(&width(a)).then_some(Test { left, relation, right })
    }

    /// What is at least zero just if an ordering holds.
    pub(crate) fn margin(&mut self, Test { left, relation, right }: Test<'m>) -> Option<Claim> {
        match relation {
            Relation::Unsigned(gap) => {
                self.unsigned(right).offset_by(-gap).minus(&self.unsigned(left))
            }
            Relation::Signed(gap) => self.signed(right)?.offset_by(-gap).minus(&self.signed(left)?),
            Relation::Equal | Relation::Unequal => None,
        }
    }

    pub(crate) fn prove_test(&mut self, test: Test<'m>) -> Option<Needs> {
        if test.relation != Relation::Unequal {
            let margin = self.margin(test)?;
            return self.prove_claim(&margin);
        }
        // The optimiser turns `1 < len` into `len != 1` where it knows that `0 < len`.
        let above = Test { left: test.right, relation: Relation::Unsigned(1), right: test.left };
        let is_length = source(test.left) == Some(Source::Length) && test.right.is_constant();
        self.prove_test(above).filter(|needs| is_length || !needs.has_guess())
    }

    pub(crate) fn learn(&mut self, test: Test<'m>) {
        let facts = match test.relation {
            Relation::Equal => {
                let orders = [(test.left, test.right), (test.right, test.left)];
                let relation = Relation::Unsigned(0);
                orders.map(|(left, right)| self.margin(Test { left, relation, right }))
            }
            Relation::Unequal => [self.strictly_apart(test), None],
            Relation::Unsigned(gap) => {
                self.range(test, gap).unwrap_or_else(|| [self.margin(test), None])
            }
            Relation::Signed(gap) => match self.margin(test) {
                Some(margin) => [Some(margin), None],
                None => self.natural(test, gap).unwrap_or_default(),
            },
        };
        self.note_index(test, &Needs::default());
        facts.into_iter().flatten().for_each(|fact| self.add_fact(fact));
    }

    /// Remembers a test such as `index < len`, for the addresses that are made from the index.
    pub(crate) fn note_index(&mut self, test: Test<'m>, needs: &Needs) {
        let Test { left: value, relation: Relation::Unsigned(1), right } = test else { return };
        let bound = self.unsigned(right).needing(needs);
        let has_room = self.known.indices.len() < Self::MOST_INDICES;
        if has_room && self.atoms.is_shared(&bound.sum) && width(value) >= 32 {
            let read = if width(value) == 64 { Self::congruent } else { Self::unsigned };
            let congruent = read(self, value);
            self.known.indices.push(Rc::new(Index { value, congruent, bound }));
        }
    }

    /// Unequal values that are known to be in order differ by 1, or by their common factor.
    fn strictly_apart(&mut self, Test { left, right, .. }: Test<'m>) -> Option<Claim> {
        let shift = left.as_instruction().filter(|it| it.opcode() == Opcode::ShiftLeft);
        let zeros = shift.filter(|_| right.is_zero()).and_then(|it| it.operands()[1].as_int());
        let gap = 1 << zeros.filter(|&zeros| zeros < 32).unwrap_or(0);
        let (left, right) = (self.unsigned(left), self.unsigned(right));
        [left.minus(&right)?, right.minus(&left)?].into_iter().find_map(|difference| {
            let needs = self.prove(&difference.sum).filter(|needs| !needs.has_guess())?;
            Some(difference.offset_by(-gap).needing(&needs))
        })
    }

    /// One unsigned test of `x - 1` says both that it is not negative and that it is not too large.
    fn range(
        &mut self,
        Test { left, right, .. }: Test<'m>,
        gap: i128,
    ) -> Option<[Option<Claim>; 2]> {
        let sum = self.congruent(left).sum;
        if sum.is_plainly_natural() || self.atoms.is_shared(&sum) {
            return None;
        }
        let (value, bound) = (self.signed(left)?, self.unsigned(right));
        let greatest = constant((1 << (width(left) - 1)) - 1);
        let value = value.needing(&self.prove_claim(&greatest.minus(&bound)?)?);
        Some([bound.offset_by(-gap).minus(&value), Some(value)])
    }

    /// Whatever is at least a natural number, as signed, has no sign bit.
    fn natural(
        &mut self,
        Test { left, right, .. }: Test<'m>,
        gap: i128,
    ) -> Option<[Option<Claim>; 2]> {
        let least = self.signed(left)?.offset_by(gap);
        let value = self.unsigned(right).needing(&self.prove_claim(&least)?);
        Some([value.minus(&least), constant((1 << (width(right) - 1)) - 1).minus(&value)])
    }
}
