//! One walk through a kernel, which finds the checks that a guard can stand for and the
//! arithmetic that 32 bits can hold.

use super::guard::Guard;
use super::narrow::{self, Narrowing};
use super::proof::{Knowledge, Needs, Prover};
use super::shape::Shape;
use super::{counters, one_round};
use std::collections::HashMap;
use wavesmith_toolchain::llvm::{Block, Instruction, Module, Opcode};

/// How often a grid-stride loop is taken to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounds {
    One,
    Any,
}

#[derive(Default)]
pub(super) struct Survey<'m> {
    pub(super) prover: Prover<'m>,
    /// The blocks that the fast path has, in order.
    pub(super) blocks: Vec<Block<'m>>,
    /// Where a branch always goes.
    pub(super) decided: HashMap<Block<'m>, Block<'m>>,
    /// What those decisions and the prover's aliases rest on.
    pub(super) guard: Guard,
    pub(super) narrowings: Vec<(Narrowing<'m>, Needs)>,
    /// What holds along each edge that the fast path has.
    edges: HashMap<(Block<'m>, Block<'m>), Knowledge<'m>>,
}

impl<'m> Survey<'m> {
    /// There is none if a loop may have more rounds than were asked for.
    pub(super) fn of(module: &'m Module, shape: &Shape<'m>, rounds: Rounds) -> Option<Self> {
        let mut survey = Self::default();
        let runs_once = |header| {
            rounds == Rounds::One && shape.loops.get(&header).is_some_and(|it| it.is_grid_stride())
        };
        for &block in &shape.order {
            // The edges from a loop's latches are not there yet.
            let ways_in = shape.predecessors.of(block).into_iter();
            let mut known = ways_in.filter_map(|from| survey.edges.get(&(from, block)));
            let known = match known.next() {
                Some(first) => known.fold(first.clone(), Knowledge::meet),
                None if block == shape.order[0] => Knowledge::default(),
                None => continue,
            };
            survey.prover.move_to(known);
            survey.blocks.push(block);
            match shape.loops.get(&block).filter(|_| !runs_once(block)) {
                Some(around) => block.phis().for_each(|phi| {
                    counters::learn(&mut survey.prover, shape, around, phi);
                }),
                None => block.phis().for_each(|phi| survey.settle(phi)),
            }
            if !shape.doomed.contains(&block) {
                block.instructions().into_iter().for_each(|it| survey.visit(module, it, rounds));
            }
            survey.leave(shape, block);
        }
        let mut once = shape.loops.iter().filter(|&(&header, _)| runs_once(header));
        let repeats =
            once.any(|(&header, it)| it.latches.iter().any(|&at| survey.has_edge(at, header)));
        (!repeats).then_some(survey)
    }

    pub(super) fn has_edge(&self, from: Block<'m>, to: Block<'m>) -> bool {
        self.edges.contains_key(&(from, to))
    }

    /// Replaces a phi that is left with one value.
    fn settle(&mut self, phi: Instruction<'m>) {
        let live = phi.incoming().into_iter().filter(|&(_, from)| self.has_edge(from, phi.block()));
        let values = Vec::from_iter(live.map(|(value, _)| self.prover.resolve(value)));
        if values.iter().all(|&value| value == values[0]) {
            self.prover.aliases.insert(phi.value(), values[0]);
        }
    }

    fn visit(&mut self, module: &'m Module, instruction: Instruction<'m>, rounds: Rounds) {
        let prover = &mut self.prover;
        if rounds == Rounds::One
            && let Some((value, needs)) = one_round::simplify(module, prover, instruction)
            && self.guard.try_add(&needs, &prover.atoms)
        {
            prover.aliases.insert(instruction.value(), value);
        } else if instruction.intrinsic().is_some_and(|name| name == "assume") {
            let tests = prover.tests(instruction.operands()[0], true);
            tests.into_iter().flatten().for_each(|test| prover.learn(test));
        } else if !prover.aliases.contains_key(&instruction.value()) {
            self.narrowings.extend(narrow::find(prover, instruction));
        }
    }

    fn leave(&mut self, shape: &Shape<'m>, block: Block<'m>) {
        let (branch, mut successors) = (block.terminator(), block.successors());
        if branch.opcode() == Opcode::Branch && matches!(successors[..], [a, b] if a != b) {
            let condition = self.prover.resolve(branch.operands()[0]);
            let side = condition.as_int().map(|truth| usize::from(truth == 0));
            if let Some(side) = side.or_else(|| self.prove_check(branch, shape.onward_side(block)?))
            {
                self.decided.insert(block, successors[side]);
                successors = vec![successors[side]];
            }
        }
        let before = self.prover.knowledge().clone();
        let is_choice =
            branch.opcode() == Opcode::Branch && matches!(successors[..], [a, b] if a != b);
        for (side, next) in successors.into_iter().enumerate() {
            self.prover.move_to(before.clone());
            if is_choice && !shape.doomed.contains(&next) {
                let tests = self.prover.tests(branch.operands()[0], side == 0);
                tests.into_iter().flatten().for_each(|test| self.prover.learn(test));
            }
            self.edges.insert((block, next), self.prover.knowledge().clone());
        }
    }

    fn prove_check(&mut self, branch: Instruction<'m>, side: usize) -> Option<usize> {
        let tests = self.prover.tests(branch.operands()[0], side == 0);
        let proofs = tests.into_iter().map(|test| Some((test?, self.prover.prove_test(test?)?)));
        for (test, needs) in proofs.collect::<Option<Vec<_>>>()? {
            self.guard.try_add(&needs, &self.prover.atoms).then_some(())?;
            self.prover.note_index(test, &needs);
        }
        Some(side)
    }
}
