use super::api::{FUNCTION_INDEX, NO_NAME, handle, list, llvm};
use super::{Block, Instruction, Linkage, Value};

handle! {
    /// A function, declared or defined.
    Function
}

const C_CONVENTION: u32 = 0;
const PTX_KERNEL: u32 = 71;
const AMDGPU_KERNEL: u32 = 91;

impl<'m> Function<'m> {
    /// Its address.
    pub fn value(self) -> Value<'m> {
        Value { module: self.module, raw: self.raw }
    }

    /// Its symbol.
    pub fn name(self) -> String {
        self.value().name()
    }

    /// Changes its symbol.
    pub fn rename(self, name: &str) {
        llvm!(self.module, LLVMSetValueName2(self.raw, name.as_ptr(), name.len()));
    }

    /// Whether it has no body.
    pub fn is_declaration(self) -> bool {
        llvm!(self.module, LLVMIsDeclaration(self.raw)) != 0
    }

    /// Whether it is an entry point.
    pub fn is_kernel(self) -> bool {
        matches!(llvm!(self.module, LLVMGetFunctionCallConv(self.raw)), AMDGPU_KERNEL | PTX_KERNEL)
    }

    /// Makes an entry point an ordinary function.
    pub fn make_callable(self) {
        llvm!(self.module, LLVMSetFunctionCallConv(self.raw, C_CONVENTION));
    }

    /// Sets who can refer to it.
    pub fn set_linkage(self, linkage: Linkage) {
        linkage.apply(self.module, self.raw);
    }

    /// Adds an attribute that has no value, such as `convergent`.
    pub fn add_attribute(self, name: &str) {
        llvm!(
            self.module,
            LLVMAddAttributeAtIndex(self.raw, FUNCTION_INDEX, self.module.attribute(name))
        );
    }

    /// Whether it has one of LLVM's own attributes.
    pub fn has_attribute(self, name: &str) -> bool {
        let kind = self.module.attribute_kind(name);
        !llvm!(self.module, LLVMGetEnumAttributeAtIndex(self.raw, FUNCTION_INDEX, kind)).is_null()
    }

    /// Removes one of LLVM's own attributes.
    pub fn remove_attribute(self, name: &str) {
        let kind = self.module.attribute_kind(name);
        llvm!(self.module, LLVMRemoveEnumAttributeAtIndex(self.raw, FUNCTION_INDEX, kind));
    }

    /// Sets or removes a string attribute, such as `target-cpu`.
    pub fn set_option(self, key: &str, value: Option<&str>) {
        let (module, key_len) = (self.module, key.len() as u32);
        llvm!(
            module,
            LLVMRemoveStringAttributeAtIndex(self.raw, FUNCTION_INDEX, key.as_ptr(), key_len)
        );
        if let Some(value) = value {
            let attribute = llvm!(
                module,
                LLVMCreateStringAttribute(
                    module.context,
                    key.as_ptr(),
                    key_len,
                    value.as_ptr(),
                    value.len() as u32
                )
            );
            llvm!(module, LLVMAddAttributeAtIndex(self.raw, FUNCTION_INDEX, attribute));
        }
    }

    /// Whether it has a string attribute.
    pub fn has_option(self, key: &str) -> bool {
        let (start, len) = (key.as_ptr(), key.len() as u32);
        !llvm!(self.module, LLVMGetStringAttributeAtIndex(self.raw, FUNCTION_INDEX, start, len))
            .is_null()
    }

    /// The value of a parameter's attribute, which is 0 for one that has none.
    pub fn parameter_attribute(self, index: usize, name: &str) -> Option<u64> {
        let kind = self.module.attribute_kind(name);
        let attribute =
            llvm!(self.module, LLVMGetEnumAttributeAtIndex(self.raw, index as u32 + 1, kind));
        (!attribute.is_null()).then(|| llvm!(self.module, LLVMGetEnumAttributeValue(attribute)))
    }

    /// Its parameters.
    pub fn parameters(self) -> Vec<Value<'m>> {
        let module = self.module;
        let indices = 0..llvm!(module, LLVMCountParams(self.raw));
        indices
            .map(|index| Value { module, raw: llvm!(module, LLVMGetParam(self.raw, index)) })
            .collect()
    }

    /// Its blocks, the entry first.
    pub fn blocks(self) -> Vec<Block<'m>> {
        let module = self.module;
        let first = llvm!(module, LLVMGetFirstBasicBlock(self.raw));
        list(first, |raw| llvm!(module, LLVMGetNextBasicBlock(raw)))
            .map(|raw| Block { module, raw })
            .collect()
    }

    /// The instructions of all its blocks.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> {
        self.blocks().into_iter().flat_map(Block::instructions)
    }

    /// The calls to it.
    pub fn calls(self) -> Vec<Instruction<'m>> {
        let users = self.value().users().into_iter().filter_map(Value::as_instruction);
        users.filter(|user| user.callee() == Some(self.value())).collect()
    }

    /// Adds an empty block.
    pub fn append_block(self) -> Block<'m> {
        let module = self.module;
        Block {
            module,
            raw: llvm!(module, LLVMAppendBasicBlockInContext(module.context, self.raw, NO_NAME)),
        }
    }
}
