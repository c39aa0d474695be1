//! Local variables, plain loads and stores, and the sizes that they depend on.

use super::api::{NO_NAME, llvm};
use super::{Builder, Instruction, Opcode, Type, Value};

impl<'m> Type<'m> {
    /// The bytes from one value of it to the next in an array.
    pub fn bytes(self) -> u64 {
        let module = self.module;
        assert!(llvm!(module, LLVMTypeIsSized(self.raw)) != 0, "`{self}` has no size");
        llvm!(module, LLVMABISizeOfType(module.layout(), self.raw))
    }

    /// Its alignment in bytes.
    pub fn align(self) -> u32 {
        let module = self.module;
        assert!(llvm!(module, LLVMTypeIsSized(self.raw)) != 0, "`{self}` has no size");
        llvm!(module, LLVMABIAlignmentOfType(module.layout(), self.raw))
    }

    /// An array of `len` of it.
    pub fn array(self, len: u64) -> Self {
        assert!(!self.is_void());
        Self { raw: llvm!(self.module, LLVMArrayType2(self.raw, len)), ..self }
    }

    /// Its address space, if it is a pointer.
    pub fn address_space(self) -> Option<u32> {
        self.is_pointer().then(|| llvm!(self.module, LLVMGetPointerAddressSpace(self.raw)))
    }

    /// The value of it that may be anything.
    pub fn poison(self) -> Value<'m> {
        assert!(!self.is_void());
        Value { module: self.module, raw: llvm!(self.module, LLVMGetPoison(self.raw)) }
    }
}

impl<'m> Instruction<'m> {
    /// The type of a local variable, if it is one.
    pub fn allocated_type(self) -> Option<Type<'m>> {
        let module = self.module;
        (self.opcode() == Opcode::Alloca)
            .then(|| Type { module, raw: llvm!(module, LLVMGetAllocatedType(self.raw)) })
    }

    /// The alignment of a local variable, a load or a store.
    pub fn align(self) -> u32 {
        assert!(matches!(self.opcode(), Opcode::Alloca | Opcode::Load | Opcode::Store));
        llvm!(self.module, LLVMGetAlignment(self.raw))
    }

    /// Changes the alignment of a local variable, a load or a store.
    pub fn aligned_to(self, align: u32) -> Self {
        assert!(matches!(self.opcode(), Opcode::Alloca | Opcode::Load | Opcode::Store));
        assert!(align.is_power_of_two());
        llvm!(self.module, LLVMSetAlignment(self.raw, align));
        self
    }

    /// Makes a load or a store volatile, or plain.
    pub fn set_volatile(self, is_volatile: bool) {
        assert!(matches!(self.opcode(), Opcode::Load | Opcode::Store));
        llvm!(self.module, LLVMSetVolatile(self.raw, is_volatile.into()));
    }

    /// How many bytes it adds to an address, if it adds a constant.
    pub fn constant_offset(self) -> Option<u64> {
        let module = self.module;
        let [_, index] = self.operands()[..] else { return None };
        let index = index.as_int().filter(|_| self.opcode() == Opcode::ElementPointer)?;
        let element = Type { module, raw: llvm!(module, LLVMGetGEPSourceElementType(self.raw)) };
        Some(index.wrapping_mul(element.bytes()))
    }

    /// Whether it has metadata of this kind, such as `invariant.load`.
    pub fn has_flag(self, kind: &str) -> bool {
        let (module, len) = (self.module, kind.len() as u32);
        let kind = llvm!(module, LLVMGetMDKindIDInContext(module.context, kind.as_ptr(), len));
        !llvm!(module, LLVMGetMetadata(self.raw, kind)).is_null()
    }
}

impl<'m> Builder<'m> {
    /// A local variable. Only one in a function's first block has a fixed place.
    pub fn variable(&self, ty: Type<'m>) -> Instruction<'m> {
        assert!(!ty.is_void());
        let ty = self.module.own(ty.module, ty.raw);
        self.instruction(llvm!(self.module, LLVMBuildAlloca(self.raw, ty, NO_NAME)))
    }

    /// A load, aligned as its type is.
    pub fn load(&self, ty: Type<'m>, address: Value<'m>) -> Instruction<'m> {
        assert!(!ty.is_void());
        let (ty, address) = (self.module.own(ty.module, ty.raw), self.raw(address));
        self.instruction(llvm!(self.module, LLVMBuildLoad2(self.raw, ty, address, NO_NAME)))
    }

    /// A store, aligned as its type is.
    pub fn store(&self, value: Value<'m>, address: Value<'m>) -> Instruction<'m> {
        assert!(!value.ty().is_void());
        let (value, address) = (self.raw(value), self.raw(address));
        self.instruction(llvm!(self.module, LLVMBuildStore(self.raw, value, address)))
    }

    /// An address so many bytes on. The count is signed.
    pub fn offset(&self, address: Value<'m>, bytes: Value<'m>) -> Value<'m> {
        assert!(address.ty().is_pointer() && bytes.ty().int_bits().is_some());
        let (byte, index) = (self.module.int_type(8).raw, self.raw(bytes));
        let address = self.raw(address);
        self.value(llvm!(self.module, LLVMBuildGEP2(self.raw, byte, address, &index, 1, NO_NAME)))
    }

    /// The pointer of this type that has an integer's address.
    pub fn pointer(&self, address: Value<'m>, ty: Type<'m>) -> Value<'m> {
        assert!(address.ty().int_bits().is_some() && ty.is_pointer());
        let (address, ty) = (self.raw(address), self.module.own(ty.module, ty.raw));
        self.value(llvm!(self.module, LLVMBuildIntToPtr(self.raw, address, ty, NO_NAME)))
    }

    /// A pointer's address, as an integer of so many bits.
    pub fn address(&self, pointer: Value<'m>, bits: u32) -> Value<'m> {
        assert!(pointer.ty().is_pointer());
        let (pointer, ty) = (self.raw(pointer), self.module.int_type(bits).raw);
        self.value(llvm!(self.module, LLVMBuildPtrToInt(self.raw, pointer, ty, NO_NAME)))
    }
}
