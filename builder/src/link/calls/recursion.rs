//! Turning each cycle of functions into one function that loops over states.
//!
//! A state is the start of a function or the point after a recursive call. Calling and returning
//! only set the next state, so lanes at different depths run together, and every frame's size is
//! known here. With real calls it would be known only after code generation, too late for a check.

use super::frames::Frame;
use super::graph::{Graph, meeting_points};
use super::machine::{Machine, WORD};
use super::skeleton;
use super::stack::Needs;
use crate::error::{Error, Result};
use crate::link::demangled;
use crate::link::entry::Entry;
use crate::report::place_of;
use std::collections::BTreeMap;
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::Module;

pub(super) fn flatten(module: &mut Module, entries: &[Entry], arch: Arch) -> Result<Needs> {
    let mut needs = Needs::default();
    if Graph::of_calls(module).cycles().is_empty() {
        return Ok(needs);
    }
    module.run_passes("function(tailcallelim,infer-address-spaces,simplifycfg)")?;
    let (graph, mut made) = (Graph::of_calls(module), Vec::new());
    refuse_bare_kernels(module, &graph, entries, arch)?;
    let convergent = graph.leading_to(meeting_points(module));
    for cycle in graph.cycles() {
        let frames: Vec<_> = cycle.iter().map(|&it| Frame::lay_out(it, &cycle)).collect();
        let members = frames.iter().map(|frame| (frame.function, frame.room(&frames))).collect();
        let align = frames.iter().map(|frame| frame.align).fold(WORD, u64::max);
        let machine = Machine::new(module, members, align, convergent.contains(&cycle[0]), arch);
        for frame in &frames {
            needs.add(frame.rewrite(&machine), align);
        }
        made.push(skeleton::build(&machine));
    }
    module.run_passes("always-inline")?;
    made.into_iter().for_each(|open| open.close(module));
    module.run_passes("function(sroa<modify-cfg>),globaldce")?;
    Ok(needs)
}

fn refuse_bare_kernels<'m>(
    module: &'m Module,
    graph: &Graph<'m>,
    entries: &[Entry],
    arch: Arch,
) -> Result<()> {
    let mut refusals = BTreeMap::new();
    for cycle in graph.cycles() {
        let callers = graph.leading_to([cycle[0]]);
        let recurses =
            |it: &&Entry| module.function(&it.name).is_some_and(|it| callers.contains(&it));
        let mut calls = cycle[0].calls().into_iter();
        let place = calls.find(|it| cycle.contains(&it.block().function())).and_then(place_of);
        for entry in entries.iter().filter(|it| it.signature.is_none()).filter(recurses) {
            let problem = format!(
                "it recurses (see `{}`), and has no way to report a full stack; declare it with \
                 `#[kernel]`, or use a loop",
                demangled(&cycle[0].name())
            );
            refusals
                .insert(&entry.name, Error::kernel(&entry.name, arch, problem).at(place.clone()));
        }
    }
    Error::of_all(refusals.into_values().collect())
}
