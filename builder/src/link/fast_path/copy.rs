//! Copying the part of a kernel that the fast path keeps.

use super::survey::Survey;
use std::collections::HashMap;
use wavesmith_toolchain::llvm::{Block, Builder, Opcode, Value};

pub(super) struct Copy<'a, 'm> {
    survey: &'a Survey<'m>,
    pub(super) entry: Block<'m>,
    values: HashMap<Value<'m>, Value<'m>>,
}

impl<'a, 'm> Copy<'a, 'm> {
    /// The copy shares the original's local variables.
    pub(super) fn of(survey: &'a Survey<'m>) -> Self {
        let first = survey.blocks[0];
        let blocks: HashMap<_, _> =
            survey.blocks.iter().map(|&block| (block, first.function().append_block())).collect();
        let mut copies = Vec::new();
        for &block in &survey.blocks {
            let decided = survey.decided.get(&block);
            for original in block.instructions() {
                let builder = Builder::at_end(blocks[&block], original);
                match (original.opcode(), decided) {
                    _ if survey.prover.aliases.contains_key(&original.value()) => {}
                    (Opcode::Alloca, _) => {}
                    (Opcode::Branch, Some(next)) => builder.jump(blocks[next]),
                    (Opcode::Phi, _) => copies.push((original, builder.empty_phi(original))),
                    _ => copies.push((original, builder.copy(original))),
                }
            }
            for (side, next) in block.successors().iter().enumerate().filter(|_| decided.is_none())
            {
                blocks[&block].set_successor(side, blocks[next]);
            }
        }

        let values = copies.iter().map(|(original, copy)| (original.value(), copy.value()));
        let whole = Self { survey, entry: blocks[&first], values: values.collect() };
        for (original, copy) in copies {
            copy.map_operands(|operand| whole.value(operand));
            if original.opcode() == Opcode::Phi {
                let mut incoming = original.incoming();
                incoming.retain(|&(_, from)| survey.has_edge(from, original.block()));
                for (value, from) in incoming {
                    copy.add_incoming(whole.value(value), blocks[&from]);
                }
            }
        }
        whole
    }

    /// The copy of one of the original's instructions, if it has one.
    pub(super) fn own(&self, original: Value<'m>) -> Option<Value<'m>> {
        self.values.get(&original).copied()
    }

    /// What stands for one of the original's values.
    pub(super) fn value(&self, original: Value<'m>) -> Value<'m> {
        let value = self.survey.prover.resolve(original);
        self.own(value).unwrap_or(value)
    }
}
