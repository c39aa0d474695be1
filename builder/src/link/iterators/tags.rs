//! Testing an `Option<&T>` for null on each path that makes one, in place of where they join.
//!
//! Each test then folds, and LLVM sends a `None` straight out of the loop, as it does with a `bool`.

use super::Flow;
use std::collections::HashMap;
use wavesmith_toolchain::llvm::flow::reach;
use wavesmith_toolchain::llvm::{Block, Builder, Function, Instruction, Opcode};

pub(super) fn test_at_their_sources(flow: &Flow<'_>) {
    for block in flow.loops.iter().flat_map(|it| it.blocks.iter().copied()) {
        let Some((test, phi)) = tested_phi(block) else { continue };
        if !paths_hold_no_meeting(flow, block) {
            continue;
        }
        let (outcome, mut copies) = (Builder::before(phi).empty_phi(test), HashMap::new());
        for (value, from) in phi.incoming() {
            let copy = *copies.entry(from).or_insert_with(|| {
                let copy = Builder::before(from.terminator()).copy(test);
                copy.set_operand(0, value);
                copy.value()
            });
            outcome.add_incoming(copy, from);
        }
        test.replace_with(outcome.value());
    }
}

/// A block's last test, if it compares a constant with a phi of that block that may be the constant.
fn tested_phi(block: Block<'_>) -> Option<(Instruction<'_>, Instruction<'_>)> {
    let branch = Some(block.terminator()).filter(|it| it.opcode() == Opcode::Branch)?;
    let test = branch.operands()[0].as_instruction().filter(|it| it.opcode() == Opcode::Compare)?;
    let [tested, none] = test.operands()[..] else { return None };
    let phi = tested.as_instruction().filter(|it| it.opcode() == Opcode::Phi)?;
    (phi.block() == block && none.is_constant() && phi.operands().contains(&none))
        .then_some((test, phi))
}

/// Whether the paths that join in a block are free of barriers and wave operations, and none is a
/// loop's way back to it. A path that goes straight out is no longer part of the loop, so lanes
/// that took it on different trips could meet in it.
fn paths_hold_no_meeting<'m>(flow: &Flow<'m>, join: Block<'m>) -> bool {
    let Some(fork) = flow.dominators.parent(join) else { return false };
    let before =
        |block| Vec::from_iter(flow.predecessors.of(block).into_iter().filter(|&it| it != fork));
    let paths = reach(before(join), before);
    let may_meet = |call: Instruction<'_>| {
        let is_plain = |callee: Function<'_>| {
            callee.name().starts_with("llvm.") && !callee.has_attribute("convergent")
        };
        call.callee().is_some() && !call.called_function().is_some_and(is_plain)
    };
    !paths.contains(&join) && !paths.into_iter().flat_map(Block::instructions).any(may_meet)
}
