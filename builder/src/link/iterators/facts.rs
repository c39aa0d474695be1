//! What a branch tells of the conditions that it is made from.

use super::Flow;
use std::collections::HashMap;
use wavesmith_toolchain::llvm::{Block, Opcode, Value};

/// A condition and its value.
pub(super) type Fact<'m> = (Value<'m>, bool);
/// A block, and one that it branches to.
type Edge<'m> = (Block<'m>, Block<'m>);

/// How deeply conditions are taken apart.
const DEPTH: u32 = 4;

/// A fact, and those that follow from it.
pub(super) fn consequences(fact: Fact<'_>) -> Vec<Fact<'_>> {
    let (mut all, mut done) = (vec![fact], 0);
    for _ in 0..DEPTH {
        let found = Vec::from_iter(all[done..].iter().copied().flat_map(parts));
        done = all.len();
        all.extend(found);
    }
    all
}

fn parts((condition, holds): Fact<'_>) -> Vec<Fact<'_>> {
    let Some(instruction) = condition.as_instruction() else { return vec![] };
    let is = |value: Value<'_>, truth: bool| value.as_int() == Some(truth.into());
    match (instruction.opcode(), holds, &instruction.operands()[..]) {
        (Opcode::And, true, &[a, b]) | (Opcode::Or, false, &[a, b]) => vec![(a, holds), (b, holds)],
        (Opcode::Xor, _, &[a, b]) if is(b, true) => vec![(a, !holds)],
        (Opcode::Select, _, &[a, yes, no]) if is(no, !holds) => vec![(a, true), (yes, holds)],
        (Opcode::Select, _, &[a, yes, no]) if is(yes, !holds) => vec![(a, false), (no, holds)],
        _ => vec![],
    }
}

/// The edges on which each fact is known.
pub(super) struct Branches<'f, 'm> {
    flow: &'f Flow<'m>,
    edges: HashMap<Fact<'m>, Vec<Edge<'m>>>,
}

impl<'f, 'm> Branches<'f, 'm> {
    pub(super) fn new(flow: &'f Flow<'m>) -> Self {
        let mut edges = HashMap::<_, Vec<_>>::new();
        for block in flow.function.blocks() {
            let branch = block.terminator();
            if let (Opcode::Branch, &[yes, no]) = (branch.opcode(), &block.successors()[..])
                && yes != no
            {
                for (target, holds) in [(yes, true), (no, false)] {
                    for fact in consequences((branch.operands()[0], holds)) {
                        edges.entry(fact).or_default().push((block, target));
                    }
                }
            }
        }
        Self { flow, edges }
    }

    /// Whether the fact holds whenever the block runs.
    pub(super) fn hold_in(&self, fact: Fact<'m>, block: Block<'m>) -> bool {
        let Flow { dominators, predecessors, .. } = self.flow;
        self.edges.get(&fact).into_iter().flatten().any(|&(from, to)| {
            let is_only_way_in = |other| other == from || dominators.dominates(to, other);
            dominators.dominates(to, block)
                && !dominators.dominates(to, from)
                && predecessors.of(to).into_iter().all(is_only_way_in)
        })
    }

    /// Whether the fact holds whenever the edge is taken.
    pub(super) fn hold_on(&self, fact: Fact<'m>, edge: Edge<'m>) -> bool {
        self.edges.get(&fact).is_some_and(|edges| edges.contains(&edge))
            || self.hold_in(fact, edge.0)
    }
}
