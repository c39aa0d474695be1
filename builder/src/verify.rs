//! Refusing a code object that would not load, or would take the host process down with it.

use crate::codegen::lacking;
use crate::error::{Error, Result};
use wavesmith_object::{Arch, CodeObject, Kernel};
use wavesmith_toolchain::{Disassembler, Toolchain};

/// The most scratch per work-item. HIP 5.7 to 6.3 cap a stack at this without a word.
const MAX_SCRATCH_BYTES: u32 = 16 << 10;

pub(crate) const DYNAMIC_STACK: &str = "its stack would have no known size, as it recurses or \
    calls through a function pointer or `dyn Trait`; use a loop, generics or an enum";

pub(crate) fn too_much_scratch(bytes: impl std::fmt::Display) -> String {
    format!(
        "its local variables need {bytes} bytes of scratch per work-item, and the limit is \
         {MAX_SCRATCH_BYTES}; keep large arrays in LDS or in a buffer"
    )
}

pub(crate) fn too_much_lds(bytes: impl std::fmt::Display, arch: Arch) -> String {
    let most = arch.lds_bytes();
    format!("it needs {bytes} bytes of LDS and a workgroup can have {most}; use smaller tiles")
}

pub(crate) fn code_object(toolchain: &Toolchain, object: &CodeObject) -> Result<()> {
    let arch = object.arch();
    let disassembler = || Disassembler::new(toolchain, arch.name(), arch.wave_size());
    let mut disassembler = (!arch.is_nvidia()).then(disassembler).transpose()?;
    for kernel in object.kernels() {
        let in_code = || code(object, kernel, disassembler.as_mut()?);
        if let Some(problem) = resources(kernel, arch).or_else(in_code) {
            return Err(Error::kernel(&kernel.name, arch, problem));
        }
    }
    Ok(())
}

fn resources(kernel: &Kernel, arch: Arch) -> Option<String> {
    let needs_runtime = ["hidden_hostcall_buffer", "hidden_heap_v1", "hidden_printf_buffer"];
    if kernel.uses_dynamic_stack {
        Some(DYNAMIC_STACK.to_owned())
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
fn code(object: &CodeObject, kernel: &Kernel, disassembler: &mut Disassembler) -> Option<String> {
    let symbol = object.image().symbol(&kernel.name)?;
    let mut code = object.read(symbol.address, symbol.size)?;
    while !code.is_empty() {
        let address = symbol.address + symbol.size - code.len() as u64;
        let place = || {
            object
                .lines()
                .user_frame(address)
                .map(|frame| format!(" at {frame}"))
                .unwrap_or_default()
        };
        match disassembler.decode(code) {
            Some((text, _)) if text.starts_with("s_trap") => {
                return Some(format!(
                    "it can trap{}, which kills the host process; panic instead of aborting, \
                     and end a panic handler of your own with `endpgm()`",
                    place()
                ));
            }
            Some((text, _)) if text.contains("/*") => {
                return Some(lacking(&format!("an operand (`{text}`{})", place()), object.arch()));
            }
            Some((_, len)) => code = &code[len..],
            None => return Some(lacking(&format!("an instruction{}", place()), object.arch())),
        }
    }
    None
}
