//! Inlining every function into its kernels. A real call costs scratch and registers, and only
//! inside a kernel are its launch bounds and context known.

use super::faults;
use crate::error::Result;
use std::collections::HashSet;
use wavesmith_toolchain::llvm::{Function, Module};

/// Callees are simplified before they are copied, which keeps the kernels small.
const PIPELINE: &str = "cgscc(inline<only-mandatory>,\
    function(lower-expect,dce,sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";

/// Iterator loops are only simple once the test of each `Option` is threaded into the branch that
/// made it. LLVM will not do that for a GPU, where it could change which lanes meet at a barrier
/// or a vote, so it is done here for the functions that have none.
const THREADING_PIPELINE: &str = "cgscc(inline<only-mandatory>,\
    function(lower-expect,sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading)),\
    globaldce";

/// The attribute of a function that stays a real call. What it calls is inlined into it.
pub(super) const STAYS_A_CALL: &str = "wavesmith-call";

/// The attribute of a function that is neither inlined nor changed for now.
pub(super) const SEALED: &str = "wavesmith-sealed";

/// How deeply calls through constant function pointers and vtables may nest.
const ROUNDS: usize = 8;

pub(super) fn everything(module: &mut Module) -> Result<()> {
    mark(module, &(&called(module) - &convergent(module)));
    module.run_generic_passes(THREADING_PIPELINE)?;
    without_threading(module)
}

/// Quicker, for code whose speed does not matter.
pub(super) fn without_threading(module: &mut Module) -> Result<()> {
    for _ in 0..ROUNDS {
        mark_called(module);
        module.run_passes(PIPELINE)?;
        // A round can turn an indirect call into a direct one.
        if called(module).iter().all(|&function| is_root(function)) {
            break;
        }
    }
    Ok(())
}

/// Lets the optimiser at all that is in use.
pub(super) fn mark_called(module: &Module) {
    mark(module, &called(module));
}

pub(super) fn is_root(function: Function<'_>) -> bool {
    function.is_kernel() || function.has_option(STAYS_A_CALL) || function.name() == faults::RECORD
}

/// The roots and all that they call directly.
fn called(module: &Module) -> HashSet<Function<'_>> {
    let mut pending: Vec<_> = module.functions().into_iter().filter(|&f| is_root(f)).collect();
    let mut found = HashSet::new();
    while let Some(function) = pending.pop() {
        if !function.is_declaration() && !function.has_option(SEALED) && found.insert(function) {
            pending.extend(function.instructions().filter_map(|call| call.called_function()));
        }
    }
    found
}

/// Whether it is an intrinsic at which lanes meet: a barrier or a cross-lane operation.
pub(super) fn is_meeting_point(function: Function<'_>) -> bool {
    let name = function.name();
    // `is.constant` has the attribute only so that it is not copied into branches.
    name.starts_with("llvm.")
        && !name.starts_with("llvm.is.constant")
        && function.has_attribute("convergent")
}

/// The functions that can reach a barrier or a cross-lane operation.
fn convergent(module: &Module) -> HashSet<Function<'_>> {
    let calls_unknown = |function: Function<'_>| {
        function
            .instructions()
            .any(|call| call.callee().is_some() && call.called_function().is_none())
    };
    let is_source =
        |&function: &Function<'_>| is_meeting_point(function) || calls_unknown(function);
    let (mut pending, mut found) =
        (Vec::from_iter(module.functions().into_iter().filter(is_source)), HashSet::new());
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(function.calls().into_iter().map(|call| call.block().function()));
        }
    }
    found
}

/// Lets the next pipeline inline and change only the `chosen` functions. Those that are never
/// chosen are mostly the formatting code of panic messages, which is about to become dead.
fn mark<'m>(module: &'m Module, chosen: &HashSet<Function<'m>>) {
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        for attribute in
            ["noinline", "alwaysinline", "inlinehint", "optnone", "optsize", "minsize", "cold"]
        {
            function.remove_attribute(attribute);
        }
        if !chosen.contains(&function) {
            function.add_attribute("noinline");
            function.add_attribute("optnone");
        } else if function.has_option(STAYS_A_CALL) {
            function.add_attribute("noinline");
        } else if !function.is_kernel() {
            function.add_attribute("alwaysinline");
            for call in function.calls() {
                call.remove_attribute("noinline");
            }
        }
    }
}
