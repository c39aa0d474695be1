//! Refusing a code object that would not load, or would take the host process down with it.

use super::warning::Warning;
use super::{lacking, our_fault, scratch};
use crate::error::{Error, Result};
use wavesmith_codegen::{Listings, Routine};
use wavesmith_object::{Arch, CodeObject, Kernel};

/// The most scratch per work-item. HIP 5.7 to 6.3 cap a stack at this without a word.
const MAX_SCRATCH_BYTES: u32 = 16 << 10;

pub(super) fn too_much_scratch(bytes: impl std::fmt::Display) -> String {
    format!(
        "its local variables and its stack need {bytes} bytes of scratch per work-item, and the \
         limit is {MAX_SCRATCH_BYTES}; keep large arrays in LDS or in a buffer"
    )
}

pub(super) fn too_much_lds(bytes: impl std::fmt::Display, arch: Arch) -> String {
    let most = arch.lds_bytes();
    format!("it needs {bytes} bytes of LDS and a workgroup can have {most}; use smaller tiles")
}

/// Gives the warnings about an object that passes.
pub(crate) fn code_object(object: &CodeObject) -> Result<Vec<Warning>> {
    let (arch, mut listings) = (object.arch(), Listings::new(object));
    let (mut refusals, mut warnings) = (Vec::new(), Vec::new());
    for kernel in object.kernels() {
        let routines = if arch.is_nvidia() { Vec::new() } else { listings.of(kernel)? };
        let in_code = || routines.iter().find_map(|routine| code(object, routine));
        match resources(kernel, arch).map(|problem| (None, problem)).or_else(in_code) {
            Some((place, problem)) => {
                refusals.push(Error::kernel(&kernel.name, arch, problem).at(place));
            }
            None => warnings.extend(scratch::in_a_loop(object, kernel, &routines)),
        }
    }
    Error::of_all(refusals).map(|()| warnings)
}

fn resources(kernel: &Kernel, arch: Arch) -> Option<String> {
    let needs_runtime = ["hidden_hostcall_buffer", "hidden_heap_v1", "hidden_printf_buffer"];
    if kernel.uses_dynamic_stack {
        Some(our_fault("its stack would have no known size"))
    } else if kernel.scratch_bytes > MAX_SCRATCH_BYTES {
        Some(too_much_scratch(kernel.scratch_bytes))
    } else if kernel.lds_bytes > arch.lds_bytes() {
        Some(too_much_lds(kernel.lds_bytes, arch))
    } else {
        let argument =
            kernel.arguments.iter().find(|a| needs_runtime.contains(&a.kind.as_str()))?;
        Some(format!(
            "it needs the argument `{}`, and such a launch fails without PCIe atomics; \
             read only the hidden arguments for sizes, at constant offsets",
            argument.kind
        ))
    }
}

/// LLVM encodes some operands, such as DPP controls, without asking whether the processor has
/// them. Its disassembler does ask.
fn code(object: &CodeObject, routine: &Routine<'_>) -> Option<(Option<String>, String)> {
    routine.instructions.iter().find_map(|instruction| {
        let problem = match instruction.text.as_deref() {
            Some(text) if text.starts_with("s_trap") => {
                "it can trap, which kills the host process; \
                panic instead of aborting, and end a panic handler of your own with `endpgm()`"
                    .to_owned()
            }
            Some(text) if !text.contains("/*") => return None,
            Some(text) if text.contains("_dpp") => {
                lacking(&format!("the DPP control of `{text}`"), object.arch())
            }
            Some(text) => our_fault(&format!("LLVM made the invalid instruction `{text}`")),
            None => our_fault("LLVM made bytes that are no instruction"),
        };
        let frame = object.lines().user_frame(routine.address(instruction));
        Some((frame.filter(|it| it.is_own()).map(|it| it.to_string()), problem))
    })
}
