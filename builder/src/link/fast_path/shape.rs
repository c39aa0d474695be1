//! A kernel's control flow, as the survey walks it.

use super::super::faults;
use super::proof::{Source, source};
use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::flow::{Predecessors, loops};
use wavesmith_toolchain::llvm::{Block, Function, Instruction, Opcode, Value};

pub(super) struct Loop<'m> {
    pub(super) latches: Vec<Block<'m>>,
    pub(super) blocks: HashSet<Block<'m>>,
    /// The sizes of the grid that it steps by.
    strides: HashSet<Value<'m>>,
}

impl Loop<'_> {
    pub(super) fn is_grid_stride(&self) -> bool {
        !self.strides.is_empty()
    }
}

pub(super) struct Shape<'m> {
    /// Each block comes after those that branch to it, but for the latches of its loop.
    pub(super) order: Vec<Block<'m>>,
    pub(super) predecessors: Predecessors<'m>,
    /// By header.
    pub(super) loops: HashMap<Block<'m>, Loop<'m>>,
    pub(super) doomed: HashSet<Block<'m>>,
}

impl<'m> Shape<'m> {
    /// There is none if a loop has several ways in.
    pub(super) fn of(kernel: Function<'m>) -> Option<Self> {
        let (order, mut by_header) = (in_order(kernel), HashMap::new());
        let places: HashMap<_, _> = order.iter().zip(0..).map(|(&block, i)| (block, i)).collect();
        for found in loops(kernel) {
            let header = *found.blocks.iter().min_by_key(|block| places.get(block))?;
            if places.get(&header).is_none_or(|&place| place == 0) {
                return None;
            }
            let instructions = found.blocks.iter().flat_map(|block| block.instructions());
            let terms = instructions
                .filter(|it| it.opcode() == Opcode::Add)
                .flat_map(Instruction::operands);
            let strides = terms.filter(|&term| source(term) == Some(Source::Grid)).collect();
            let latches = found.latches.iter().map(|latch| latch.block()).collect();
            let blocks = found.blocks.into_iter().collect();
            by_header.insert(header, Loop { latches, blocks, strides });
        }
        let (predecessors, doomed) = (Predecessors::new(kernel), faults::doomed(kernel));
        Some(Self { order, predecessors, loops: by_header, doomed })
    }

    /// Which way a branch goes when it does not panic, if it is a check.
    pub(super) fn onward_side(&self, block: Block<'m>) -> Option<usize> {
        let [yes, no] = block.successors()[..] else { return None };
        let doomed = [yes, no].map(|next| self.doomed.contains(&next));
        (block.terminator().opcode() == Opcode::Branch && doomed[0] != doomed[1])
            .then_some(usize::from(doomed[0]))
    }

    /// Such a loop is costly, and a grid of several axes nearly always covers the work. A loop along
    /// one axis is cheap, and is often meant to repeat.
    pub(super) fn strides_in_several_axes(&self) -> bool {
        self.loops.values().any(|it| it.strides.len() > 1)
    }

    /// A guess at how many instructions a wave runs.
    pub(super) fn work(&self) -> usize {
        let blocks = self.order.iter().filter(|block| !self.doomed.contains(block));
        blocks.map(|&block| self.frequency(block) * block.instructions().len()).sum()
    }

    /// A guess at how often a block runs.
    pub(super) fn frequency(&self, block: Block<'m>) -> usize {
        let mut around = self.loops.values().filter(|it| it.blocks.contains(&block));
        if around.any(|it| !it.is_grid_stride()) { 8 } else { 1 }
    }
}

/// Reverse post-order.
fn in_order(kernel: Function<'_>) -> Vec<Block<'_>> {
    let entry = kernel.blocks()[0];
    let (mut path, mut seen) = (vec![(entry, entry.successors())], HashSet::from([entry]));
    let mut order = Vec::new();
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
