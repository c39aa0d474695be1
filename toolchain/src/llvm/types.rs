use super::Module;
use super::api::{handle, llvm};
use std::fmt;

handle! {
    /// A type.
    Type
}

const VOID_KIND: u32 = 0;
const INTEGER_KIND: u32 = 8;
const POINTER_KIND: u32 = 12;
const VECTOR_KIND: u32 = 13;
/// The kinds of `half`, `float`, `double` and `bfloat`, and their widths.
const FLOAT_KINDS: [(u32, u32); 4] = [(1, 16), (2, 32), (3, 64), (18, 16)];

impl Module {
    /// `void`.
    pub fn void_type(&self) -> Type<'_> {
        Type { module: self, raw: llvm!(self, LLVMVoidTypeInContext(self.context)) }
    }

    /// An integer type.
    pub fn int_type(&self, bits: u32) -> Type<'_> {
        Type {
            module: self,
            raw: llvm!(self, LLVMIntTypeInContext(self.context, bits.clamp(1, 1 << 23))),
        }
    }

    /// A pointer into an address space.
    pub fn pointer_type(&self, address_space: u8) -> Type<'_> {
        Type {
            module: self,
            raw: llvm!(self, LLVMPointerTypeInContext(self.context, address_space.into())),
        }
    }
}

impl Type<'_> {
    fn kind(self) -> u32 {
        llvm!(self.module, LLVMGetTypeKind(self.raw))
    }

    /// Whether it is `void`.
    pub fn is_void(self) -> bool {
        self.kind() == VOID_KIND
    }

    /// Whether it is a pointer.
    pub fn is_pointer(self) -> bool {
        self.kind() == POINTER_KIND
    }

    /// Its width, if it is an integer.
    pub fn int_bits(self) -> Option<u32> {
        (self.kind() == INTEGER_KIND).then(|| llvm!(self.module, LLVMGetIntTypeWidth(self.raw)))
    }

    /// Its width, if it is a float.
    pub fn float_bits(self) -> Option<u32> {
        let kind = self.kind();
        FLOAT_KINDS.iter().find(|known| known.0 == kind).map(|known| known.1)
    }

    /// The number of its elements, if it is a vector.
    pub fn vector_len(self) -> Option<u32> {
        (self.kind() == VECTOR_KIND).then(|| llvm!(self.module, LLVMGetVectorSize(self.raw)))
    }

    /// The type of its elements if it is a vector, or else itself.
    pub fn element(self) -> Self {
        match self.kind() {
            VECTOR_KIND => Self { raw: llvm!(self.module, LLVMGetElementType(self.raw)), ..self },
            _ => self,
        }
    }

    /// Its whole width, if it is an integer, a float or a vector of them.
    pub fn bits(self) -> Option<u32> {
        let element = self.element();
        Some(element.int_bits().or(element.float_bits())? * self.vector_len().unwrap_or(1))
    }

    /// A vector of `len` of this integer.
    pub fn vector(self, len: u32) -> Self {
        assert!(self.int_bits().is_some() && len > 0);
        Self { raw: llvm!(self.module, LLVMVectorType(self.raw, len)), ..self }
    }

    /// The float as wide as this 32- or 64-bit integer.
    pub fn same_width_float(self) -> Self {
        let raw = match self.int_bits() {
            Some(64) => llvm!(self.module, LLVMDoubleTypeInContext(self.module.context)),
            _ => llvm!(self.module, LLVMFloatTypeInContext(self.module.context)),
        };
        Self { raw, ..self }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.module.message(llvm!(self.module, LLVMPrintTypeToString(self.raw))))
    }
}
