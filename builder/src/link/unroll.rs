//! Turning calls of `wavesmith.unroll` into hints on the loops around them.

use super::calls_to;
use std::collections::HashMap;
use wavesmith_toolchain::llvm::flow::{Loop, loops};
use wavesmith_toolchain::llvm::{Instruction, Module};

pub(super) fn attach_hints(module: &Module) {
    let mut known = HashMap::new();
    for call in calls_to(module, "wavesmith.unroll") {
        let function = call.block().function();
        let around = known.entry(function).or_insert_with(|| loops(function)).iter();
        let innermost =
            around.filter(|l| l.blocks.contains(&call.block())).min_by_key(|l| l.blocks.len());
        if let (Some(Loop { latches, .. }), Some(count)) = (innermost, call.operands()[0].as_int())
        {
            match count {
                0 => Instruction::set_loop_hint(latches, "llvm.loop.unroll.full", &[]),
                1 => Instruction::set_loop_hint(latches, "llvm.loop.unroll.disable", &[]),
                _ => Instruction::set_loop_hint(latches, "llvm.loop.unroll.count", &[count as u32]),
            }
        }
        call.discard();
    }
}
