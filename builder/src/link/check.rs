//! Refusing optimised kernels that still need something that a GPU cannot give them.

use super::entry::Entry;
use super::{demangled, faults, ptx};
use crate::codegen::lacking;
use crate::error::{Error, Result};
use crate::verify::DYNAMIC_STACK;
use std::collections::{HashMap, HashSet};
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Value};

/// The string attribute of a function that stays a real call.
const CALL_ATTRIBUTE: &str = "wavesmith-call";

pub(super) fn calls(module: &Module, entries: &[Entry], arch: Arch) -> Result<()> {
    let missing = module.globals().into_iter().filter(|global| global.is_declaration());
    let missing = missing.map(|global| global.value()).filter(|it| it.name() != ptx::DYNAMIC_LDS);
    let missing: HashMap<_, _> = missing
        .flat_map(|global| functions_using(global).into_iter().map(move |user| (user, global)))
        .collect();
    for entry in entries {
        for function in module.function(&entry.name).into_iter().flat_map(with_callees) {
            let problem = function.instructions().find_map(|call| call_problem(call, entry, arch));
            if let Some(problem) =
                problem.or(missing.get(&function).map(|it| undefined(&it.name())))
            {
                return Err(Error::kernel(&entry.name, arch, problem));
            }
        }
    }
    Ok(())
}

/// A kernel, and the functions that it reaches by real calls.
fn with_callees(kernel: Function<'_>) -> Vec<Function<'_>> {
    let (mut found, mut seen, mut done) = (vec![kernel], HashSet::from([kernel]), 0);
    while let Some(&function) = found.get(done) {
        let callees = function.instructions().filter_map(Instruction::called_function);
        found.extend(callees.filter(|&callee| is_real_call(callee) && seen.insert(callee)));
        done += 1;
    }
    found
}

fn is_real_call(callee: Function<'_>) -> bool {
    !callee.is_declaration() && callee.has_option(CALL_ATTRIBUTE)
}

fn functions_using(value: Value<'_>) -> Vec<Function<'_>> {
    let functions = value.users().into_iter().flat_map(|user| match user.as_instruction() {
        Some(instruction) => vec![instruction.block().function()],
        None if user.as_global().is_some() => Vec::new(),
        None => functions_using(user),
    });
    functions.collect()
}

fn call_problem(call: Instruction<'_>, entry: &Entry, arch: Arch) -> Option<String> {
    let callee = call.callee().filter(|callee| !callee.is_assembly())?;
    if callee.as_function().is_some_and(is_real_call) {
        return None;
    }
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
