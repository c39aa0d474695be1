//! Keeping each 32-bit offset where the code generator can see it.
//!
//! It looks at one block at a time, and adds in 64 bits an offset that was widened in another.

use super::proof::width;
use std::collections::HashMap;
use wavesmith_toolchain::llvm::{Block, Builder, Instruction, Module, Opcode, Value};

/// Which operand is the address, if it reads or writes memory.
pub(super) fn address_operand(instruction: Instruction<'_>) -> Option<usize> {
    match instruction.opcode() {
        Opcode::Load | Opcode::AtomicUpdate | Opcode::CompareExchange => Some(0),
        Opcode::Store => Some(1),
        _ => None,
    }
}

/// Widens again each offset that a block takes from another. `number` is the block's alone.
pub(super) fn widen_in<'m>(module: &'m Module, block: Block<'m>, number: u64) {
    let mut widened = HashMap::new();
    for access in block.instructions() {
        let Some(operand) = address_operand(access) else { continue };
        let Some((start, wide, field)) = parts(access.operands()[operand]) else { continue };
        if wide.block() != block {
            let (builder, word) = (Builder::before(access), module.int_type(32));
            let offset = *widened.entry(wide).or_insert_with(|| {
                // It emits nothing, and stops LLVM from merging this widening with the others.
                let same = module.declare("llvm.expect.i32", word, &[word, word]);
                let narrow = builder.call(same, &[wide.operands()[0], module.int(32, number)]);
                builder.resize(narrow.value(), 64)
            });
            let element = builder.offset(start, offset);
            access.set_operand(operand, builder.offset(element, module.int(64, field)));
        }
    }
}

/// The start, the widening of an offset, and the constant that an address is the sum of.
fn parts(address: Value<'_>) -> Option<(Value<'_>, Instruction<'_>, u64)> {
    let last = address.as_instruction()?;
    let is_wide = |&_: &u64| width(last.operands()[1]) == 64;
    let (element, field) = match last.constant_offset().filter(is_wide) {
        Some(field) => (last.operands()[0].as_instruction()?, field),
        None => (last, 0),
    };
    let (start, offset, 1) = element.indexing()? else { return None };
    let wide = offset.as_instruction().filter(|it| it.opcode() == Opcode::ZeroExtend)?;
    (width(offset) == 64 && width(wide.operands()[0]) == 32).then_some((start, wide, field))
}
