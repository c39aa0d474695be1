//! The guard as scalar instructions.
//!
//! Scalar units cannot order 64-bit numbers, and each branch costs as much as a test. So all that
//! must be small is `or`ed together, and so is each difference, which is huge if it is negative.

use super::super::calls_to;
use super::guard::{Guard, ROOMY};
use super::proof::{Atoms, Polynomial, argument_read_by, width};
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Builder, Comparison, Instruction, Module, Opcode, Value};

/// Whether two numbers fit in so many bits. It stays a call until the optimiser is done, which would
/// make a vector comparison of it.
const TEST: &str = "wavesmith.are_small";

/// A number that is exact, and at most `greatest`, if the guard passes.
#[derive(Clone, Copy)]
struct Number<'m> {
    value: Value<'m>,
    greatest: i128,
}

struct Writer<'a, 'm> {
    module: &'m Module,
    builder: &'a Builder<'m>,
    atoms: &'a Atoms<'m>,
    limit: i128,
    must_be_small: Vec<Value<'m>>,
}

/// The condition that is true if the guard passes.
pub(super) fn write<'m>(
    module: &'m Module,
    builder: &Builder<'m>,
    guard: &Guard,
    atoms: &Atoms<'m>,
) -> Value<'m> {
    let mut writer = Writer { module, builder, atoms, limit: guard.limit, must_be_small: vec![] };
    for &atom in &guard.small {
        writer.must_be_small.push(writer.recompute(atoms.get(atom).value));
    }
    guard.guesses.iter().for_each(|guess| writer.require(guess));
    let all = |bits: u32| {
        let values = writer.must_be_small.iter().filter(|&&it| (width(it) > 32) == (bits > 32));
        values
            .fold(module.int(bits, 0), |all, &it| builder.binary(all, Or, builder.resize(it, bits)))
    };
    let arguments = [all(64), all(32), module.int(64, guard.limit.ilog2().into())];
    let test = module.declare(TEST, module.int_type(1), &arguments.map(Value::ty));
    // With no number, `memory` says that it touches none.
    ["memory", "nounwind", "willreturn"].into_iter().for_each(|it| test.add_attribute(it));
    builder.call(test, &arguments).value()
}

/// Whether it is the condition that [`write`] gave.
pub(super) fn is_test(condition: Value<'_>) -> bool {
    let callee = condition.as_instruction().and_then(Instruction::called_function);
    callee.is_some_and(|it| it.name() == TEST)
}

pub(super) fn expand_tests(module: &Module) {
    for test in calls_to(module, TEST) {
        let (builder, operands) = (Builder::before(test), test.operands());
        let all = builder.binary(operands[0], Or, builder.resize(operands[1], 64));
        let excess = builder.binary(all, ShiftRight, operands[2]);
        // The shift itself sets the flag for this outcome, if the other block comes next.
        let fails = builder.compare(excess, Comparison::NotEqual, module.int(64, 0));
        let users = test.value().users().into_iter().filter_map(Value::as_instruction);
        for branch in users.filter(|it| it.opcode() == Branch) {
            let (block, sides) = (branch.block(), branch.block().successors());
            branch.set_operand(0, fails);
            (0..2).for_each(|side| block.set_successor(side, sides[1 - side]));
            branch.set_branch_weights([1, 1 << 4]);
            sides[0].move_after(block);
        }
        test.replace_with(builder.not(fails));
    }
}

impl<'m> Writer<'_, 'm> {
    fn require(&mut self, guess: &Polynomial) {
        let subtracted = self.subtracted(guess);
        if guess.offset() >= ROOMY {
            // The limit has been lowered to suit.
            return self.must_be_small.push(subtracted);
        }
        // What is added may wrap, which only makes it less.
        let mut added = self.module.int(32, guess.offset().max(0) as u64);
        for &(monomial, factor) in guess.terms().iter().filter(|term| term.1 > 0) {
            let term =
                monomial.atoms().fold(self.module.int(32, factor as u64), |product, atom| {
                    self.on_words(product, Multiply, self.recompute(self.atoms.get(atom).value))
                });
            added = self.on_words(added, Add, term);
        }
        self.must_be_small.push(self.on_words(added, Subtract, subtracted));
    }

    /// The sum of the negative terms, exact and at most 2^31.
    fn subtracted(&mut self, guess: &Polynomial) -> Value<'m> {
        let mut sum = self.constant(-guess.offset().min(0));
        for &(monomial, factor) in guess.terms().iter().filter(|term| term.1 < 0) {
            let mut term = self.constant(-factor);
            for atom in monomial.atoms() {
                let factors = [term.value, self.recompute(self.atoms.get(atom).value)];
                let [a, b] = factors.map(|it| self.builder.resize(self.builder.resize(it, 32), 64));
                let value = if term.value.as_int() == Some(1) {
                    factors[1]
                } else {
                    self.builder.binary(a, Multiply, b)
                };
                let is_wide = width(factors[1]) > 32;
                let greatest =
                    term.greatest * if is_wide { self.limit - 1 } else { u32::MAX.into() };
                term = self.small(Number { value, greatest });
            }
            sum = self.small(sum);
            let value = self.on_words(sum.value, Add, term.value);
            sum = Number { value, greatest: sum.greatest + term.greatest };
        }
        sum.value
    }

    fn constant(&self, number: i128) -> Number<'m> {
        assert!(number < self.limit);
        Number { value: self.module.int(32, number as u64), greatest: number }
    }

    fn small(&mut self, number: Number<'m>) -> Number<'m> {
        if number.greatest >= self.limit {
            self.must_be_small.push(number.value);
        }
        Number { greatest: number.greatest.min(self.limit - 1), ..number }
    }

    fn on_words(&self, a: Value<'m>, operation: Opcode, b: Value<'m>) -> Value<'m> {
        self.builder.binary(self.builder.resize(a, 32), operation, self.builder.resize(b, 32))
    }

    /// A shared value, with none of the promises that held only where the kernel computed it.
    fn recompute(&self, value: Value<'m>) -> Value<'m> {
        let (builder, Some(made)) = (self.builder, value.as_instruction()) else { return value };
        if let Some((argument, offset)) = argument_read_by(made) {
            let field = builder.offset(self.recompute(argument), self.module.int(64, offset));
            let load = builder.load(value.ty(), field).aligned_to(made.align());
            load.set_flag("invariant.load", true);
            return load.value();
        }
        let operands = Vec::from_iter(made.operands().into_iter().map(|it| self.recompute(it)));
        match made.called_function() {
            Some(intrinsic) => builder.call(intrinsic, &operands[..operands.len() - 1]).value(),
            None if operands.len() == 1 => builder.resize(operands[0], width(value)),
            None => builder.binary(operands[0], made.opcode(), operands[1]),
        }
    }
}
