//! Finding the scratch accesses in loops. Only machine code shows them: LLVM moves arrays into
//! registers, and spills registers, as it generates it.

use super::warning::{Lint, Warning};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::BTreeMap;
use std::rc::Rc;
use wavesmith_codegen::Routine;
use wavesmith_object::{CodeObject, Frame, Kernel};

const SPILLS: &str = "spills registers to scratch in this loop, which is slow; keep fewer values \
    alive, or allow it more registers with a smaller workgroup or a lower `waves_per_eu`";
const VARIABLES: &str = "uses scratch in this loop, which is slow. An array stays in registers only \
    if each index is a constant, so unroll with `tuning::unroll()`, or use LDS";

pub(super) fn in_a_loop(
    object: &CodeObject,
    kernel: &Kernel,
    routines: &[Rc<Routine<'_>>],
) -> Option<Warning> {
    let lines = (kernel.scratch_bytes > 0).then(|| object.lines())?;
    let own_line = |&(_, address): &(&str, u64)| {
        lines.user_frame(address).filter(Frame::is_own).map(|frame| frame.to_string())
    };
    let is_scratch = |&&(text, address): &&(&str, u64)| {
        // Older GPUs reach scratch through a buffer, as the device crate's `buffer.rs` does memory.
        let is_ours = || lines.frames(address).iter().any(|it| it.file.ends_with("/buffer.rs"));
        let is_buffer = text.starts_with("buffer_load") || text.starts_with("buffer_store");
        text.starts_with("scratch_") || is_buffer && !is_ours()
    };
    routines.iter().flat_map(|routine| loops(routine)).find_map(|code| {
        let accesses = Vec::from_iter(code.iter().filter(is_scratch));
        accesses.first()?;
        let (place, text) = if kernel.spilled_vgprs > 0 {
            // A spill has no line of its own.
            (commonest(code.iter().filter_map(own_line))?, SPILLS)
        } else {
            // A load is where the time goes. The first store may only be an array's zeros.
            let loads = accesses.iter().filter(|(text, _)| text.contains("_load"));
            (loads.chain(&accesses).copied().find_map(own_line)?, VARIABLES)
        };
        Some(Warning::new(Lint::ScratchInLoop, &kernel.name, place, text))
    })
}

fn commonest(places: impl Iterator<Item = String>) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    places.for_each(|place| *counts.entry(place).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(place, _)| place)
}

/// The text and address of each instruction of each outermost loop, in order.
fn loops<'a>(routine: &'a Routine<'_>) -> Vec<Vec<(&'a str, u64)>> {
    let instructions = &routine.instructions;
    let mut edges = Vec::new();
    for (at, instruction) in (0_u32..).zip(instructions) {
        let name = instruction.text.as_deref().and_then(|it| it.split(' ').next()).unwrap_or("");
        if !["s_branch", "s_endpgm", "s_setpc_b64"].contains(&name) {
            edges.push((at, at + 1));
        }
        if (name == "s_branch" || name.starts_with("s_cbranch"))
            && let Some(&words) = routine.code[instruction.offset..].first_chunk()
        {
            let jump = 4 * isize::from(i16::from_le_bytes(words));
            let target = (instruction.offset + instruction.len).wrapping_add_signed(jump);
            let found = instructions.binary_search_by_key(&target, |it| it.offset);
            edges.extend(found.map(|target| (at, target as u32)));
        }
    }
    let mut cycles = kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
    cycles.retain(|cycle| cycle.len() > 1);
    cycles.iter_mut().for_each(|cycle| cycle.sort_unstable());
    cycles.sort_unstable();
    let listed = |node: NodeIndex| {
        let instruction = &instructions[node.index()];
        (instruction.text.as_deref().unwrap_or_default(), routine.address(instruction))
    };
    cycles.into_iter().map(|cycle| cycle.into_iter().map(listed).collect()).collect()
}
