//! Refusing optimised kernels that still need something that a GPU cannot give them.

use super::entry::Entry;
use super::{demangled, faults, ptx};
use crate::codegen::lacking;
use crate::error::{Error, Result};
use crate::verify::DYNAMIC_STACK;
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::{Instruction, Module, Value};

pub(super) fn calls(module: &Module, entries: &[Entry], arch: Arch) -> Result<()> {
    for entry in entries {
        let mut instructions =
            module.function(&entry.name).into_iter().flat_map(|kernel| kernel.instructions());
        if let Some(problem) =
            instructions.find_map(|instruction| call_problem(instruction, entry, arch))
        {
            return Err(Error::kernel(&entry.name, arch, problem));
        }
    }
    for global in module.globals().into_iter().filter(|global| global.is_declaration()) {
        let is_missing = global.value().name() != ptx::DYNAMIC_LDS;
        if let Some(kernel) = kernel_using(global.value()).filter(|_| is_missing) {
            return Err(Error::kernel(&kernel, arch, undefined(&global.value().name())));
        }
    }
    Ok(())
}

fn kernel_using(value: Value<'_>) -> Option<String> {
    value.users().into_iter().find_map(|user| match user.as_instruction() {
        Some(instruction) => Some(instruction.block().function().name()),
        None if user.as_global().is_some() => None,
        None => kernel_using(user),
    })
}

fn call_problem(call: Instruction<'_>, entry: &Entry, arch: Arch) -> Option<String> {
    let callee = call.callee().filter(|callee| !callee.is_assembly())?;
    if !callee.as_function().is_some_and(|function| function.is_declaration()) {
        return Some(match demangled(&callee.name()) {
            name if callee.as_function().is_some() => format!("{DYNAMIC_STACK} (see `{name}`)"),
            _ => DYNAMIC_STACK.to_owned(),
        });
    }
    match callee.name().as_str() {
        name if name.starts_with("llvm.amdgcn.") && arch.is_nvidia() => {
            Some(lacking(&format!("`{name}`"), arch))
        }
        name if name.starts_with("llvm.") => None,
        faults::FAULT if entry.signature.is_some() => None,
        faults::FAULT | "wavesmith.context" => Some(
            "it can panic or print through `wavesmith-device`, which needs the launch context; \
             declare it with `#[kernel]`, or turn off that crate's `panic-handler` feature"
                .into(),
        ),
        "wavesmith.unsupported" => {
            let message = call.operands()[0].base().as_global().and_then(|text| text.bytes());
            Some(
                String::from_utf8_lossy(
                    &message.unwrap_or_else(|| b"it needs another architecture".into()),
                )
                .into(),
            )
        }
        name => Some(undefined(name)),
    }
}

fn undefined(symbol: &str) -> String {
    match demangled(symbol) {
        name if name.ends_with("rust_begin_unwind") => {
            "it can panic and there is no panic handler; use `wavesmith_device` in the crate, \
             or write a `#[panic_handler]` that calls `endpgm()`"
                .into()
        }
        name => format!(
            "it uses the undefined symbol `{name}`; a GPU has no C library and no allocator, \
             so define it in Rust or remove the use"
        ),
    }
}
