//! The branch between the two paths.
//!
//! LLVM would lay out an `if` and its `else` in a row, and the fast path would pay to step over the
//! slow one. So the slow path ends its wave itself, and falls through to the fast one as far as
//! LLVM knows.

use super::super::calls_to;
use super::plan::Plan;
use super::proof::argument_read_by;
use super::{guard_code, offsets};
use std::collections::HashSet;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::flow::{Predecessors, reach};
use wavesmith_toolchain::llvm::{Block, Builder, Instruction, Module, Value};

/// Marks the end of a slow path.
const SLOW_END: &str = "wavesmith.slow_end";

/// Whether it can run before the branch, where the guard and both paths then share its result.
pub(super) fn can_share(instruction: Instruction<'_>) -> bool {
    const INTRINSICS: [&str; 6] = [
        "amdgcn.workitem.id.",
        "amdgcn.workgroup.id.",
        "amdgcn.implicitarg.ptr",
        "assume",
        "experimental.noalias.scope.decl",
        "umin.",
    ];
    match instruction.opcode() {
        Alloca | ElementPointer | AddressSpaceCast | Truncate | ZeroExtend | SignExtend | Add
        | Subtract | Multiply | ShiftLeft | ShiftRight | And | Or | Xor | Compare | Select => true,
        Load => argument_read_by(instruction).is_some(),
        _ => instruction
            .intrinsic()
            .is_some_and(|name| INTRINSICS.iter().any(|it| name.starts_with(it))),
    }
}

/// Puts the guard before `slow`, which is the first instruction that the paths do not share.
pub(super) fn join<'m>(
    module: &'m Module,
    plan: &Plan<'m>,
    slow: Instruction<'m>,
    fast: Block<'m>,
) {
    let (head, slow) = (slow.split_off_head(), slow.block());
    let builder = Builder::appending_to(head);
    for variable in slow.instructions().into_iter().filter(|it| it.opcode() == Alloca) {
        variable.replace_with(builder.copy(variable).value());
    }
    let passes = guard_code::write(module, &builder, &plan.guard, &plan.survey.prover.atoms);
    builder.branch(passes, [fast, slow]);
    head.terminator().set_branch_weights([1 << 4, 1]);

    let end = slow.function().append_block();
    let terminators = reach([slow], Block::successors).into_iter().map(Block::terminator);
    for exit in terminators.filter(|it| it.opcode() == Return) {
        Builder::before(exit).jump(end);
        exit.discard();
    }
    let mark = module.declare(SLOW_END, module.void_type(), &[]);
    ["convergent", "nomerge", "nounwind"].into_iter().for_each(|it| mark.add_attribute(it));
    let builder = Builder::appending_to(end);
    builder.call(mark, &[]);
    builder.ret(None);
}

/// The last step, once the optimiser is done. Where that has changed the shape, the wave returns.
pub(crate) fn finish(module: &Module) {
    for mark in calls_to(module, SLOW_END) {
        let (end, head) = (mark.block(), mark.block().function().blocks()[0]);
        let has_phis = |block: Block<'_>| block.phis().next().is_some();
        let is_fast = |&start: &Block<'_>| !reach([start], Block::successors).contains(&end);
        // Lanes could disagree about any other condition, and some would then end the others.
        if head.terminator().operands().into_iter().any(guard_code::is_test)
            && let Some(fast) = head.successors().into_iter().find(is_fast)
            && Predecessors::new(head.function()).of(fast) == [head]
            && !end.successors().into_iter().chain([fast]).any(has_phis)
        {
            for (block, number) in reach([fast], Block::successors).into_iter().zip(0..) {
                offsets::widen_in(module, block, number);
            }
            widen_on_each_path(head);
            fall_through(module, end, fast);
        }
        mark.discard();
    }
    guard_code::expand_tests(module);
}

/// The fast path needs few of the upper halves that the slow one does, and each takes a register.
fn widen_on_each_path(head: Block<'_>) {
    let paths = head.successors().into_iter().map(|start| {
        (start.instructions()[0], HashSet::<_>::from_iter(reach([start], Block::successors)))
    });
    let paths = Vec::from_iter(paths);
    for wide in head.instructions().into_iter().filter(|it| it.opcode() == ZeroExtend) {
        let users =
            Vec::from_iter(wide.value().users().into_iter().filter_map(Value::as_instruction));
        let own_path = |user: &Instruction<'_>| {
            paths.iter().filter(|(_, blocks)| blocks.contains(&user.block())).count() == 1
        };
        if users.iter().all(own_path) && paths.iter().all(|(start, _)| start.opcode() != Phi) {
            for (start, blocks) in &paths {
                let copy = Builder::before(*start).copy(wide).value();
                for user in users.iter().filter(|it| blocks.contains(&it.block())) {
                    user.map_operands(
                        |operand| if operand == wide.value() { copy } else { operand },
                    );
                }
            }
            wide.discard();
        }
    }
}

/// Until late, the paths meet in a block with two ways out. LLVM would otherwise reuse the slow
/// path's results in the fast one, and keep them in vector registers.
fn fall_through<'m>(module: &'m Module, end: Block<'m>, fast: Block<'m>) {
    let (meeting, never) = (fast.instructions()[0].split_off_head(), end.function().append_block());
    Builder::appending_to(meeting).branch(module.int(1, 1), [fast, never]);
    Builder::appending_to(never).ret(None);
    let (exit, builder) = (end.terminator(), Builder::before(end.terminator()));
    builder.assembly("s_endpgm");
    builder.jump(meeting);
    exit.discard();
}
