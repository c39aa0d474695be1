//! A second copy of a kernel, for launches of ordinary size.
//!
//! Safe Rust checks each index and computes it in 64 bits. Mostly one test of the arguments, such
//! as `rows * columns <= len < 2^30`, shows that no check can fail and that 32 bits are enough. So
//! a kernel becomes
//!
//! ```text
//! if the guard passes { the fast path } else { the kernel as it was }
//! ```
//!
//! All that the fast path leaves out is proved from the guard, so a launch that would panic there
//! takes the other path, and panics just as it did. A poor guess at a guard costs only time. The
//! guard is the same for a whole workgroup, whose barriers are thus all on one path.

mod copy;
mod counters;
mod fork;
mod guard;
mod guard_code;
mod halves;
mod narrow;
mod offsets;
mod one_round;
mod plan;
mod proof;
mod shape;
mod survey;
mod unrolling;

pub(super) use fork::finish;

use super::{calls_to, faults};
use crate::error::Result;
use std::collections::HashSet;
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Opcode};

/// A larger kernel is not worth compiling twice.
const MOST_INSTRUCTIONS: usize = 3000;

/// With the checks gone, blocks merge and neighbouring operations can be paired.
const PIPELINE: &str = "simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    gvn<no-pre>,adce,slp-vectorizer,instcombine<no-verify-fixpoint>,simplifycfg";

/// Gives a fast path to each kernel that gains by it.
pub(super) fn add(module: &mut Module) -> Result<()> {
    let checks = calls_to(module, faults::FAULT);
    let checked: HashSet<_> = checks.iter().map(|fault| fault.block().function()).collect();
    let kernels =
        module.functions().into_iter().filter(|it| it.is_kernel() && checked.contains(it));
    let modest = kernels.filter(|it| it.instructions().count() <= MOST_INSTRUCTIONS);
    let mut names = Vec::from_iter(modest.map(Function::name));
    unrolling::run(module, &names)?;
    names.retain(|name| module.function(name).and_then(|it| add_to(module, it)).is_some());
    module.run_passes_on(&names, PIPELINE)?;
    merge_accesses(module, &names)
}

/// Loads are about to be marked for the scalar cache, and merging them later would drop the mark.
/// Those of arguments need none, and merge better later.
fn merge_accesses(module: &mut Module, kernels: &[String]) -> Result<()> {
    let shield_arguments = |module: &Module, is_on| {
        let kernels = kernels.iter().filter_map(|name| module.function(name));
        let loads = kernels.flat_map(Function::instructions);
        loads
            .filter(|&it| proof::argument_read_by(it).is_some())
            .for_each(|it| it.set_volatile(is_on));
    };
    shield_arguments(module, true);
    module.run_passes_on(kernels, "load-store-vectorizer")?;
    shield_arguments(module, false);
    Ok(())
}

fn add_to<'m>(module: &'m Module, kernel: Function<'m>) -> Option<()> {
    let rest = kernel.blocks()[0].instructions().into_iter().find(|&it| !fork::can_share(it))?;
    let is_shared =
        |it: Instruction<'m>| it.block() == rest.block() && it.operands()[0].is_constant();
    let instructions = Vec::from_iter(kernel.instructions());
    let mut variables = instructions.iter().copied().filter(|it| it.opcode() == Opcode::Alloca);
    if instructions.len() > MOST_INSTRUCTIONS || !variables.all(is_shared) {
        return None;
    }
    let plan = plan::Plan::of(module, &shape::Shape::of(kernel)?)?;
    let fast = copy::Copy::of(&plan.survey);
    halves::rewrite(module, &plan, &fast);
    fork::join(module, &plan, rest, fast.entry);
    Some(())
}
