//! The ranges of loops' counters, by induction.

use super::proof::{Prover, Relation, Test, constant, width};
use super::shape::{Loop, Shape};
use wavesmith_toolchain::llvm::{Block, Instruction, Opcode, Value};

/// Adds what holds of a header's phi in every round to what held before the loop.
pub(super) fn learn<'m>(
    prover: &mut Prover<'m>,
    shape: &Shape<'m>,
    around: &Loop<'m>,
    phi: Instruction<'m>,
) -> Option<()> {
    let (&[latch], &[a, b]) = (&around.latches[..], &phi.incoming()[..]) else { return None };
    let (first, next) = if a.1 == latch { (b.0, a.0) } else { (a.0, b.0) };
    let counter = Some(phi.value()).filter(|&it| (32..=64).contains(&width(it)))?;
    let is_fixed = |it: Value<'m>| {
        it.as_instruction().is_none_or(|made| !around.blocks.contains(&made.block()))
    };
    let sum = next.as_instruction().filter(|it| it.opcode() == Opcode::Add);
    let step = sum.and_then(|sum| match sum.operands()[..] {
        [a, b] | [b, a] if a == counter && is_fixed(b) => Some(b),
        _ => None,
    });
    // A counter that starts below the end, and goes up by one, cannot pass it.
    let is_by_one = step.and_then(Value::as_int) == Some(1);
    let tests = tests_before_repeating(prover, shape, latch, phi.block());
    let (end, relation) = tests.into_iter().find_map(|Test { left, relation, right }| {
        let end = match relation {
            Relation::Unsigned(1) if left == next => right,
            Relation::Signed(1) | Relation::Unequal if is_by_one && left == next => right,
            Relation::Unequal if is_by_one && right == next => left,
            _ => return None,
        };
        is_fixed(end).then_some((end, relation))
    })?;

    let below = |left| Test { left, relation: Relation::Unsigned(1), right: end };
    let mut needs = prover.prove_test(below(first))?;
    if relation == Relation::Signed(1) {
        let signed = prover.signed(end)?;
        needs = needs.and(&prover.prove_claim(&signed)?);
    }
    let margin = prover.margin(below(counter))?.needing(&needs);
    let last = prover.unsigned(end).offset_by(-1);
    prover.note_index(below(counter), &needs);

    // If no step wraps, it never falls.
    let rise = step.and_then(|step| {
        let room = constant((1 << width(counter)) - 1).minus(&last)?;
        let room = room.minus(&prover.unsigned(step))?;
        let needs = needs.and(&prover.prove_claim(&room)?);
        Some(prover.unsigned(counter).minus(&prover.unsigned(first))?.needing(&needs))
    });
    rise.into_iter().chain([margin]).for_each(|fact| prover.add_fact(fact));
    Some(())
}

/// What has just been tested when the latch goes back to the header.
fn tests_before_repeating<'m>(
    prover: &Prover<'m>,
    shape: &Shape<'m>,
    latch: Block<'m>,
    header: Block<'m>,
) -> Vec<Test<'m>> {
    let (mut from, mut to, mut found) = (latch, header, Vec::new());
    loop {
        let branch = from.terminator();
        if let (Opcode::Branch, &[yes, no]) = (branch.opcode(), &from.successors()[..])
            && yes != no
        {
            found.extend(prover.tests(branch.operands()[0], yes == to).into_iter().flatten());
        }
        let [before] = shape.predecessors.of(from)[..] else { return found };
        (from, to) = (before, from);
    }
}
