use super::api::{FUNCTION_INDEX, Ref, handle, list, llvm};
use super::{Block, Function, MemoryModel, Opcode, Value};
use std::path::PathBuf;
use std::ptr::null_mut;

handle! {
    /// An instruction in a block.
    Instruction
}

impl<'m> Instruction<'m> {
    /// Its result.
    pub fn value(self) -> Value<'m> {
        Value { module: self.module, raw: self.raw }
    }

    /// What it does.
    pub fn opcode(self) -> Opcode {
        Opcode::from_raw(llvm!(self.module, LLVMGetInstructionOpcode(self.raw)))
    }

    /// The block that holds it.
    pub fn block(self) -> Block<'m> {
        Block { module: self.module, raw: llvm!(self.module, LLVMGetInstructionParent(self.raw)) }
    }

    /// The instructions before and after it in its block.
    pub fn neighbours(self) -> [Option<Self>; 2] {
        let before = llvm!(self.module, LLVMGetPreviousInstruction(self.raw));
        let after = llvm!(self.module, LLVMGetNextInstruction(self.raw));
        [before, after].map(|raw| (!raw.is_null()).then_some(Self { raw, ..self }))
    }

    /// Its operands. A call's arguments come first, as does a branch's condition.
    pub fn operands(self) -> Vec<Value<'m>> {
        let module = self.module;
        let indices = 0..llvm!(module, LLVMGetNumOperands(self.raw)) as u32;
        indices
            .map(|index| Value { module, raw: llvm!(module, LLVMGetOperand(self.raw, index)) })
            .collect()
    }

    /// Replaces each operand with another of its type.
    pub fn map_operands(self, map: impl Fn(Value<'m>) -> Value<'m>) {
        for (index, old) in self.operands().into_iter().enumerate() {
            let new = map(old);
            if new != old {
                self.set_operand(index, new);
            }
        }
    }

    /// Replaces one operand with another of its type.
    pub fn set_operand(self, index: usize, new: Value<'m>) {
        assert!(index < llvm!(self.module, LLVMGetNumOperands(self.raw)) as usize);
        let raw = llvm!(self.module, LLVMGetOperand(self.raw, index as u32));
        let old = Value { module: self.module, raw };
        assert!(new.ty() == old.ty(), "`{}` cannot stand for `{}`", new.ty(), old.ty());
        llvm!(self.module, LLVMSetOperand(self.raw, index as u32, new.raw));
    }

    /// Whether it is an `or` of operands that have no set bit in common.
    pub fn is_disjoint(self) -> bool {
        self.opcode() == Opcode::Or && llvm!(self.module, LLVMGetIsDisjoint(self.raw)) != 0
    }

    /// Whether it is a cast between a float and a signed integer.
    pub fn is_signed_cast(self) -> bool {
        matches!(llvm!(self.module, LLVMGetInstructionOpcode(self.raw)), 34 | 36)
    }

    /// Whether it asks which of two floats is the greater.
    pub fn is_float_ordering(self) -> bool {
        self.opcode() == Opcode::FloatCompare
            && matches!(llvm!(self.module, LLVMGetFCmpPredicate(self.raw)), 2..=5 | 10..=13)
    }

    /// What it calls, if it is a call.
    pub fn callee(self) -> Option<Value<'m>> {
        let module = self.module;
        (self.opcode() == Opcode::Call)
            .then(|| Value { module, raw: llvm!(module, LLVMGetCalledValue(self.raw)) })
    }

    /// The function that it calls, if it is a direct call.
    pub fn called_function(self) -> Option<Function<'m>> {
        self.callee()?.as_function()
    }

    /// The name of the intrinsic that it calls, without `llvm.`.
    pub fn intrinsic(self) -> Option<String> {
        Some(self.called_function()?.name().strip_prefix("llvm.")?.to_owned())
    }

    /// Adds an attribute to a call.
    pub fn add_attribute(self, name: &str) {
        assert_eq!(self.opcode(), Opcode::Call);
        llvm!(
            self.module,
            LLVMAddCallSiteAttribute(self.raw, FUNCTION_INDEX, self.module.attribute(name))
        );
    }

    /// Removes an attribute from a call.
    pub fn remove_attribute(self, name: &str) {
        assert_eq!(self.opcode(), Opcode::Call);
        let kind = self.module.attribute_kind(name);
        llvm!(self.module, LLVMRemoveCallSiteEnumAttribute(self.raw, FUNCTION_INDEX, kind));
    }

    /// A phi node's values, each with the block that it comes from.
    pub fn incoming(self) -> Vec<(Value<'m>, Block<'m>)> {
        assert_eq!(self.opcode(), Opcode::Phi);
        let module = self.module;
        let indices = 0..llvm!(module, LLVMCountIncoming(self.raw));
        let blocks = indices
            .map(|i| Block { module, raw: llvm!(module, LLVMGetIncomingBlock(self.raw, i)) });
        self.operands().into_iter().zip(blocks).collect()
    }

    /// Gives a phi node one more value.
    pub fn add_incoming(self, value: Value<'m>, from: Block<'m>) {
        assert!(self.opcode() == Opcode::Phi && value.ty() == self.value().ty());
        let from = self.module.own(from.module, from.raw);
        llvm!(self.module, LLVMAddIncoming(self.raw, &value.raw, &from, 1));
    }

    /// The ordering of an atomic access or a fence, and which of `scopes` it has.
    pub fn memory_model<'s>(self, scopes: &[&'s str]) -> Option<MemoryModel<'s>> {
        let module = self.module;
        if llvm!(module, LLVMIsAtomic(self.raw)) == 0 {
            return None;
        }
        let ordering = match self.opcode() {
            Opcode::CompareExchange => llvm!(module, LLVMGetCmpXchgSuccessOrdering(self.raw)),
            _ => llvm!(module, LLVMGetOrdering(self.raw)),
        };
        let id = llvm!(module, LLVMGetAtomicSyncScopeID(self.raw));
        MemoryModel::from_raw(ordering, scopes.iter().find(|scope| module.sync_scope(scope) == id)?)
    }

    /// Removes it before the module is next linked, optimised or written. Its uses become poison.
    pub fn discard(self) {
        self.module.discarded.borrow_mut().insert(self.raw);
    }

    /// Makes its users use `value`, and discards it.
    pub fn replace_with(self, value: Value<'m>) {
        self.value().replace_uses(value);
        self.discard();
    }

    pub(super) fn node(self, operands: &[Ref]) -> Ref {
        llvm!(
            self.module,
            LLVMMDNodeInContext2(self.module.context, operands.as_ptr(), operands.len())
        )
    }

    /// `!{!"name", i32 n, ...}`, without the name if it is empty.
    pub(super) fn named_node(self, name: &str, numbers: &[u32]) -> Ref {
        let module = self.module;
        let name = (!name.is_empty()).then(|| {
            llvm!(module, LLVMMDStringInContext2(module.context, name.as_ptr(), name.len()))
        });
        let numbers = numbers
            .iter()
            .map(|&n| llvm!(module, LLVMValueAsMetadata(module.int(32, n.into()).raw)));
        self.node(&name.into_iter().chain(numbers).collect::<Vec<_>>())
    }

    pub(super) fn attach(self, kind: &str, node: Option<Ref>) {
        let module = self.module;
        assert_ne!(kind, "dbg");
        let kind = llvm!(
            module,
            LLVMGetMDKindIDInContext(module.context, kind.as_ptr(), kind.len() as u32)
        );
        let node = node
            .map_or(null_mut(), |node| llvm!(module, LLVMMetadataAsValue(module.context, node)));
        llvm!(module, LLVMSetMetadata(self.raw, kind, node));
    }

    /// Attaches or removes the empty metadata node `!kind`.
    pub fn set_flag(self, kind: &str, present: bool) {
        self.attach(kind, present.then(|| self.node(&[])));
    }

    /// Says how often a branch takes each of its successors.
    pub fn set_branch_weights(self, weights: [u32; 2]) {
        self.attach("prof", Some(self.named_node("branch_weights", &weights)));
    }

    /// Its source files and lines, innermost first.
    pub fn frames(self) -> Vec<(PathBuf, u32)> {
        let module = self.module;
        let frame = |location| {
            let path = module.file_of(llvm!(module, LLVMDILocationGetScope(location)))?;
            Some((path, llvm!(module, LLVMDILocationGetLine(location))))
        };
        let innermost = llvm!(module, LLVMInstructionGetDebugLoc(self.raw));
        list(innermost, |inner| llvm!(module, LLVMDILocationGetInlinedAt(inner)))
            .filter_map(frame)
            .collect()
    }

    /// The column of each of its [frames](Self::frames).
    pub fn columns(self) -> Vec<u32> {
        let (module, innermost) =
            (self.module, llvm!(self.module, LLVMInstructionGetDebugLoc(self.raw)));
        list(innermost, |inner| llvm!(module, LLVMDILocationGetInlinedAt(inner)))
            .map(|location| llvm!(module, LLVMDILocationGetColumn(location)))
            .collect()
    }

    /// Adds an innermost frame to its source position: the given line of `function`.
    pub fn push_frame(self, function: Function<'m>, line: u32) {
        let module = self.module;
        let location = |function: Function<'_>, line, outer| {
            let scope = llvm!(module, LLVMGetSubprogram(module.own(function.module, function.raw)));
            assert!(!scope.is_null(), "`{}` has no debug information", function.name());
            llvm!(module, LLVMDIBuilderCreateDebugLocation(module.context, line, 0, scope, outer))
        };
        let mut outer = llvm!(module, LLVMInstructionGetDebugLoc(self.raw));
        if outer.is_null() {
            outer = location(self.block().function(), 0, null_mut());
        }
        llvm!(module, LLVMInstructionSetDebugLoc(self.raw, location(function, line, outer)));
    }
}
