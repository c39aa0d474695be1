//! LLVM's AMDGPU disassembler.

use crate::Toolchain;
use crate::error::{Error, Result};
use crate::library::functions;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

functions! {
    struct Api {
        fn LLVMCreateDisasmCPUFeatures(
            *const c_char, *const c_char, *const c_char, *mut c_void, c_int, *const c_void, *const c_void
        ) -> *mut c_void;
        fn LLVMDisasmInstruction(*mut c_void, *const u8, u64, u64, *mut c_char, usize) -> usize;
        fn LLVMDisasmDispose(*mut c_void);
    }
}

/// Turns machine code into LLVM's assembly text, one instruction at a time.
pub struct Disassembler {
    api: &'static Api,
    context: *mut c_void,
    text: [u8; 512],
}

impl Disassembler {
    /// A disassembler for a processor of gfx8 or later, and waves of 32 or 64 lanes.
    pub fn new(toolchain: &Toolchain, processor: &str, wave_size: u32) -> Result<Self> {
        let api = Api::get(toolchain)?;
        let unknown =
            || Error::Llvm(format!("cannot disassemble {processor} wave{wave_size} code"));
        // LLVM ends the process when asked for a processor that it cannot disassemble.
        let supported =
            ["gfx9", "gfx10", "gfx11", "gfx12"].iter().any(|g| processor.starts_with(g));
        let features = match wave_size {
            32 if supported && !processor.starts_with("gfx9") => c"+wavefrontsize32",
            64 if supported => c"+wavefrontsize64",
            _ => return Err(unknown()),
        };
        let name = CString::new(processor).map_err(|_| unknown())?;
        let triple = c"amdgcn-amd-amdhsa";
        // SAFETY: the strings are terminated, and the callbacks are optional.
        let context = unsafe {
            (api.LLVMCreateDisasmCPUFeatures)(
                triple.as_ptr(),
                name.as_ptr(),
                features.as_ptr(),
                null_mut(),
                0,
                null(),
                null(),
            )
        };
        if context.is_null() {
            return Err(unknown());
        }
        Ok(Self { api, context, text: [0; 512] })
    }

    /// The text and byte length of the instruction that `code` starts with, if it is one.
    ///
    /// Branch targets are printed as the encoded offset in dwords.
    pub fn decode(&mut self, code: &[u8]) -> Option<(&str, usize)> {
        let (text, capacity) = (self.text.as_mut_ptr().cast(), self.text.len());
        // SAFETY: both buffers are passed with their lengths.
        let len = unsafe {
            (self.api.LLVMDisasmInstruction)(
                self.context,
                code.as_ptr(),
                code.len() as u64,
                0,
                text,
                capacity,
            )
        };
        let text = CStr::from_bytes_until_nul(&self.text).ok()?.to_str().ok()?;
        (len > 0).then(|| (text.trim(), len))
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: the context is ours and is not used again.
        unsafe { (self.api.LLVMDisasmDispose)(self.context) };
    }
}
