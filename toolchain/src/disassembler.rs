//! LLVM's AMDGPU disassembler.

use crate::Toolchain;
use crate::error::{Error, Result};
use crate::library::functions;
use crate::modifiers::modifier_bits;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use wavesmith_object::Arch;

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
    generation: u32,
    text: [u8; 512],
}

/// One entry of [`Disassembler::list`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// Where it starts in the code.
    pub offset: usize,
    /// Its size in bytes.
    pub len: usize,
    /// Its text, unless the bytes are no instruction.
    pub text: Option<String>,
    /// The modifier bits of its first eight bytes that are set and leave no trace in the text.
    pub unshown: u64,
}

impl Disassembler {
    /// A disassembler for an AMD architecture that [`Arch`] knows, and waves of 32 or 64 lanes.
    pub fn new(toolchain: &Toolchain, processor: &str, wave_size: u32) -> Result<Self> {
        let api = Api::get(toolchain)?;
        let unknown =
            || Error::Llvm(format!("cannot disassemble {processor} wave{wave_size} code"));
        // LLVM ends the process when asked for a processor that it cannot disassemble.
        let arch: Arch = processor.parse().map_err(|_| unknown())?;
        if arch.is_nvidia() || ![arch.wave_size(), 64].contains(&wave_size) {
            return Err(unknown());
        }
        // Without this feature, the text does not say which half of a register is meant.
        let generation = arch.family().generation();
        let halves = if generation >= 11 { ",+real-true16" } else { "" };
        let features = format!("+wavefrontsize{wave_size}{halves}");
        let features = CString::new(features).map_err(|_| unknown())?;
        let name = CString::new(arch.name()).map_err(|_| unknown())?;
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
        Ok(Self { api, context, generation, text: [0; 512] })
    }

    /// The text and byte length of the instruction that `code` starts with, if it is one.
    ///
    /// Branch targets are printed as the encoded offset in dwords. LLVM crashes on some malformed
    /// instructions, so use [`Self::list`] for code that a compiler has not just written.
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

    /// Clears each modifier bit in turn, to see whether the text changes.
    fn unshown(&mut self, instruction: &[u8], text: &str) -> u64 {
        let Some(&first) = instruction.first_chunk() else { return 0 };
        let bits = u64::from_le_bytes(first);
        let mut left = bits & modifier_bits(self.generation, bits as u32);
        let mut unshown = 0;
        while left != 0 {
            let (bit, mut other) = (left & left.wrapping_neg(), instruction.to_vec());
            other[..8].copy_from_slice(&(bits ^ bit).to_le_bytes());
            unshown |= if self.decode(&other).is_some_and(|it| it.0 == text) { bit } else { 0 };
            left ^= bit;
        }
        unshown
    }

    /// Decodes any bytes from start to end. If LLVM crashes on an instruction, the last entry has
    /// no text and covers all that is left.
    pub fn list(mut self, code: &[u8]) -> Vec<Listed> {
        let mut listing = Vec::new();
        let end = |listing: &[Listed]| listing.last().map_or(0, |last| last.offset + last.len);
        let mut work = || {
            while let Some(offset) = Some(end(&listing)).filter(|&offset| offset < code.len()) {
                let decoded =
                    self.decode(&code[offset..]).map(|(text, len)| (text.to_owned(), len));
                let len = decoded.as_ref().map_or(4, |decoded| decoded.1).min(code.len() - offset);
                let text = decoded.map(|decoded| decoded.0);
                let unshown =
                    text.as_ref().map_or(0, |it| self.unshown(&code[offset..][..len], it));
                listing.push(Listed { offset, len, text, unshown });
                // The entry must be in memory before LLVM runs again.
                std::hint::black_box(&mut listing);
            }
        };
        // SAFETY: LLVM crashes in its operand decoders and printers, which take no lock. The
        // listing is whole between instructions, and a context that crashed is never used again.
        if !unsafe { crate::isolate::run(&mut work) } {
            let offset = end(&listing);
            listing.push(Listed { offset, len: code.len() - offset, text: None, unshown: 0 });
            std::mem::forget(self);
        }
        listing
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: the context is ours and is not used again.
        unsafe { (self.api.LLVMDisasmDispose)(self.context) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_crash_llvm_end_the_listing() {
        const NOP: u32 = 0xbf80_0000;
        // An MFMA with a scalar source, an SDWA selector out of range, and a stray literal marker.
        for malformed in [[0xd3c0_0000, 0], [0x53ab_d0f9, 0x0dc1_3845], [0xe278_b040, 0xff91_44f9]]
        {
            let code = [NOP, malformed[0], malformed[1], NOP].map(u32::to_le_bytes).concat();
            let disassembler = Disassembler::new(Toolchain::find().unwrap(), "gfx90a", 64).unwrap();
            let listing: Vec<_> =
                disassembler.list(&code).into_iter().map(|l| (l.len, l.text)).collect();
            assert_eq!(listing, [(4, Some("s_nop 0".into())), (12, None)]);
        }
    }
}
