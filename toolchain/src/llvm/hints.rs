//! The hints that a loop carries on the branches that close it.

use super::api::{Ref, llvm};
use super::{Instruction, Module, Value};
use std::ptr::null_mut;

const KIND: &str = "llvm.loop";

impl Instruction<'_> {
    /// Gives the branches that close one loop a hint such as `llvm.loop.unroll.count`.
    pub fn set_loop_hint(latches: &[Self], name: &str, numbers: &[u32]) {
        Self::set_loop_hints(latches, &[(name, numbers)]);
    }

    /// The same for several hints, which replace any that the loop had.
    pub fn set_loop_hints(latches: &[Self], hints: &[(&str, &[u32])]) {
        let Some(&first) = latches.first() else { return };
        let module = first.module;
        let itself = llvm!(module, LLVMTemporaryMDNode(module.context, null_mut(), 0));
        let hints = hints.iter().map(|(name, numbers)| first.named_node(name, numbers));
        let node = first.node(&Vec::from_iter([itself].into_iter().chain(hints)));
        llvm!(module, LLVMMetadataReplaceAllUsesWith(itself, node));
        for latch in latches {
            latch.attach(KIND, Some(module.own(latch.module, node)));
        }
    }

    /// The numbers of a hint, if it closes a loop that has that hint.
    pub fn loop_hint(self, name: &str) -> Option<Vec<u64>> {
        let (module, len) = (self.module, KIND.len() as u32);
        let kind = llvm!(module, LLVMGetMDKindIDInContext(module.context, KIND.as_ptr(), len));
        module.node_operands(llvm!(module, LLVMGetMetadata(self.raw, kind))).into_iter().find_map(
            |hint| {
                let parts = module.node_operands(hint);
                let (_, numbers) = parts.split_first().filter(|it| module.spells(*it.0, name))?;
                let numbers = numbers.iter().filter(|raw| !raw.is_null());
                Some(numbers.filter_map(|&raw| Value { module, raw }.as_int()).collect())
            },
        )
    }
}

impl Module {
    /// The operands of a metadata node, some of which may be null. Anything else has none.
    fn node_operands(&self, node: Ref) -> Vec<Ref> {
        if node.is_null() || llvm!(self, LLVMIsAMDNode(node)).is_null() {
            return Vec::new();
        }
        let mut operands = vec![null_mut(); llvm!(self, LLVMGetMDNodeNumOperands(node)) as usize];
        llvm!(self, LLVMGetMDNodeOperands(node, operands.as_mut_ptr()));
        operands
    }

    fn spells(&self, operand: Ref, text: &str) -> bool {
        let mut len = 0;
        let start = (!operand.is_null()).then(|| llvm!(self, LLVMGetMDString(operand, &mut len)));
        start.filter(|start| !start.is_null()).is_some_and(|start| {
            // SAFETY: LLVM has just said that the string has `len` bytes.
            text.as_bytes() == unsafe { std::slice::from_raw_parts(start, len as usize) }
        })
    }
}
