use super::api::{NO_NAME, Ref, llvm};
use super::{Block, Function, Instruction, Module, Type, Value};
use std::ptr::null_mut;

/// LLVM's numbers for relaxed, acquire, release, acquire-release and sequentially consistent.
const ORDERINGS: [u32; 5] = [2, 4, 5, 6, 7];
const RELAXED: usize = 0;
const ACQUIRE: usize = 1;
const RELEASE: usize = 2;
const ACQUIRE_RELEASE: usize = 3;

/// How an atomic access or a fence synchronises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MemoryModel<'s> {
    /// 0 to 4: relaxed, acquire, release, acquire-release, sequentially consistent.
    pub ordering: usize,
    /// The `syncscope`; empty for the whole system.
    pub scope: &'s str,
}

impl<'s> MemoryModel<'s> {
    pub(super) fn from_raw(ordering: u32, scope: &'s str) -> Option<Self> {
        Some(Self { ordering: ORDERINGS.iter().position(|&known| known == ordering)?, scope })
    }

    /// The half of the ordering that a load can have.
    fn for_load(self) -> u32 {
        ORDERINGS[match self.ordering {
            RELEASE => RELAXED,
            ACQUIRE_RELEASE => ACQUIRE,
            other => other,
        }]
    }

    /// The half of the ordering that a store can have.
    fn for_store(self) -> u32 {
        ORDERINGS[match self.ordering {
            ACQUIRE => RELAXED,
            ACQUIRE_RELEASE => RELEASE,
            other => other,
        }]
    }
}

/// The operations of `atomicrmw`, with LLVM's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum AtomicOperation {
    Exchange = 0,
    Add = 1,
    Sub = 2,
    And = 3,
    Or = 5,
    Xor = 6,
    SignedMax = 7,
    SignedMin = 8,
    UnsignedMax = 9,
    UnsignedMin = 10,
    FloatAdd = 11,
    FloatMax = 13,
    FloatMin = 14,
}

/// Inserts instructions at one place.
pub struct Builder<'m> {
    pub(super) module: &'m Module,
    pub(super) raw: Ref,
}

impl<'m> Builder<'m> {
    fn new(source: Instruction<'m>) -> Self {
        let module = source.module;
        let raw = llvm!(module, LLVMCreateBuilderInContext(module.context));
        llvm!(
            module,
            LLVMSetCurrentDebugLocation2(
                raw,
                llvm!(module, LLVMInstructionGetDebugLoc(source.raw))
            )
        );
        Self { module, raw }
    }

    /// Inserts before an instruction, with its source position.
    pub fn before(instruction: Instruction<'m>) -> Self {
        let builder = Self::new(instruction);
        llvm!(builder.module, LLVMPositionBuilderBefore(builder.raw, instruction.raw));
        builder
    }

    /// Inserts at the end of a block, with the source position of `source`.
    pub fn at_end(block: Block<'m>, source: Instruction<'m>) -> Self {
        let builder = Self::new(source);
        let block = builder.module.own(block.module, block.raw);
        llvm!(builder.module, LLVMPositionBuilderAtEnd(builder.raw, block));
        builder
    }

    pub(super) fn raw(&self, value: Value<'m>) -> Ref {
        self.module.own(value.module, value.raw)
    }

    pub(super) fn value(&self, raw: Ref) -> Value<'m> {
        Value { module: self.module, raw }
    }

    pub(super) fn instruction(&self, raw: Ref) -> Instruction<'m> {
        Instruction { module: self.module, raw }
    }

    /// A copy of an instruction, with the same operands.
    pub fn copy(&self, instruction: Instruction<'m>) -> Instruction<'m> {
        let raw = llvm!(self.module, LLVMInstructionClone(self.raw(instruction.value())));
        llvm!(self.module, LLVMInsertIntoBuilder(self.raw, raw));
        self.instruction(raw)
    }

    /// A phi node like `other`, with no values yet.
    pub fn empty_phi(&self, other: Instruction<'m>) -> Instruction<'m> {
        self.phi(other.value().ty())
    }

    /// A phi node of a type, with no values yet.
    pub fn phi(&self, ty: Type<'m>) -> Instruction<'m> {
        assert!(!ty.is_void());
        let ty = self.module.own(ty.module, ty.raw);
        self.instruction(llvm!(self.module, LLVMBuildPhi(self.raw, ty, NO_NAME)))
    }

    /// A call.
    pub fn call(&self, function: Function<'m>, arguments: &[Value<'m>]) -> Instruction<'m> {
        assert_eq!(arguments.len(), function.parameters().len());
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.raw(argument)).collect();
        let callee = self.raw(function.value());
        let signature = llvm!(self.module, LLVMGlobalGetValueType(callee));
        let count = arguments.len() as u32;
        self.instruction(llvm!(
            self.module,
            LLVMBuildCall2(self.raw, signature, callee, arguments.as_ptr(), count, NO_NAME)
        ))
    }

    /// Inline assembly with no operands, which is never removed or merged.
    pub fn assembly(&self, text: &str) {
        let module = self.module;
        let signature = module.signature(module.void_type(), &[]);
        let code = llvm!(
            module,
            LLVMGetInlineAsm(signature, text.as_ptr(), text.len(), text.as_ptr(), 0, 1, 0, 0, 0)
        );
        let call = llvm!(module, LLVMBuildCall2(self.raw, signature, code, null_mut(), 0, NO_NAME));
        for attribute in ["convergent", "nomerge", "nounwind"] {
            self.instruction(call).add_attribute(attribute);
        }
    }

    /// The result of inline assembly that takes `value`, gives its type and has no other effect.
    pub fn through_assembly(&self, value: Value<'m>, code: &str, constraints: &str) -> Value<'m> {
        let (module, text, len) = (self.module, constraints.as_ptr(), constraints.len());
        let (argument, signature) = (self.raw(value), module.signature(value.ty(), &[value.ty()]));
        let code = llvm!(
            module,
            LLVMGetInlineAsm(signature, code.as_ptr(), code.len(), text, len, 0, 0, 0, 0)
        );
        let call = llvm!(module, LLVMBuildCall2(self.raw, signature, code, &argument, 1, NO_NAME));
        // With a value of zero, `memory` says that it touches none.
        for attribute in ["memory", "nounwind", "willreturn"] {
            self.instruction(call).add_attribute(attribute);
        }
        self.value(call)
    }

    /// A jump.
    pub fn jump(&self, target: Block<'m>) {
        llvm!(self.module, LLVMBuildBr(self.raw, self.module.own(target.module, target.raw)));
    }

    /// A branch on a condition.
    pub fn branch(&self, condition: Value<'m>, targets: [Block<'m>; 2]) {
        let [yes, no] = targets.map(|target| self.module.own(target.module, target.raw));
        llvm!(self.module, LLVMBuildCondBr(self.raw, self.raw(condition), yes, no));
    }

    /// The end of a block that control never reaches.
    pub fn unreachable(&self) {
        llvm!(self.module, LLVMBuildUnreachable(self.raw));
    }

    /// An integer's complement.
    pub fn not(&self, value: Value<'m>) -> Value<'m> {
        assert!(value.ty().int_bits().is_some());
        self.value(llvm!(self.module, LLVMBuildNot(self.raw, self.raw(value), NO_NAME)))
    }

    /// The same bits as another type of that size.
    pub fn reinterpret(&self, value: Value<'m>, ty: Type<'m>) -> Value<'m> {
        // LLVM folds a constant at once, before the verifier could refuse a wrong size.
        assert!(ty.bits().is_some() && ty.bits() == value.ty().bits());
        let ty = self.module.own(ty.module, ty.raw);
        self.value(llvm!(self.module, LLVMBuildBitCast(self.raw, self.raw(value), ty, NO_NAME)))
    }

    /// An integer truncated, or extended with zeros.
    pub fn resize(&self, value: Value<'m>, bits: u32) -> Value<'m> {
        const TRUNCATE: u32 = 30;
        const ZERO_EXTEND: u32 = 31;
        let old = value.ty().int_bits().expect("only an integer is resized");
        let (cast, ty) =
            (if bits < old { TRUNCATE } else { ZERO_EXTEND }, self.module.int_type(bits));
        self.value(llvm!(
            self.module,
            LLVMBuildCast(self.raw, cast, self.raw(value), ty.raw, NO_NAME)
        ))
    }

    /// A vector with each element replaced by another of its type.
    pub fn map_elements(
        &self,
        vector: Value<'m>,
        map: impl Fn(Value<'m>) -> Value<'m>,
    ) -> Value<'m> {
        let (module, from) = (self.module, self.raw(vector));
        let indices = 0..vector.ty().vector_len().expect("only a vector has elements");
        self.value(indices.fold(llvm!(module, LLVMGetPoison(vector.ty().raw)), |to, index| {
            let index = module.int(32, index.into()).raw;
            let new =
                map(self
                    .value(llvm!(module, LLVMBuildExtractElement(self.raw, from, index, NO_NAME))));
            assert!(new.ty() == vector.ty().element());
            llvm!(module, LLVMBuildInsertElement(self.raw, to, self.raw(new), index, NO_NAME))
        }))
    }

    /// A pointer into a particular address space as a generic one.
    pub fn generic_pointer(&self, pointer: Value<'m>) -> Value<'m> {
        assert!(pointer.ty().is_pointer());
        let ty = self.module.pointer_type(0).raw;
        self.value(llvm!(
            self.module,
            LLVMBuildAddrSpaceCast(self.raw, self.raw(pointer), ty, NO_NAME)
        ))
    }

    /// A fence, unless the ordering is relaxed.
    pub fn fence(&self, model: MemoryModel<'_>) {
        if model.ordering != RELAXED {
            let scope = self.module.sync_scope(model.scope);
            llvm!(
                self.module,
                LLVMBuildFenceSyncScope(self.raw, ORDERINGS[model.ordering], scope, NO_NAME)
            );
        }
    }

    fn make_atomic(&self, raw: Ref, ordering: u32, scope: &str) -> Value<'m> {
        llvm!(self.module, LLVMSetOrdering(raw, ordering));
        llvm!(self.module, LLVMSetAtomicSyncScopeID(raw, self.module.sync_scope(scope)));
        self.value(raw)
    }

    /// An atomic load of an integer.
    pub fn atomic_load(
        &self,
        ty: Type<'m>,
        address: Value<'m>,
        model: MemoryModel<'_>,
    ) -> Value<'m> {
        assert!(ty.int_bits().is_some());
        let ty = self.module.own(ty.module, ty.raw);
        let load = llvm!(self.module, LLVMBuildLoad2(self.raw, ty, self.raw(address), NO_NAME));
        self.make_atomic(load, model.for_load(), model.scope)
    }

    /// An atomic store of an integer.
    pub fn atomic_store(&self, value: Value<'m>, address: Value<'m>, model: MemoryModel<'_>) {
        assert!(value.ty().int_bits().is_some());
        let store =
            llvm!(self.module, LLVMBuildStore(self.raw, self.raw(value), self.raw(address)));
        self.make_atomic(store, model.for_store(), model.scope);
    }

    /// An atomic read-modify-write, which gives the old value.
    pub fn atomic_update(
        &self,
        operation: AtomicOperation,
        address: Value<'m>,
        value: Value<'m>,
        model: MemoryModel<'_>,
    ) -> Instruction<'m> {
        assert!(!value.ty().is_void());
        let (ordering, scope) = (ORDERINGS[model.ordering], self.module.sync_scope(model.scope));
        self.instruction(llvm!(
            self.module,
            LLVMBuildAtomicRMWSyncScope(
                self.raw,
                operation as u32,
                self.raw(address),
                self.raw(value),
                ordering,
                scope
            )
        ))
    }

    /// An atomic compare-and-exchange of integers, which gives the old value.
    pub fn compare_exchange(
        &self,
        address: Value<'m>,
        expected: Value<'m>,
        new: Value<'m>,
        model: MemoryModel<'_>,
    ) -> Value<'m> {
        assert!(new.ty().int_bits().is_some());
        let [address, expected, new] = [address, expected, new].map(|value| self.raw(value));
        let (success, scope) = (ORDERINGS[model.ordering], self.module.sync_scope(model.scope));
        let pair = llvm!(
            self.module,
            LLVMBuildAtomicCmpXchgSyncScope(
                self.raw,
                address,
                expected,
                new,
                success,
                model.for_load(),
                scope
            )
        );
        self.value(llvm!(self.module, LLVMBuildExtractValue(self.raw, pair, 0, NO_NAME)))
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        llvm!(self.module, LLVMDisposeBuilder(self.raw));
    }
}
