//! What a function still needs when a call returns to it.

use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::flow::{Predecessors, reach};
use wavesmith_toolchain::llvm::{Block, Function, Instruction, Opcode, Value};

/// Each use of a value: the user, the operand's index, and the instruction before which the value
/// is needed. For a phi that is the branch which brings it.
pub(super) fn uses(value: Value<'_>) -> Vec<(Instruction<'_>, usize, Instruction<'_>)> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    for user in value.users().into_iter().filter_map(Value::as_instruction) {
        if !seen.insert(user) {
            continue;
        }
        let incoming = (user.opcode() == Opcode::Phi).then(|| user.incoming());
        for (index, _) in user.operands().into_iter().enumerate().filter(|&(_, it)| it == value) {
            let place = incoming.as_ref().map_or(user, |all| all[index].1.terminator());
            found.push((user, index, place));
        }
    }
    found
}

/// For each of these blocks, the results of instructions that are computed before it and used in or
/// after it. Local variables are left out.
pub(super) fn live_results<'m>(
    function: Function<'m>,
    blocks: &[Block<'m>],
) -> Vec<Vec<Instruction<'m>>> {
    let (predecessors, mut live) = (Predecessors::new(function), vec![Vec::new(); blocks.len()]);
    let places: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    for result in function.instructions().filter(|it| it.opcode() != Opcode::Alloca) {
        let is_elsewhere = |block: &Block<'_>| *block != result.block();
        let users = uses(result.value()).into_iter().map(|(.., place)| place.block());
        let earlier = |block| predecessors.of(block).into_iter().filter(is_elsewhere).collect();
        for block in reach(users.filter(is_elsewhere), earlier) {
            if let Some(&place) = places.get(&block) {
                live[place].push(result);
            }
        }
    }
    live
}

pub(super) fn is_lifetime_mark(instruction: Instruction<'_>) -> bool {
    instruction.intrinsic().is_some_and(|name| name.starts_with("lifetime."))
}

/// Whether a local variable may hold something at the start of one of these blocks.
pub(super) fn is_live_in<'m>(variable: Instruction<'m>, blocks: &[Block<'m>]) -> bool {
    let users = variable.value().users().into_iter().filter_map(Value::as_instruction);
    let marks: HashSet<_> = users.filter(|&it| is_lifetime_mark(it)).collect();
    // Whether it lives on after each block that has a mark.
    let mut lives_on = HashMap::new();
    for block in marks.iter().map(|mark| mark.block()) {
        let last = block.instructions().into_iter().rfind(|it| marks.contains(it));
        lives_on.insert(block, last.and_then(Instruction::intrinsic).is_some_and(is_start));
    }
    if !marks.iter().filter_map(|mark| mark.intrinsic()).any(is_start) {
        return true;
    }
    let starts = lives_on.iter().filter(|(_, lives)| **lives).flat_map(|(it, _)| it.successors());
    let onward = |block: Block<'m>| match lives_on.get(&block) {
        Some(false) => Vec::new(),
        _ => block.successors(),
    };
    reach(starts, onward).iter().any(|block| blocks.contains(block))
}

/// Whether anything but arithmetic on its address can happen to a local variable before one of these
/// blocks starts. rustc leaves out many lifetime marks.
pub(super) fn is_touched_before<'m>(variable: Instruction<'m>, blocks: &[Block<'m>]) -> bool {
    let (mut addresses, mut touching) = (vec![variable.value()], Vec::new());
    while let Some(address) = addresses.pop() {
        for user in address.users().into_iter().filter_map(Value::as_instruction) {
            match user.opcode() {
                Opcode::ElementPointer | Opcode::AddressSpaceCast => addresses.push(user.value()),
                _ if is_lifetime_mark(user) => {}
                _ => touching.extend(user.block().successors()),
            }
        }
    }
    reach(touching, Block::successors).iter().any(|block| blocks.contains(block))
}

fn is_start(intrinsic: String) -> bool {
    intrinsic.starts_with("lifetime.start")
}
