//! Reading and making constant data.

use super::api::{Ref, c_string, llvm};
use super::{Function, Global, Linkage, Module, Value};

impl Module {
    pub(super) fn layout(&self) -> Ref {
        llvm!(self, LLVMGetModuleDataLayout(self.raw))
    }

    /// A constant array of bytes.
    pub fn byte_array(&self, bytes: &[u8]) -> Value<'_> {
        let (start, len) = (bytes.as_ptr(), bytes.len());
        Value {
            module: self,
            raw: llvm!(self, LLVMConstStringInContext2(self.context, start, len, 1)),
        }
    }

    /// A constant structure, laid out as in C.
    pub fn structure(&self, fields: &[Value<'_>]) -> Value<'_> {
        assert!(fields.iter().all(|field| field.is_constant()));
        let fields: Vec<_> = fields.iter().map(|field| self.own(field.module, field.raw)).collect();
        let (start, len) = (fields.as_ptr(), fields.len() as u32);
        Value {
            module: self,
            raw: llvm!(self, LLVMConstStructInContext(self.context, start, len, 0)),
        }
    }

    /// Defines read-only data in an address space. It gets another name if this one is taken.
    pub fn add_constant(&self, name: &str, value: Value<'_>, address_space: u32) -> Global<'_> {
        assert!(value.is_constant());
        let (name, ty) = (c_string(name), self.own(value.module, value.ty().raw));
        let raw =
            llvm!(self, LLVMAddGlobalInAddressSpace(self.raw, ty, name.as_ptr(), address_space));
        llvm!(self, LLVMSetInitializer(raw, value.raw));
        llvm!(self, LLVMSetGlobalConstant(raw, 1));
        let global = Global { module: self, raw };
        global.set_linkage(Linkage::Internal);
        global
    }

    /// Puts a number in place of each use of these functions' addresses, in constants too. Calls
    /// to them stay as they are.
    pub fn number_functions(&mut self, numbers: &[(String, u64)]) {
        for (name, number) in numbers {
            let Some(function) = self.function(name) else { continue };
            let (calls, address) = (function.calls(), function.value());
            let number =
                llvm!(self, LLVMConstIntToPtr(self.int(64, *number).raw, address.ty().raw));
            llvm!(self, LLVMReplaceAllUsesWith(address.raw, number));
            for call in calls {
                call.set_operand(call.operands().len() - 1, address);
            }
        }
    }
}

impl Value<'_> {
    /// Whether it is a constant expression that does more than cast its [base](Self::base).
    pub fn is_past_its_base(self) -> bool {
        let module = self.module;
        !llvm!(module, LLVMIsAConstantExpr(self.raw)).is_null()
            && (llvm!(module, LLVMGetNumOperands(self.raw)) > 1
                || Self { module, raw: llvm!(module, LLVMGetOperand(self.raw, 0)) }
                    .is_past_its_base())
    }
}

impl<'m> Global<'m> {
    /// Whether nothing may write to it.
    pub fn is_read_only(self) -> bool {
        llvm!(self.module, LLVMIsGlobalConstant(self.raw)) != 0
    }

    /// The functions that its initial value points at, each with the pointer's offset in bytes.
    pub fn function_pointers(self) -> Vec<(u64, Function<'m>)> {
        let (module, mut found) = (self.module, Vec::new());
        let whole = llvm!(module, LLVMGetInitializer(self.raw));
        let mut pending = Vec::from_iter((!whole.is_null()).then_some((0, whole)));
        while let Some((offset, raw)) = pending.pop() {
            let value = Value { module, raw };
            found.extend(value.base().as_function().map(|function| (offset, function)));
            let is_struct = !llvm!(module, LLVMIsAConstantStruct(raw)).is_null();
            if !is_struct && llvm!(module, LLVMIsAConstantArray(raw)).is_null() {
                continue;
            }
            for index in 0..llvm!(module, LLVMGetNumOperands(raw)) as u32 {
                let part = Value { module, raw: llvm!(module, LLVMGetOperand(raw, index)) };
                let start = match is_struct {
                    true => {
                        llvm!(module, LLVMOffsetOfElement(module.layout(), value.ty().raw, index))
                    }
                    false => u64::from(index) * part.ty().bytes(),
                };
                pending.push((offset + start, part.raw));
            }
        }
        found
    }
}
