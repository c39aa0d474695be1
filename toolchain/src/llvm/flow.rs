//! Walking a function's control flow.

use super::{Block, Function, Instruction};
use std::collections::{HashMap, HashSet};

/// The blocks that branch to each block.
pub struct Predecessors<'m>(HashMap<Block<'m>, Vec<Block<'m>>>);

impl<'m> Predecessors<'m> {
    /// Those of a function as it is now.
    pub fn new(function: Function<'m>) -> Self {
        let mut predecessors = HashMap::<_, Vec<_>>::new();
        for block in function.blocks() {
            for successor in block.successors() {
                predecessors.entry(successor).or_default().push(block);
            }
        }
        Self(predecessors)
    }

    /// Those of one block.
    pub fn of(&self, block: Block<'m>) -> Vec<Block<'m>> {
        self.0.get(&block).cloned().unwrap_or_default()
    }
}

/// The starting blocks and all that `next` leads to, in the order found.
pub fn reach<'m>(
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
fn back_edges(function: Function<'_>) -> Vec<(Block<'_>, Block<'_>)> {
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

/// A natural loop.
pub struct Loop<'m> {
    /// The branches back to its start.
    pub latches: Vec<Instruction<'m>>,
    /// Its blocks, those of inner loops included.
    pub blocks: Vec<Block<'m>>,
}

/// A function's loops, always in the same order.
pub fn loops<'m>(function: Function<'m>) -> Vec<Loop<'m>> {
    let predecessors = Predecessors::new(function);
    let mut latches = HashMap::<_, Vec<_>>::new();
    for (latch, header) in back_edges(function) {
        latches.entry(header).or_default().push(latch);
    }
    let natural_loop = |header: Block<'m>| {
        let latches = latches.remove(&header)?;
        let inside = |block| if block == header { vec![] } else { predecessors.of(block) };
        let branches = latches.iter().map(|latch| latch.terminator()).collect();
        Some(Loop { latches: branches, blocks: reach(latches, inside) })
    };
    function.blocks().into_iter().filter_map(natural_loop).collect()
}
