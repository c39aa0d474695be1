//! One wave's state between its turns.

use super::scratch::Scratch;
use crate::code::Function;
use crate::dispatch::{Dispatch, Site};
use crate::isa::registers::Registers;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Ready,
    AtBarrier,
    Ended,
}

pub(super) struct Wave<'a> {
    pub(super) registers: Registers,
    pub(super) scratch: Scratch,
    pub(super) function: &'a Function,
    /// The index of the next instruction in the function.
    pub(super) next: usize,
    /// Its number in the workgroup.
    pub(super) index: u8,
    pub(super) status: Status,
    /// Whether it has signalled a barrier that the others have yet to.
    pub(super) signalled: bool,
    /// The round of the grid's barrier that it waits in.
    pub(super) grid_round: Option<u64>,
    pub(super) polls: Polls,
}

impl<'a> Wave<'a> {
    pub(super) fn new(dispatch: &Dispatch<'a>, index: u8) -> Self {
        Self {
            registers: Registers::new(dispatch.wave_size),
            scratch: Scratch::new(dispatch.wave_size),
            function: dispatch.entry.0,
            next: 0,
            index,
            status: Status::Ended,
            signalled: false,
            grid_round: None,
            polls: Polls::default(),
        }
    }

    pub(super) fn start(&mut self, dispatch: &Dispatch<'a>, group: [u32; 3]) {
        dispatch.initialize(&mut self.registers, group, self.index.into());
        self.scratch.clear();
        (self.function, self.next) = dispatch.entry;
        (self.status, self.signalled, self.polls) = (Status::Ready, false, Polls::default());
    }

    /// The instruction at `pc`, as run by the first lane that is on.
    pub(super) fn site(&self, group: u32, pc: u32) -> Site {
        Site {
            group,
            wave: self.index,
            lane: self.registers.exec().trailing_zeros() as u8 % 64,
            pc,
        }
    }
}

/// Notices a wave that keeps reading the same values from the same places.
#[derive(Default)]
pub(super) struct Polls {
    recent: [(u64, u32); 8],
    oldest: usize,
    repeats: u32,
}

impl Polls {
    /// Records a read that other workgroups can change, and says whether the wave is spinning.
    pub(super) fn observe(&mut self, address: u64, value: u32) -> bool {
        if self.recent.contains(&(address, value)) {
            self.repeats = self.repeats.saturating_add(1);
        } else {
            self.recent[self.oldest] = (address, value);
            (self.oldest, self.repeats) = ((self.oldest + 1) % self.recent.len(), 0);
        }
        self.repeats > 2
    }

    /// Records any other access to global memory. A loop that has one is working, not waiting.
    pub(super) fn note_work(&mut self) {
        self.repeats = 0;
    }
}
