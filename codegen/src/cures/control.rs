//! The cures for divergence and control flow.

use super::calls_one_of;
use crate::error::Result;
use crate::veil::Veils;
use std::collections::{BTreeMap, HashSet};
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Block, Builder, Function, Instruction, Linkage, Module, Value};

/// A work-item id under a mask with low zeros is taken for uniform, even if the mask is not.
pub(super) fn masked_id<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let is_id = |value: Value<'_>| {
        value.as_instruction().is_some_and(|it| calls_one_of(it, &["amdgcn.workitem.id"]))
    };
    if instruction.opcode() == And && !instruction.operands().into_iter().any(Value::is_constant) {
        veils.operands(instruction, is_id);
    }
}

/// The structuriser hoists a free instruction that feeds a phi out of an `else` block, and in nested
/// branches then loses the value on some path. `llvm.expect` emits nothing, but is not free.
pub(super) fn pin_phi_values(module: &mut Module) -> Result<()> {
    let mut pins = BTreeMap::new();
    for function in module.functions() {
        let else_blocks = else_blocks(function);
        for phi in function.blocks().into_iter().flat_map(Block::phis) {
            for (index, (value, from)) in phi.incoming().into_iter().enumerate() {
                if else_blocks.contains(&from)
                    && value.as_instruction().is_some_and(may_be_free)
                    && let Some(body) = through_expect(&value.ty().to_string())
                {
                    let (ty, fresh) = (value.ty(), format!("wavesmith.pin.{}", pins.len()));
                    let (name, _) = pins.entry(ty.to_string()).or_insert((fresh, body));
                    let pin = module.declare(name, ty, &[ty]);
                    let pinned = Builder::before(from.terminator()).call(pin, &[value]);
                    phi.set_operand(index, pinned.value());
                }
            }
        }
    }
    if pins.is_empty() {
        return Ok(());
    }
    let define = |(ty, (name, body)): (&String, &(String, String))| {
        format!("define {ty} @{name}({ty}) alwaysinline {{\n{body}\nret {ty} %result\n}}\n")
    };
    module.link_text(&pins.iter().map(define).collect::<String>())?;
    for pin in pins.values().filter_map(|(name, _)| module.function(name)) {
        pin.set_linkage(Linkage::Internal);
    }
    Ok(module.run_passes("always-inline,globaldce")?)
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
