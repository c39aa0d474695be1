//! Which function leads to which.

use crate::link::inline::is_meeting_point;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsEvent, Reversed, depth_first_search};
use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Value};

/// The module's functions, declared or defined, with an edge for each call.
pub(super) struct Graph<'m> {
    edges: DiGraph<Function<'m>, ()>,
    nodes: HashMap<Function<'m>, NodeIndex>,
}

impl<'m> Graph<'m> {
    pub(super) fn of_calls(module: &'m Module) -> Self {
        Self::new(module, Function::calls)
    }

    /// With an edge wherever a function's address is used, in a vtable too.
    pub(super) fn of_mentions(module: &'m Module) -> Self {
        Self::new(module, |function| mentions(function.value()))
    }

    fn new(module: &'m Module, uses: impl Fn(Function<'m>) -> Vec<Instruction<'m>>) -> Self {
        let (mut edges, functions) = (DiGraph::new(), module.functions());
        let nodes: HashMap<_, _> = functions.iter().map(|&it| (it, edges.add_node(it))).collect();
        for function in functions {
            for user in uses(function) {
                edges.add_edge(nodes[&user.block().function()], nodes[&function], ());
            }
        }
        Self { edges, nodes }
    }

    /// Each callee, once for each call.
    pub(super) fn callees(&self, caller: Function<'m>) -> impl Iterator<Item = Function<'m>> {
        self.edges.neighbors(self.nodes[&caller]).map(|node| self.edges[node])
    }

    /// Every function, after those that it leads to unless they lead back.
    pub(super) fn callees_first(&self) -> Vec<Function<'m>> {
        self.search(self.edges.node_indices(), |event| match event {
            DfsEvent::Finish(node, _) => Some(node),
            _ => None,
        })
    }

    /// A function and all that it leads to, each after its callees.
    pub(super) fn reached_from(&self, start: Function<'m>) -> Vec<Function<'m>> {
        self.search([self.nodes[&start]], |event| match event {
            DfsEvent::Finish(node, _) => Some(node),
            _ => None,
        })
    }

    /// Functions without which there would be no cycle: those where the kernels enter one.
    pub(super) fn cycle_heads(&self) -> Vec<Function<'m>> {
        let kernels = self.edges.node_indices().filter(|&node| self.edges[node].is_kernel());
        self.search(kernels.chain(self.edges.node_indices()), |event| match event {
            DfsEvent::BackEdge(_, head) => Some(head),
            _ => None,
        })
    }

    fn search(
        &self,
        starts: impl IntoIterator<Item = NodeIndex>,
        pick: impl Fn(DfsEvent<NodeIndex>) -> Option<NodeIndex>,
    ) -> Vec<Function<'m>> {
        let mut found = Vec::new();
        depth_first_search(&self.edges, starts, |event| {
            found.extend(pick(event).map(|node| self.edges[node]));
        });
        found
    }

    /// Each group of functions that all lead to each other, or one that leads to itself.
    pub(super) fn cycles(&self) -> Vec<Vec<Function<'m>>> {
        let groups = kosaraju_scc(&self.edges).into_iter();
        let cycles = groups.filter(|it| it.len() > 1 || self.edges.contains_edge(it[0], it[0]));
        cycles.map(|group| group.into_iter().map(|node| self.edges[node]).collect()).collect()
    }

    /// These functions and all that lead to one of them.
    pub(super) fn leading_to(
        &self,
        ends: impl IntoIterator<Item = Function<'m>>,
    ) -> HashSet<Function<'m>> {
        let callers = Reversed(&self.edges);
        let mut search = Dfs::empty(callers);
        search.stack.extend(ends.into_iter().map(|end| self.nodes[&end]));
        std::iter::from_fn(|| search.next(callers)).map(|node| self.edges[node]).collect()
    }
}

/// The instructions that use a value, or a constant or global that holds it.
pub(super) fn mentions(value: Value<'_>) -> Vec<Instruction<'_>> {
    let (mut pending, mut seen, mut found) = (value.users(), HashSet::new(), Vec::new());
    while let Some(user) = pending.pop() {
        match user.as_instruction() {
            Some(instruction) => found.push(instruction),
            None if seen.insert(user) => pending.extend(user.users()),
            None => {}
        }
    }
    found
}

pub(super) fn meeting_points(module: &Module) -> impl Iterator<Item = Function<'_>> {
    module.functions().into_iter().filter(|&it| is_meeting_point(it))
}
