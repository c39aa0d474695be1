//! Walking a function's control flow.

use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::{Block, Function};

pub(super) struct Predecessors<'m>(HashMap<Block<'m>, Vec<Block<'m>>>);

impl<'m> Predecessors<'m> {
    pub(super) fn new(function: Function<'m>) -> Self {
        let mut predecessors = HashMap::<_, Vec<_>>::new();
        for block in function.blocks() {
            for successor in block.successors() {
                predecessors.entry(successor).or_default().push(block);
            }
        }
        Self(predecessors)
    }

    pub(super) fn of(&self, block: Block<'m>) -> Vec<Block<'m>> {
        self.0.get(&block).cloned().unwrap_or_default()
    }
}

/// The starting blocks and all that `next` leads to, in the order found.
pub(super) fn reach<'m>(
    start: impl IntoIterator<Item = Block<'m>>,
    next: impl Fn(Block<'m>) -> Vec<Block<'m>>,
) -> Vec<Block<'m>> {
    let mut seen = HashSet::new();
    let mut found: Vec<_> = start.into_iter().filter(|&block| seen.insert(block)).collect();
    let mut done = 0;
    while let Some(&block) = found.get(done) {
        found.extend(next(block).into_iter().filter(|&block| seen.insert(block)));
        done += 1;
    }
    found
}

/// The edges that close loops, as (latch, header).
pub(super) fn back_edges(function: Function<'_>) -> Vec<(Block<'_>, Block<'_>)> {
    let entry = function.blocks()[0];
    let (mut path, mut edges) = (vec![(entry, entry.successors())], Vec::new());
    let mut is_open = HashMap::from([(entry, true)]);
    while let Some((block, unvisited)) = path.last_mut() {
        let Some(next) = unvisited.pop() else {
            is_open.insert(*block, false);
            path.pop();
            continue;
        };
        match is_open.get(&next) {
            Some(true) => edges.push((*block, next)),
            Some(false) => {}
            None => {
                is_open.insert(next, true);
                path.push((next, next.successors()));
            }
        }
    }
    edges
}
