//! Replacing the device crate's placeholders, once they have been inlined into kernels.

use super::entry::Entry;
use super::inline::STAYS_A_CALL;
use super::{atomics, calls_to, faults};
use crate::error::Result;
use crate::report::warning::Lint;
use std::collections::{BTreeSet, HashMap};
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::{Builder, Function, Instruction, Module, Value};

const CONSTANT_ADDRESS_SPACE: u32 = 4;

pub(super) fn resolve(module: &Module, entries: &[Entry], arch: Arch) -> Result<()> {
    let entries: HashMap<_, _> = entries.iter().map(|entry| (entry.name.as_str(), entry)).collect();
    let in_kernels = |name| {
        let entry_of =
            |call: Instruction<'_>| entries.get(call.block().function().name().as_str()).copied();
        calls_to(module, name).into_iter().filter_map(move |call| Some((call, entry_of(call)?)))
    };

    for (call, _) in in_kernels("wavesmith.context").filter(|(_, entry)| entry.signature.is_some())
    {
        let context = call.block().function().parameters()[0];
        call.replace_with(Builder::before(call).generic_pointer(context));
    }
    for (call, entry) in in_kernels("wavesmith.fixed_workgroup_size") {
        let axis = call.operands()[0].as_int();
        let size = entry
            .bounds
            .workgroup
            .zip(axis)
            .and_then(|(size, axis)| size.get(axis as usize).copied());
        call.replace_with(module.int(32, size.unwrap_or(0)));
    }
    for (call, entry) in in_kernels("wavesmith.max_workgroup_size") {
        call.replace_with(module.int(32, entry.bounds.max_workgroup));
    }
    for (call, entry) in in_kernels("wavesmith.grid_dimensions") {
        call.replace_with(module.int(32, entry.bounds.grid_dimensions));
    }
    for (call, _) in in_kernels("wavesmith.literal") {
        call.block().function().set_option(wavesmith_codegen::LITERAL_ATTRIBUTE, Some(""));
        call.discard();
    }
    for (call, _) in in_kernels("llvm.trap").filter(|(_, entry)| entry.signature.is_some()) {
        faults::replace_trap(module, call);
    }
    resolve_in_real_calls(module);
    atomics::lower(module, arch)
}

/// The warnings that each kernel has silenced.
pub(super) fn take_allowances(module: &Module) -> BTreeSet<(String, Lint)> {
    let allowance = |call: Instruction<'_>| {
        call.discard();
        let lint = Lint::ALL.get(call.operands()[0].as_int()? as usize)?;
        Some((call.block().function().name(), *lint))
    };
    calls_to(module, "wavesmith.allow").into_iter().filter_map(allowance).collect()
}

/// A function that stays a call may serve any kernel, so it knows no launch bounds.
fn resolve_in_real_calls(module: &Module) {
    let in_calls = |name| {
        let calls = calls_to(module, name).into_iter();
        calls.filter(|call| call.block().function().has_option(STAYS_A_CALL))
    };
    for call in in_calls("wavesmith.context") {
        call.replace_with(call.block().function().parameters()[0]);
    }
    // `wavesmith.pin` wants the context in scalar registers, and here it is an ordinary argument.
    let functions = module.functions().into_iter().filter(|it| it.has_option(STAYS_A_CALL));
    for pin in functions.flat_map(Function::instructions) {
        if pin.callee().is_some_and(Value::is_assembly)
            && pin.value().ty().address_space() == Some(CONSTANT_ADDRESS_SPACE)
        {
            pin.replace_with(pin.operands()[0]);
        }
    }
    for (name, anything) in [
        ("wavesmith.fixed_workgroup_size", 0),
        ("wavesmith.max_workgroup_size", 1024),
        ("wavesmith.grid_dimensions", 3),
    ] {
        in_calls(name).for_each(|call| call.replace_with(module.int(32, anything)));
    }
    if module.function(faults::RECORD).is_some() {
        in_calls("llvm.trap").for_each(|call| faults::replace_trap(module, call));
    }
}
