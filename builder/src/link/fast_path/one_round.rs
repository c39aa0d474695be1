//! Following a grid-stride loop through its first round, on a grid large enough to need no other.

use super::proof::{Needs, Prover, Source};
use wavesmith_toolchain::llvm::{Instruction, Module, Opcode, Value};

/// What the instruction's result is in that case, if that is simpler than the instruction.
pub(super) fn simplify<'m>(
    module: &'m Module,
    prover: &mut Prover<'m>,
    instruction: Instruction<'m>,
) -> Option<(Value<'m>, Needs)> {
    let is_condition = instruction.value().ty().int_bits() == Some(1);
    let value = match (instruction.opcode(), &prover.operands(instruction)[..]) {
        (Opcode::Compare, _) => {
            return [true, false].into_iter().find_map(|outcome| {
                let needs = on_a_large_grid(prover, instruction.value(), outcome)?;
                Some((module.int(1, outcome.into()), needs))
            });
        }
        (Opcode::Select, &[condition, yes, no]) => match condition.as_int() {
            Some(0) => no,
            Some(_) => yes,
            None => Some(yes).filter(|_| yes == no)?,
        },
        (opcode @ (Opcode::And | Opcode::Or), &[a, b]) if is_condition => {
            let (known, other) = if a.as_int().is_some() { (a, b) } else { (b, a) };
            if known.as_int()? == u64::from(opcode == Opcode::Or) { known } else { other }
        }
        (Opcode::Xor, &[a, b]) if is_condition => module.int(1, a.as_int()? ^ b.as_int()?),
        _ => return None,
    };
    Some((value, Needs::default()))
}

fn on_a_large_grid<'m>(prover: &mut Prover<'m>, test: Value<'m>, outcome: bool) -> Option<Needs> {
    let margin = prover.test(test, outcome).and_then(|test| prover.margin(test))?;
    let is_grid = |prover: &Prover<'m>, atom| prover.atoms.get(atom).source == Some(Source::Grid);
    margin.sum.atoms_signed(1).find(|&atom| is_grid(prover, atom))?;
    let needs = prover.prove(&margin.sum)?;
    let is_about_grid = needs.guesses().all(|it| it.atoms_signed(1).any(|it| is_grid(prover, it)));
    is_about_grid.then(|| needs.and(&margin.needs))
}
