//! The signatures that LLVM gives its intrinsics.

use super::api::{Ref, llvm};
use super::{Function, Module, Type};
use std::ffi::CStr;

/// More than any intrinsic has of types that its name chooses. LLVM does not count them.
const MOST_OVERLOADS: usize = 16;
/// The width of an integer that stands for a type which the name leaves open.
const OPEN_BITS: u32 = 1 << 20;

impl Function<'_> {
    /// Whether LLVM knows it as an intrinsic.
    pub fn is_intrinsic(self) -> bool {
        llvm!(self.module, LLVMGetIntrinsicID(self.raw)) != 0
    }
}

impl Module {
    /// How [`Self::intrinsic_signature`] spells a type that the name should give, and does not.
    pub const OPEN_TYPE: &str = "T";

    /// The result and then the parameters of an intrinsic, as IR spells them. Use an empty module:
    /// LLVM crashes on some names that give a type of the wrong kind.
    pub fn intrinsic_signature(&mut self, name: &str) -> Option<Vec<String>> {
        let id = llvm!(self, LLVMLookupIntrinsicID(name.as_ptr(), name.len()));
        if id == 0 {
            return None;
        }
        // SAFETY: it is a C string in LLVM's table.
        let stem = unsafe { CStr::from_ptr(llvm!(self, LLVMIntrinsicGetName(id, &mut 0))) };
        let suffixes = name.get(stem.count_bytes()..)?.split('.').skip(1);
        let mut types: Vec<_> = suffixes.map(|it| self.mangled_type(it)).collect::<Option<_>>()?;
        let open = self.int_type(OPEN_BITS);
        let open_name = open.to_string();
        types.resize(MOST_OVERLOADS, open.raw);
        let spelled = self.guarded(|module| {
            let (start, len) = (types.as_ptr(), types.len());
            let raw = llvm!(module, LLVMIntrinsicGetType(module.context, id, start, len));
            let (result, parameters) = Type { module, raw }.split();
            let all = [result].into_iter().chain(parameters);
            all.map(|ty| ty.to_string().replace(&open_name, Self::OPEN_TYPE)).collect()
        });
        spelled.ok()
    }

    /// The type that an intrinsic's name spells as `f32`, `p1` or `v4i8`.
    fn mangled_type(&self, text: &str) -> Option<Ref> {
        let number = |digits: &str| digits.parse::<u32>().ok().filter(|&it| it < OPEN_BITS);
        Some(match text.split_at_checked(1)? {
            ("f", "16") => llvm!(self, LLVMHalfTypeInContext(self.context)),
            ("b", "f16") => llvm!(self, LLVMBFloatTypeInContext(self.context)),
            ("f", "32") => llvm!(self, LLVMFloatTypeInContext(self.context)),
            ("f", "64") => llvm!(self, LLVMDoubleTypeInContext(self.context)),
            ("i", bits) => self.int_type(number(bits)?).raw,
            ("p", space) => self.pointer_type(space.parse().ok()?).raw,
            ("v", rest) => {
                let (len, element) = rest.split_at(rest.find(['b', 'f', 'i', 'p'])?);
                let len = number(len).filter(|&len| len > 0)?;
                llvm!(self, LLVMVectorType(self.mangled_type(element)?, len))
            }
            _ => return None,
        })
    }
}
