//! The loop that runs one wave for one turn.

use super::Dispatch;
use super::event::{Event, Site, Step};
use super::global::Allocations;
use super::segment::Buffers;
use super::tally::Tally;
use super::wave::{Status, Wave};
use super::workgroup::Shared;
use crate::FindingKind;
use crate::check::{Checker, Note};
use crate::code::{Action, Condition, Op};
use crate::isa::registers::SCC;
use crate::isa::vector::VectorOp;
use crate::isa::{Compute, Hazard};

/// What one worker keeps for all of its waves.
#[derive(Default)]
pub(super) struct Local {
    pub(super) tally: Tally,
    pub(super) allocations: Allocations,
}

/// How long a wave may run.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// After this many instructions it stops at the next backward branch or jump.
    pub(super) instructions: u64,
    /// Whether it may stop after a memory instruction too.
    pub(super) anywhere: bool,
}

pub(super) struct Machine<'w, 'a> {
    pub(super) dispatch: &'a Dispatch<'a>,
    pub(super) local: &'w mut Local,
    pub(super) group: &'w mut Shared,
    pub(super) wave: &'w mut Wave<'a>,
    pub(super) checker: Option<Checker<'w, 'a>>,
    pub(super) is_cdna: bool,
    pub(super) turn: Turn,
    /// The address of the instruction in hand.
    pub(super) pc: u32,
    /// Whether the turn was cut short because the wave is waiting for another.
    pub(super) spinning: bool,
}

impl<'a> Machine<'_, 'a> {
    /// Runs the wave until it ends, waits or has had its turn. Returns the instructions run.
    pub(super) fn run(&mut self, buffers: &mut Buffers) -> Step<u64> {
        crate::simd::best(
            #[inline(always)]
            || self.run_instructions(buffers),
        )
    }

    #[inline(always)]
    fn run_instructions(&mut self, buffers: &mut Buffers) -> Step<u64> {
        let (mut function, mut next) = (self.wave.function, self.wave.next);
        let (mut steps, mut active_lanes, mut notes) = (0, 0, self.notes());
        loop {
            let op = &function.ops[next];
            if let Some(checker) = &mut self.checker {
                checker.instruction(&notes[next], op.pc, self.wave.registers.exec());
            }
            (next, steps, self.pc) = (next + 1, steps + 1, op.pc);
            self.local.tally.by_class[op.class as usize] += 1;
            if op.class.has_lanes() {
                active_lanes += u64::from(self.wave.registers.exec().count_ones());
            }
            let target = match &op.action {
                Action::Nothing => continue,
                Action::Compute(compute) => {
                    self.compute(compute)?;
                    continue;
                }
                Action::Branch { condition, .. } if !self.holds(*condition) => continue,
                Action::Branch { index: Some(index), .. } => {
                    let backward = (*index as usize) < next;
                    next = *index as usize;
                    if backward && steps >= self.turn.instructions {
                        break;
                    }
                    continue;
                }
                Action::Branch { target, .. } => u64::from(*target),
                Action::Jump { target, link, next } => {
                    let target = target.map(|target| target.read(&self.wave.registers));
                    self.wave.registers.set_pair(*link, *next);
                    let Some(target) = target else { continue };
                    target.wrapping_sub(self.dispatch.program.base)
                }
                Action::Memory(memory) => {
                    self.memory(memory, buffers)?;
                    if self.turn.anywhere && steps >= self.turn.instructions {
                        break;
                    }
                    continue;
                }
                Action::ScalarLoad(load) => {
                    self.scalar_load(load)?;
                    continue;
                }
                _ if self.control(op)? => break,
                _ => continue,
            };
            self.jump(target)?;
            (function, next, notes) = (self.wave.function, self.wave.next, self.notes());
            if steps >= self.turn.instructions {
                break;
            }
        }
        self.wave.next = next;
        self.local.tally.counters.active_lanes += active_lanes;
        Ok(steps)
    }

    #[inline(always)]
    fn compute(&mut self, compute: &Compute) -> Step {
        let registers = &mut self.wave.registers;
        let hazard = match compute {
            Compute::Scalar(op) => {
                op.run(registers);
                None
            }
            Compute::Vector(op) => op.run(registers),
            Compute::Pair(pair) => VectorOp::run_pair(pair, registers),
            Compute::Wave(run) => run(registers),
        };
        hazard.map_or(Ok(()), |hazard| self.hazard(hazard))
    }

    #[inline(never)]
    fn hazard(&mut self, hazard: Hazard) -> Step {
        match (hazard, &mut self.checker) {
            (Hazard::Unsupported(what), _) => return Err(self.unsupported(what)),
            (Hazard::Filler { reader, source }, Some(checker)) => checker.filler(reader, source),
            (Hazard::Leftover { row, source }, Some(checker)) => {
                checker.leftover(row, source, self.wave.registers.exec())
            }
            (_, None) => {}
        }
        Ok(())
    }

    /// The sanitizer's notes on the wave's function, if it is on.
    fn notes(&self) -> &'a [Note] {
        let (function, object) = (self.wave.function, &self.dispatch.program.object);
        if self.checker.is_some() { &function.notes(object).list } else { &[] }
    }

    #[inline(always)]
    fn holds(&self, condition: Condition) -> bool {
        match condition {
            Condition::Always => true,
            Condition::Scc(set) => (self.wave.registers.scalar(SCC) != 0) == set,
            Condition::Any(index, any) => (self.wave.registers.mask(index) != 0) == any,
        }
    }

    /// Runs an instruction that concerns the scheduler, and says whether the turn is over.
    #[inline(never)]
    fn control(&mut self, op: &Op) -> Step<bool> {
        match op.action {
            Action::Barrier { signal, wait } => {
                if signal {
                    self.wave.signalled = true;
                    if let Some(checker) = &mut self.checker {
                        checker.signal(self.wave.registers.exec());
                    }
                }
                if wait && self.wave.signalled {
                    self.wave.status = Status::AtBarrier;
                }
            }
            Action::Sleep => self.spin(),
            Action::End => {
                self.wave.status = Status::Ended;
                if let Some(checker) = &mut self.checker {
                    checker.arrive();
                }
            }
            Action::Fail(kind, ref why) => return Err(self.site().event(kind, &**why)),
            _ => {}
        }
        Ok(self.wave.status != Status::Ready)
    }

    #[inline(never)]
    fn jump(&mut self, target: u64) -> Step {
        let program = self.dispatch.program;
        let Ok(Some((function, index))) = program.locate(target, self.dispatch.wave_size) else {
            let address = target.wrapping_add(program.base);
            let message = format!("no instruction of this code object starts at {address:#x}");
            return Err(self.site().event(FindingKind::IllegalInstruction, message));
        };
        if let Some(checker) = &mut self.checker {
            checker.jump();
        }
        self.wave.registers.reserve(function.rows);
        (self.wave.function, self.wave.next) = (function, index);
        Ok(())
    }

    /// Ends the turn at the next chance, so that the wave being waited for can run.
    pub(super) fn spin(&mut self) {
        (self.spinning, self.turn.instructions) = (true, 0);
    }

    pub(super) fn site(&self) -> Site {
        self.wave.site(self.group.index, self.pc)
    }

    #[cold]
    pub(super) fn unsupported(&self, what: &str) -> Box<Event> {
        self.site().event(FindingKind::Unsupported, format!("the simulator does not model {what}"))
    }
}
