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

pub(super) use fork::finish;

use super::{calls_to, faults};
use crate::error::Result;
use std::collections::HashSet;
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Opcode};

/// A larger kernel is not worth compiling twice.
const MOST_INSTRUCTIONS: usize = 3000;

/// With the checks gone, blocks merge and neighbouring operations can be paired.
const PIPELINE: &str = "simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    gvn<no-pre>,adce,slp-vectorizer,instcombine<no-verify-fixpoint>,simplifycfg,amdgpu-annotate-uniform";

/// Gives a fast path to each kernel that gains by it.
pub(super) fn add(module: &mut Module) -> Result<()> {
    let checks = calls_to(module, faults::FAULT);
    let checked: HashSet<_> = checks.iter().map(|fault| fault.block().function()).collect();
    let kernels =
        module.functions().into_iter().filter(|it| it.is_kernel() && checked.contains(it));
    let names = Vec::from_iter(kernels.filter_map(|kernel| add_to(module, kernel)));
    if !names.is_empty() {
        module.run_passes_on(&names, PIPELINE)?;
    }
    Ok(())
}

fn add_to<'m>(module: &'m Module, kernel: Function<'m>) -> Option<String> {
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
    Some(kernel.name())
}
