//! The details of arithmetic on integers and addresses.

use super::api::{NO_NAME, llvm};
use super::{Builder, Comparison, Function, Instruction, Opcode, Type, Value};

impl<'m> Instruction<'m> {
    /// How it compares its two operands, if they are integers or pointers.
    pub fn comparison(self) -> Option<Comparison> {
        use Comparison::*;
        let raw = (self.opcode() == Opcode::Compare)
            .then(|| llvm!(self.module, LLVMGetICmpPredicate(self.raw)))?;
        let unsigned = [Equal, NotEqual, Above, AboveOrEqual, Below, BelowOrEqual];
        let mut all = unsigned.into_iter().chain([Greater, GreaterOrEqual, Less, LessOrEqual]);
        all.find(|&comparison| comparison as u32 == raw)
    }

    /// Whether it is arithmetic whose result is poison if it wraps as an unsigned number.
    pub fn never_wraps(self) -> bool {
        use Opcode::*;
        matches!(self.opcode(), Add | Subtract | Multiply | ShiftLeft)
            && llvm!(self.module, LLVMGetNUW(self.raw)) != 0
    }

    /// Whether it is the quotient of unsigned integers.
    pub fn is_unsigned_quotient(self) -> bool {
        llvm!(self.module, LLVMGetInstructionOpcode(self.raw)) == 14
    }

    /// Whether it is the remainder of unsigned integers.
    pub fn is_unsigned_remainder(self) -> bool {
        llvm!(self.module, LLVMGetInstructionOpcode(self.raw)) == 17
    }

    /// The start, the index and the size of an element, if it is an address with one index.
    pub fn indexing(self) -> Option<(Value<'m>, Value<'m>, u64)> {
        let module = self.module;
        let [start, index] = self.operands()[..] else { return None };
        (self.opcode() == Opcode::ElementPointer).then(|| {
            let raw = llvm!(module, LLVMGetGEPSourceElementType(self.raw));
            (start, index, Type { module, raw }.bytes())
        })
    }
}

impl Function<'_> {
    /// The size of what a `byref` parameter points at.
    pub fn referenced_bytes(self, index: usize) -> Option<u64> {
        let (module, kind) = (self.module, self.module.attribute_kind("byref"));
        let byref = llvm!(module, LLVMGetEnumAttributeAtIndex(self.raw, index as u32 + 1, kind));
        (!byref.is_null())
            .then(|| Type { module, raw: llvm!(module, LLVMGetTypeAttributeValue(byref)) }.bytes())
    }
}

impl<'m> Builder<'m> {
    /// A choice between two values of one type.
    pub fn choose(&self, condition: Value<'m>, [yes, no]: [Value<'m>; 2]) -> Value<'m> {
        assert!(condition.ty().int_bits() == Some(1) && yes.ty() == no.ty());
        let [condition, yes, no] = [condition, yes, no].map(|value| self.raw(value));
        self.value(llvm!(self.module, LLVMBuildSelect(self.raw, condition, yes, no, NO_NAME)))
    }
}
