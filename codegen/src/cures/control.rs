//! The cures for divergence and control flow.

use super::helpers::Helpers;
use crate::error::Result;
use crate::veil::{Veils, calls_one_of};
use std::collections::HashSet;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::flow::{Loop, loops};
use wavesmith_toolchain::llvm::{Block, Function, Instruction, Module, Value};

/// A work-item id under a mask with low zeros is taken for uniform, even if the mask is not.
pub(super) fn masked_id<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let is_id = |value: Value<'_>| {
        value.as_instruction().is_some_and(|it| calls_one_of(it, &["amdgcn.workitem.id"]))
    };
    if instruction.opcode() == And && !instruction.operands().into_iter().any(Value::is_constant) {
        veils.operands(instruction, is_id);
    }
}

/// A value of several registers may be uniform in one. After a loop that lanes leave at different
/// times, that part is then read from the scalar register, which holds the last round's.
pub(super) fn loop_results(module: &mut Module) -> Result<()> {
    for function in module.functions().into_iter().filter(|it| !it.is_declaration()) {
        let mut seen = HashSet::new();
        for Loop { blocks, .. } in loops(function) {
            let inside: HashSet<_> = blocks.iter().copied().collect();
            let is_outside = |user: Value<'_>| {
                user.as_instruction().is_some_and(|user| !inside.contains(&user.block()))
            };
            let instructions = blocks.iter().flat_map(|block| block.instructions());
            let results = instructions.filter(|&it| {
                may_be_partly_uniform(it) && it.value().users().into_iter().any(is_outside)
            });
            for result in Vec::from_iter(results.filter(|&it| seen.insert(it))) {
                Veils(module).result_in_place(result);
            }
        }
    }
    Ok(())
}

fn may_be_partly_uniform(instruction: Instruction<'_>) -> bool {
    instruction.value().ty().bits() > Some(32)
        && !matches!(
            instruction.opcode(),
            Phi | Load | FloatAdd | FloatSubtract | FloatMultiply | AtomicUpdate
        )
        && !calls_one_of(instruction, &["amdgcn.", "fma."])
}

/// A DPP move is merged into a subtraction or shift with reversed operands, where hardware takes the
/// other operand from the other lane.
pub(super) fn reversed_dpp<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    fn may_be_reversed(value: Value<'_>) -> bool {
        value.users().into_iter().filter_map(Value::as_instruction).any(|user| {
            match user.opcode() {
                BitCast | Truncate | ZeroExtend | SignExtend | VectorMove => {
                    may_be_reversed(user.value())
                }
                // The high half of a 64-bit value is shifted into place, which is no instruction.
                ShiftLeft if user.operands()[1].as_int() == Some(32) => false,
                Subtract | ShiftLeft | ShiftRight | SignedShiftRight => true,
                _ => calls_one_of(user, &["usub.", "ssub."]),
            }
        })
    }
    if calls_one_of(instruction, &["amdgcn.update.dpp", "amdgcn.mov.dpp"])
        && may_be_reversed(instruction.value())
    {
        veils.result(instruction);
    }
}

/// The structuriser hoists a free instruction that feeds a phi out of an `else` block, and in nested
/// branches then loses the value on some path. `llvm.expect` emits nothing, but is not free.
pub(super) fn pin_phi_values(module: &mut Module) -> Result<()> {
    let mut helpers = Helpers::default();
    for function in module.functions() {
        let else_blocks = else_blocks(function);
        for phi in function.blocks().into_iter().flat_map(Block::phis) {
            for (index, (value, from)) in phi.incoming().into_iter().enumerate() {
                if else_blocks.contains(&from)
                    && value.as_instruction().is_some_and(may_be_free)
                    && let Some(body) = through_expect(&value.ty().to_string())
                {
                    phi.set_operand(index, helpers.call(module, from.terminator(), &[value], body));
                }
            }
        }
    }
    helpers.inline(module)
}

/// The arms of branches that go on to one block, where another arm goes elsewhere.
fn else_blocks(function: Function<'_>) -> HashSet<Block<'_>> {
    let mut found = HashSet::new();
    for arms in function.blocks().into_iter().map(Block::successors) {
        found.extend(arms.iter().filter(|&&arm| {
            matches!(arm.successors()[..], [next] if arms.iter().any(|&other| other != arm && other != next))
        }));
    }
    found
}

fn may_be_free(instruction: Instruction<'_>) -> bool {
    let is_rearrangement = matches!(
        instruction.opcode(),
        AddressSpaceCast
            | ElementPointer
            | Truncate
            | ZeroExtend
            | SignExtend
            | FloatToInteger
            | IntegerToFloat
            | FloatTruncate
            | FloatExtend
            | PointerCast
            | BitCast
            | VectorMove
            | FieldMove
            | FloatNegate
            | Freeze
    );
    is_rearrangement || calls_one_of(instruction, &["fabs."])
}

/// The identity on a scalar or vector type, by way of integers.
fn through_expect(ty: &str) -> Option<String> {
    let element = ty.split_once(" x ").map_or(ty, |(_, element)| element.trim_end_matches('>'));
    let integer = match element {
        "half" | "bfloat" => "i16",
        "float" | "ptr addrspace(3)" | "ptr addrspace(5)" => "i32",
        "double" | "ptr" | "ptr addrspace(1)" | "ptr addrspace(4)" => "i64",
        _ if element.strip_prefix('i')?.parse::<u32>().is_ok() => element,
        _ => return None,
    };
    let bits = ty.replace(element, integer);
    let [there, back] =
        if element.starts_with("ptr") { ["ptrtoint", "inttoptr"] } else { ["bitcast"; 2] };
    Some(format!(
        "%bits = {there} {ty} %0 to {bits}
         %pinned = call {bits} @llvm.expect({bits} %bits, {bits} zeroinitializer)
         %result = {back} {bits} %pinned to {ty}"
    ))
}
