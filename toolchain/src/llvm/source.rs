//! Where things are in the source.

use super::api::{Ref, llvm};
use super::{Function, Module};
use std::path::PathBuf;

impl Module {
    /// The file of a scope of the debug information.
    pub(super) fn file_of(&self, scope: Ref) -> Option<PathBuf> {
        let file = Some(llvm!(self, LLVMDIScopeGetFile(scope))).filter(|it| !it.is_null())?;
        let text = |read: unsafe extern "C" fn(Ref, *mut u32) -> *const u8| {
            let mut len = 0;
            // SAFETY: `file` is a live `DIFile`, and LLVM gives the length of what it returns.
            let bytes = unsafe {
                let start = read(file, &mut len);
                if len == 0 { &[] } else { std::slice::from_raw_parts(start, len as usize) }
            };
            PathBuf::from(&*String::from_utf8_lossy(bytes))
        };
        Some(text(self.api.LLVMDIFileGetDirectory).join(text(self.api.LLVMDIFileGetFilename)))
    }
}

impl Function<'_> {
    /// The file and line where it is declared.
    pub fn position(self) -> Option<(PathBuf, u32)> {
        let module = self.module;
        let scope = Some(llvm!(module, LLVMGetSubprogram(self.raw))).filter(|it| !it.is_null())?;
        Some((module.file_of(scope)?, llvm!(module, LLVMDISubprogramGetLine(scope))))
    }
}
