//! Turning calls of `wavesmith.unroll` into hints on the loops around them.

use super::calls_to;
use super::flow::{Predecessors, back_edges, reach};
use std::collections::HashMap;
use wavesmith_toolchain::llvm::{Block, Function, Instruction, Module};

struct Loop<'m> {
    latches: Vec<Instruction<'m>>,
    blocks: Vec<Block<'m>>,
}

fn loops<'m>(function: Function<'m>) -> Vec<Loop<'m>> {
    let predecessors = Predecessors::new(function);
    let mut latches = HashMap::<_, Vec<_>>::new();
    for (latch, header) in back_edges(function) {
        latches.entry(header).or_default().push(latch);
    }
    let natural_loop = |(header, latches): (Block<'m>, Vec<Block<'m>>)| Loop {
        latches: latches.iter().map(|latch| latch.terminator()).collect(),
        blocks: reach(
            latches,
            |block| if block == header { vec![] } else { predecessors.of(block) },
        ),
    };
    latches.into_iter().map(natural_loop).collect()
}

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
