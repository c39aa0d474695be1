use super::api::{Ref, handle, list, llvm};
use super::{Function, Global, Instruction, Module, Type};

handle! {
    /// Anything that an instruction can use.
    Value
}

impl Module {
    /// An integer constant.
    pub fn int(&self, bits: u32, value: u64) -> Value<'_> {
        Value { module: self, raw: llvm!(self, LLVMConstInt(self.int_type(bits).raw, value, 0)) }
    }
}

impl<'m> Value<'m> {
    fn cast(self, test: unsafe extern "C" fn(Ref) -> Ref) -> Option<Ref> {
        // SAFETY: the `LLVMIsA` functions take any live value.
        Some(unsafe { test(self.raw) }).filter(|raw| !raw.is_null())
    }

    /// Its type.
    pub fn ty(self) -> Type<'m> {
        Type { module: self.module, raw: llvm!(self.module, LLVMTypeOf(self.raw)) }
    }

    /// Its name, which may be empty.
    pub fn name(self) -> String {
        let mut len = 0;
        let start = llvm!(self.module, LLVMGetValueName2(self.raw, &mut len));
        if len == 0 {
            return String::new();
        }
        // SAFETY: LLVM has just said that the name has `len` bytes.
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start, len) }).into_owned()
    }

    /// Its value, if it is an integer constant of at most 64 bits.
    pub fn as_int(self) -> Option<u64> {
        self.cast(self.module.api.LLVMIsAConstantInt)?;
        (self.ty().int_bits()? <= 64)
            .then(|| llvm!(self.module, LLVMConstIntGetZExtValue(self.raw)))
    }

    /// Its bytes, if it is a constant array of bytes.
    pub(super) fn as_bytes(self) -> Option<Vec<u8>> {
        self.cast(self.module.api.LLVMIsAConstantDataArray)?;
        (llvm!(self.module, LLVMIsConstantString(self.raw)) != 0).then(|| {
            let mut len = 0;
            let start = llvm!(self.module, LLVMGetAsString(self.raw, &mut len));
            // SAFETY: LLVM has just said that the array has `len` bytes.
            unsafe { std::slice::from_raw_parts(start, len) }.to_vec()
        })
    }

    /// Itself as an instruction.
    pub fn as_instruction(self) -> Option<Instruction<'m>> {
        Some(Instruction {
            module: self.module,
            raw: self.cast(self.module.api.LLVMIsAInstruction)?,
        })
    }

    /// Itself as a function.
    pub fn as_function(self) -> Option<Function<'m>> {
        Some(Function { module: self.module, raw: self.cast(self.module.api.LLVMIsAFunction)? })
    }

    /// Itself as a global variable.
    pub fn as_global(self) -> Option<Global<'m>> {
        Some(Global { module: self.module, raw: self.cast(self.module.api.LLVMIsAGlobalVariable)? })
    }

    /// What a constant expression, such as a cast of a global's address, starts from; or itself.
    pub fn base(self) -> Self {
        let module = self.module;
        match self.cast(module.api.LLVMIsAConstantExpr) {
            Some(raw) => Self { module, raw: llvm!(module, LLVMGetOperand(raw, 0)) }.base(),
            None => self,
        }
    }

    /// Whether it is inline assembly.
    pub fn is_assembly(self) -> bool {
        self.cast(self.module.api.LLVMIsAInlineAsm).is_some()
    }

    /// Whether it is a constant with no bit set.
    pub fn is_zero(self) -> bool {
        llvm!(self.module, LLVMIsNull(self.raw)) != 0
    }

    /// Whether it is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        llvm!(self.module, LLVMIsUndef(self.raw)) != 0
    }

    /// Whether it is a constant.
    pub fn is_constant(self) -> bool {
        self.cast(self.module.api.LLVMIsAConstant).is_some()
    }

    /// The instructions and constants that use it.
    pub fn users(self) -> Vec<Self> {
        let module = self.module;
        let uses = list(llvm!(module, LLVMGetFirstUse(self.raw)), |raw| {
            llvm!(module, LLVMGetNextUse(raw))
        });
        let users = uses.map(|raw| llvm!(module, LLVMGetUser(raw)));
        users
            .filter(|raw| !module.discarded.borrow().contains(raw))
            .map(|raw| Self { module, raw })
            .collect()
    }

    /// Makes the instructions that use it use `other`. Constants that hold it are left alone.
    pub fn replace_uses(self, other: Self) {
        for user in self.users().into_iter().filter_map(Self::as_instruction) {
            user.map_operands(|operand| if operand == self { other } else { operand });
        }
    }
}
