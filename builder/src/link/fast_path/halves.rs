//! Rewriting the fast path's arithmetic in 32 bits.
//!
//! The low half of a sum or a product depends only on the low halves of its operands. So only the
//! result has to be known to fit, and the steps on the way may wrap.

use super::copy::Copy;
use super::narrow::{Change, Narrowing};
use super::plan::Plan;
use super::proof::width;
use std::collections::HashMap;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Builder, Comparison, Instruction, Module, Value};

struct Halves<'m> {
    module: &'m Module,
    /// The fast path's first instruction.
    start: Instruction<'m>,
    low: HashMap<Value<'m>, Value<'m>>,
    /// The product of a 32-bit number and a size.
    scaled: HashMap<(Value<'m>, u64), Value<'m>>,
}

pub(super) fn rewrite<'m>(module: &'m Module, plan: &Plan<'m>, copy: &Copy<'_, 'm>) {
    let start = copy.entry.instructions()[0];
    let mut halves = Halves { module, start, low: HashMap::new(), scaled: HashMap::new() };
    let copied =
        |it: &Narrowing<'m>| Some((copy.own(it.instruction.value())?.as_instruction()?, it.change));
    let changes = Vec::from_iter(plan.narrowings.iter().filter_map(copied));

    let results = changes.iter().filter(|(_, change)| matches!(change, Change::Result));
    let phis = Vec::from_iter(
        results.map(|&(phi, _)| (phi, Builder::before(phi).phi(module.int_type(32)))),
    );
    halves.low.extend(phis.iter().map(|(wide, narrow)| (wide.value(), narrow.value())));
    for (wide, narrow) in &phis {
        wide.incoming()
            .into_iter()
            .for_each(|(value, from)| narrow.add_incoming(halves.low(value), from));
    }
    for &(instruction, change) in &changes {
        let builder = Builder::before(instruction);
        match change {
            Change::Result => {}
            Change::Truncation => {
                let low = halves.low(instruction.operands()[0]);
                instruction.value().replace_uses(low);
            }
            Change::Factors => {
                let factors = [0, 1].map(|side| halves.low(instruction.operands()[side]));
                (0..2).for_each(|side| {
                    instruction.set_operand(side, builder.resize(factors[side], 64))
                });
            }
            Change::Sides => {
                let [left, right] = [0, 1].map(|side| halves.low(instruction.operands()[side]));
                let how = unsigned(instruction.comparison().expect("only a comparison has sides"));
                instruction.value().replace_uses(builder.compare(left, how, right));
            }
            Change::Address { operand, start, index, size, offset } => {
                let index = halves.low(copy.value(index));
                let bytes = builder.resize(halves.scale(index, size), 64);
                let element = builder.offset(copy.value(start), bytes);
                instruction
                    .set_operand(operand, builder.offset(element, module.int(64, offset as u64)));
            }
        }
    }

    // Whatever still takes 64 bits, such as the report of a panic, gets them from the 32.
    let small = plan.guard.small.iter().map(|&atom| plan.survey.prover.atoms.get(atom).value);
    let small = small.filter(|&it| width(it) == 64).filter_map(|it| copy.own(it));
    for wide in phis.iter().map(|(wide, _)| wide.value()).chain(small) {
        halves.widen(wide);
    }
}

/// The same comparison of numbers that are known not to be negative.
fn unsigned(comparison: Comparison) -> Comparison {
    use Comparison::*;
    match comparison {
        Greater => Above,
        GreaterOrEqual => AboveOrEqual,
        Less => Below,
        LessOrEqual => BelowOrEqual,
        Equal | NotEqual | Above | AboveOrEqual | Below | BelowOrEqual => comparison,
    }
}

fn after(instruction: Instruction<'_>) -> Builder<'_> {
    let mut later = std::iter::successors(instruction.neighbours()[1], |it| it.neighbours()[1]);
    Builder::before(later.find(|it| it.opcode() != Phi).expect("a block ends with a branch"))
}

impl<'m> Halves<'m> {
    /// The low 32 bits of a value that has at least so many.
    fn low(&mut self, value: Value<'m>) -> Value<'m> {
        self.low_within(value, 32)
    }

    fn low_within(&mut self, value: Value<'m>, depth: u32) -> Value<'m> {
        if let Some(&low) = self.low.get(&value) {
            return low;
        }
        let Some(made) = value.as_instruction().filter(|_| width(value) > 32) else {
            return Builder::before(self.start).resize(value, 32);
        };
        let (module, operands) = (self.module, made.operands());
        let mut low = |operand: usize| self.low_within(operands[operand], depth - 1);
        let low = match made.opcode() {
            _ if depth == 0 => after(made).resize(value, 32),
            Or if made.is_disjoint() => Builder::before(made).binary(low(0), Add, low(1)),
            opcode @ (Add | Subtract | Multiply | And | Or | Xor) => {
                Builder::before(made).binary(low(0), opcode, low(1))
            }
            ShiftLeft if let Some(by @ ..32) = operands[1].as_int() => {
                Builder::before(made).binary(low(0), ShiftLeft, module.int(32, by))
            }
            Select => Builder::before(made).choose(operands[0], [low(1), low(2)]),
            _ => after(made).resize(value, 32),
        };
        self.low.insert(value, low);
        low
    }

    /// An index in bytes. A neighbour's are one addition away from those of the element beside it.
    fn scale(&mut self, index: Value<'m>, size: u64) -> Value<'m> {
        if let Some(&bytes) = self.scaled.get(&(index, size)) {
            return bytes;
        }
        let made = index.as_instruction();
        let builder = made.map_or_else(|| Builder::before(self.start), after);
        let is_scaled = |term| self.scaled.contains_key(&(term, size));
        let sum = made.filter(|it| matches!(it.opcode(), Add | Subtract));
        let bytes = match sum.filter(|it| it.operands().into_iter().any(is_scaled)) {
            Some(sum) => {
                let [a, b] = [0, 1].map(|side| self.scale(sum.operands()[side], size));
                builder.binary(a, sum.opcode(), b)
            }
            None => builder.binary(index, Multiply, self.module.int(32, size)),
        };
        self.scaled.insert((index, size), bytes);
        bytes
    }

    /// Makes the users of a value that equals its low half use that.
    fn widen(&mut self, wide: Value<'m>) {
        let Some(made) = wide.as_instruction().filter(|it| matches!(it.opcode(), Phi | Load))
        else {
            return;
        };
        let low = self.low(wide);
        let again = after(low.as_instruction().unwrap_or(made)).resize(low, 64);
        let users = wide.users().into_iter().filter(|&user| user != low);
        for user in users.filter_map(Value::as_instruction) {
            user.map_operands(|operand| if operand == wide { again } else { operand });
        }
    }
}
