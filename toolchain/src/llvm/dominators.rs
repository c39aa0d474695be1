//! Which blocks must have run before which.

use super::flow::Predecessors;
use super::{Block, Function};
use std::collections::{HashMap, HashSet};

/// A function's dominator tree, of the blocks that can be reached.
pub struct Dominators<'m> {
    /// Each block comes after all that dominate it.
    order: Vec<Block<'m>>,
    ranks: HashMap<Block<'m>, usize>,
    /// The rank of each block's nearest dominator. The entry is its own.
    parents: Vec<usize>,
}

impl<'m> Dominators<'m> {
    /// Those of a function as it is now.
    pub fn new(function: Function<'m>, predecessors: &Predecessors<'m>) -> Self {
        let order = reverse_postorder(function);
        let ranks: HashMap<_, _> = order.iter().copied().zip(0..).collect();
        let sources = |&block| {
            Vec::from_iter(predecessors.of(block).iter().filter_map(|it| ranks.get(it).copied()))
        };
        let sources = Vec::from_iter(order.iter().map(sources));

        const UNKNOWN: usize = usize::MAX;
        let (mut parents, mut changed) = (vec![UNKNOWN; order.len()], true);
        parents[0] = 0;
        while std::mem::take(&mut changed) {
            for rank in 1..order.len() {
                let common = |mut a: usize, mut b: usize| {
                    while a != b {
                        (a, b) = (parents[a.max(b)], a.min(b));
                    }
                    a
                };
                let known = sources[rank].iter().copied().filter(|&it| parents[it] != UNKNOWN);
                let parent = known.reduce(common).unwrap_or(UNKNOWN);
                changed |= std::mem::replace(&mut parents[rank], parent) != parent;
            }
        }
        Self { order, ranks, parents }
    }

    /// The last block that every path to this one has passed.
    pub fn parent(&self, block: Block<'m>) -> Option<Block<'m>> {
        let rank = *self.ranks.get(&block).filter(|&&rank| rank > 0)?;
        Some(self.order[self.parents[rank]])
    }

    /// Whether `later` can be reached, and only through `earlier`. A block dominates itself.
    pub fn dominates(&self, earlier: Block<'m>, later: Block<'m>) -> bool {
        let (Some(&earlier), Some(&(mut rank))) =
            (self.ranks.get(&earlier), self.ranks.get(&later))
        else {
            return false;
        };
        while rank > earlier {
            rank = self.parents[rank];
        }
        rank == earlier
    }
}

fn reverse_postorder(function: Function<'_>) -> Vec<Block<'_>> {
    let entry = function.blocks()[0];
    let (mut path, mut order) = (vec![(entry, entry.successors())], Vec::new());
    let mut seen = HashSet::from([entry]);
    while let Some((block, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(next) if seen.insert(next) => path.push((next, next.successors())),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
