//! Inlining every function into its kernels. A real call costs scratch and registers, and only
//! inside a kernel are its launch bounds and context known.

use super::faults;
use crate::error::Result;
use std::collections::HashSet;
use wavesmith_toolchain::llvm::{Function, Module};

/// Callees are simplified before they are copied, which keeps the kernels small.
const PIPELINE: &str = "cgscc(inline<only-mandatory>,\
    function(sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";

/// How deeply calls through constant function pointers and vtables may nest.
const ROUNDS: usize = 8;

pub(super) fn everything(module: &mut Module) -> Result<()> {
    for _ in 0..ROUNDS {
        mark(module);
        module.run_passes(PIPELINE)?;
        // A round can turn an indirect call into a direct one.
        if called(module).iter().all(|&function| is_root(function)) {
            break;
        }
    }
    Ok(())
}

fn is_root(function: Function<'_>) -> bool {
    function.is_kernel() || function.name() == faults::RECORD
}

/// The kernels and all that they call directly.
fn called(module: &Module) -> HashSet<Function<'_>> {
    let mut pending: Vec<_> = module.functions().into_iter().filter(|&f| is_root(f)).collect();
    let mut found = HashSet::new();
    while let Some(function) = pending.pop() {
        if !function.is_declaration() && found.insert(function) {
            pending.extend(function.instructions().filter_map(|call| call.called_function()));
        }
    }
    found
}

/// Functions that only have their address taken are mostly the formatting code of panic
/// messages, which is about to become dead. No time is spent on them.
fn mark(module: &Module) {
    let called = called(module);
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        for attribute in
            ["noinline", "alwaysinline", "inlinehint", "optnone", "optsize", "minsize", "cold"]
        {
            function.remove_attribute(attribute);
        }
        if !called.contains(&function) {
            function.add_attribute("noinline");
            function.add_attribute("optnone");
        } else if !function.is_kernel() {
            function.add_attribute("alwaysinline");
            for call in function.calls() {
                call.remove_attribute("noinline");
            }
        }
    }
}
