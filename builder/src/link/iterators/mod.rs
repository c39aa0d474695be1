//! Making a loop over an iterator into the counted loop that it stands for.
//!
//! `next` gives an `Option`, and steps only if that is `Some`. On a CPU, jump threading untangles
//! this. On a GPU LLVM threads no jumps, so it cannot count the loop's trips, and neither unrolls it
//! nor drops its checks.

mod facts;
mod steps;
mod tags;

use crate::error::Result;
use wavesmith_toolchain::llvm::flow::{Loop, Predecessors, loops};
use wavesmith_toolchain::llvm::{Dominators, Function, Module};

const TIDY: &str = "function(instcombine<no-verify-fixpoint>,correlated-propagation,simplifycfg)";

pub(super) fn simplify(module: &mut Module) -> Result<()> {
    with_loops(module).for_each(|flow| tags::test_at_their_sources(&flow));
    module.run_passes(TIDY)?;
    with_loops(module).for_each(|flow| steps::make_unconditional(module, &flow));
    Ok(())
}

/// A function's control flow, which the passes here leave as it is.
struct Flow<'m> {
    function: Function<'m>,
    loops: Vec<Loop<'m>>,
    predecessors: Predecessors<'m>,
    dominators: Dominators<'m>,
}

fn with_loops(module: &Module) -> impl Iterator<Item = Flow<'_>> {
    module.functions().into_iter().filter(|it| !it.is_declaration()).filter_map(|function| {
        let loops = Some(loops(function)).filter(|loops| !loops.is_empty())?;
        let predecessors = Predecessors::new(function);
        let dominators = Dominators::new(function, &predecessors);
        Some(Flow { function, loops, predecessors, dominators })
    })
}
