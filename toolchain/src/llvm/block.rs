use super::api::{handle, list, llvm};
use super::{Function, Instruction, Opcode};

handle! {
    /// A basic block.
    Block
}

impl<'m> Block<'m> {
    /// The function that holds it.
    pub fn function(self) -> Function<'m> {
        Function { module: self.module, raw: llvm!(self.module, LLVMGetBasicBlockParent(self.raw)) }
    }

    /// Its instructions, without the discarded ones.
    pub fn instructions(self) -> Vec<Instruction<'m>> {
        let module = self.module;
        let first = llvm!(module, LLVMGetFirstInstruction(self.raw));
        list(first, |raw| llvm!(module, LLVMGetNextInstruction(raw)))
            .filter(|raw| !module.discarded.borrow().contains(raw))
            .map(|raw| Instruction { module, raw })
            .collect()
    }

    /// The phi nodes at its start.
    pub fn phis(self) -> impl Iterator<Item = Instruction<'m>> {
        self.instructions()
            .into_iter()
            .take_while(|instruction| instruction.opcode() == Opcode::Phi)
    }

    /// Its last instruction.
    pub fn terminator(self) -> Instruction<'m> {
        let raw = llvm!(self.module, LLVMGetLastInstruction(self.raw));
        let ended = !raw.is_null() && !llvm!(self.module, LLVMIsATerminatorInst(raw)).is_null();
        assert!(ended, "the block is unfinished");
        Instruction { module: self.module, raw }
    }

    /// The blocks that it can branch to.
    pub fn successors(self) -> Vec<Self> {
        let (module, terminator) = (self.module, self.terminator().raw);
        let indices = 0..llvm!(module, LLVMGetNumSuccessors(terminator));
        indices
            .map(|i| Self { module, raw: llvm!(module, LLVMGetSuccessor(terminator, i)) })
            .collect()
    }

    /// Redirects one of its branches. Phi nodes are left as they are.
    pub fn set_successor(self, index: usize, target: Self) {
        assert!(index < self.successors().len());
        let target = self.module.own(target.module, target.raw);
        llvm!(self.module, LLVMSetSuccessor(self.terminator().raw, index as u32, target));
    }

    /// Puts it just after another block of its function. The first block must stay where it is.
    pub fn move_after(self, other: Self) {
        assert!(self.function() == other.function() && self != self.function().blocks()[0]);
        llvm!(self.module, LLVMMoveBasicBlockAfter(self.raw, other.raw));
    }
}
