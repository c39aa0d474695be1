//! Choosing the functions that the next round of inlining leaves as calls.

use super::graph::{Graph, meeting_points, mentions};
use super::{pointers, stack};
use crate::link::inline::STAYS_A_CALL;
use crate::link::prepare::LDS_ADDRESS_SPACE;
use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::{Function, Module};

/// The instructions that a kernel's further copies of one function may add up to.
const COPIES_BUDGET: u64 = 20_000;
/// The calls that further copies of one dispatcher may add to a cycle.
const DISPATCHES_BUDGET: usize = 32;
/// Below this many instructions a call would cost a noticeable share of a function's time.
const LARGE: u64 = 500;
/// The same for formatting, whose speed does not matter, and which calls itself from everywhere.
const LARGE_IF_COLD: u64 = 40;
/// How symbols spell `core::fmt` and its float printing, also as the trait of an `impl`.
const COLD_PATHS: [&str; 3] = ["4core3fmt", "7flt2dec", "6bignum"];
/// What only a kernel's own code can ask for.
const FOR_KERNELS: [&str; 5] = [
    "wavesmith.literal",
    "wavesmith.allow",
    stack::DECLARATION,
    "llvm.amdgcn.groupstaticsize",
    "llvm.amdgcn.kernarg.segment.ptr",
];

/// Inlining can make a direct call of any pointer, so it only ends if cycles of those are cut too.
pub(super) fn before_pointers(module: &Module, keeps_targets: bool) {
    let mut kept = Graph::of_mentions(module).cycle_heads();
    if keeps_targets {
        kept.extend(pointers::targets(module));
    }
    let graph = Graph::of_calls(module);
    // Inlined, most of those calls turn out to be direct, and some to be wave operations.
    let hopeful = graph.leading_to(pointers::callers(module).filter(|_| !keeps_targets));
    keep(module, &graph, kept, &hopeful);
}

/// Keeps every function of a cycle, for each to have a frame of its own. A dispatcher's copies would
/// each call every target, so a cycle of N functions could have N² calls.
pub(super) fn after_pointers(module: &Module) {
    let graph = Graph::of_calls(module);
    let is_copied = |function: Function<'_>| {
        pointers::is_dispatcher(function)
            && (function.calls().len() - 1) * graph.callees(function).count() <= DISPATCHES_BUDGET
    };
    let recursive = graph.cycles().into_iter().flatten().filter(|&it| !is_copied(it));
    keep(module, &graph, recursive.collect(), &HashSet::new());
}

/// Keeps these, and those whose copies would be too many. A `hopeful` one may be much larger.
fn keep<'m>(
    module: &'m Module,
    graph: &Graph<'m>,
    kept: Vec<Function<'m>>,
    hopeful: &HashSet<Function<'m>>,
) {
    let mut kept = HashSet::from_iter(kept);
    let (copies, bound) = (copies(module, graph, &kept), bound_to_kernels(module));
    let mut sizes = HashMap::<_, u64>::new();
    for function in graph.callees_first().into_iter().filter(|it| !it.is_declaration()) {
        let inlined = graph.callees(function).filter(|callee| !kept.contains(callee));
        let own = function.instructions().count() as u64;
        let size = inlined.filter_map(|it| sizes.get(&it)).fold(own, |a, &b| a.saturating_add(b));
        sizes.insert(function, size);

        let further = copies.get(&function).map_or(0, |copies| copies - 1);
        let large = if hopeful.contains(&function) { 10 * LARGE } else { LARGE };
        let is_too_large = size >= large && size.saturating_mul(further) > COPIES_BUDGET;
        let is_cold = || {
            let name = function.name();
            // A panic's message can be followed only where it is inlined.
            !function.has_attribute("noreturn")
                && (function.has_option(COLD) || COLD_PATHS.iter().any(|it| name.contains(it)))
        };
        if !bound.contains(&function)
            && (is_too_large || size >= LARGE_IF_COLD && is_cold() && function.calls().len() > 1)
        {
            kept.insert(function);
        }
        function.set_option(STAYS_A_CALL, kept.contains(&function).then_some(""));
    }
}

const COLD: &str = "wavesmith-cold";

/// Makes a generated function as cold as the one that it stands for.
pub(super) fn inherit_coldness(function: Function<'_>, from: Function<'_>) {
    let name = from.name();
    if COLD_PATHS.iter().any(|path| name.contains(path)) {
        function.set_option(COLD, Some(""));
    }
}

/// The most copies of each function that inlining would put into one kernel or one kept function.
fn copies<'m>(
    module: &'m Module,
    graph: &Graph<'m>,
    kept: &HashSet<Function<'m>>,
) -> HashMap<Function<'m>, u64> {
    let mut most = HashMap::<_, u64>::new();
    for root in module.functions().into_iter().filter(|it| it.is_kernel() || kept.contains(it)) {
        let mut counts = HashMap::from([(root, 1_u64)]);
        for caller in graph.reached_from(root).into_iter().rev() {
            let Some(&count) = counts.get(&caller) else { continue };
            most.entry(caller).and_modify(|most| *most = count.max(*most)).or_insert(count);
            for callee in graph.callees(caller).filter(|callee| !kept.contains(callee)) {
                let sum = counts.entry(callee).or_default();
                *sum = sum.saturating_add(count);
            }
        }
    }
    most
}

/// The functions that need a kernel around them, for its LDS, its options or its whole wave.
fn bound_to_kernels(module: &Module) -> HashSet<Function<'_>> {
    let globals = module.globals().into_iter().map(|global| global.value());
    let lds = globals.filter(|it| it.ty().address_space() == Some(LDS_ADDRESS_SPACE));
    let users = lds.flat_map(mentions).map(|user| user.block().function());
    let placeholders = FOR_KERNELS.iter().filter_map(|name| module.function(name));
    Graph::of_mentions(module).leading_to(users.chain(placeholders).chain(meeting_points(module)))
}
