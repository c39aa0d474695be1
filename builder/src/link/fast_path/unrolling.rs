//! Unrolling the short loops that only their checks made too large for it.
//!
//! C++ would have them unrolled. Their counters become constants, so neighbouring loads merge.

use super::super::faults;
use crate::error::Result;
use wavesmith_toolchain::llvm::flow::loops;
use wavesmith_toolchain::llvm::{Function, Instruction, Module};

const THRESHOLD: &str = "amdgpu.loop.unroll.threshold";
/// LLVM's own is 300. A check and 64-bit arithmetic make an access look three times as costly.
const GREATEST_COST: u32 = 900;
const PIPELINE: &str = "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,\
    instcombine<no-verify-fixpoint>,simplifycfg";

pub(super) fn run(module: &mut Module, kernels: &[String]) -> Result<()> {
    let has_candidates = |name: &&String| module.function(name).is_some_and(raise_thresholds);
    let names = Vec::from_iter(kernels.iter().filter(has_candidates).cloned());
    Ok(module.run_passes_on(&names, PIPELINE)?)
}

/// Says whether there was a loop with a check, and no word from the author or the optimiser.
fn raise_thresholds(kernel: Function<'_>) -> bool {
    let (doomed, mut found) = (faults::doomed(kernel), false);
    for candidate in loops(kernel) {
        let mut ways_out = candidate.blocks.iter().flat_map(|block| block.successors());
        if ways_out.any(|it| doomed.contains(&it))
            && !candidate.latches.iter().any(|latch| latch.has_flag("llvm.loop"))
        {
            Instruction::set_loop_hint(&candidate.latches, THRESHOLD, &[GREATEST_COST]);
            found = true;
        }
    }
    found
}
