//! The memory instructions that a wave has issued and not yet waited for.

use super::arrivals::Arrival;
use crate::code::note::{Bits, Queue, bits};
use std::collections::VecDeque;
use std::ops::Range;

/// The hardware stalls before a counter overflows, so older instructions have finished.
const MAX_IN_FLIGHT: usize = 63;

#[derive(Clone)]
pub(super) struct InFlight {
    pub(super) pc: u32,
    /// The registers that it will write.
    pub(super) result: Range<u16>,
    pub(super) is_store: bool,
}

#[derive(Default)]
pub(super) struct Waits {
    queues: [VecDeque<InFlight>; 4],
    pending: [u64; 16],
    /// The loads into LDS, each with its number among all that joined the queue of loads.
    arrivals: VecDeque<(usize, Arrival)>,
    loads: usize,
    /// Whether global memory has been written since the last wait for all stores.
    global_stores: bool,
}

impl Waits {
    pub(super) fn clear(&mut self) {
        self.queues.iter_mut().for_each(VecDeque::clear);
        self.arrivals.clear();
        (self.pending, self.global_stores) = ([0; 16], false);
    }

    pub(super) fn issue(&mut self, queue: Queue, instruction: InFlight) {
        self.retire(queue, MAX_IN_FLIGHT - 1);
        for (word, bits) in bits(instruction.result.clone()) {
            self.pending[usize::from(word) % 16] |= bits;
        }
        self.queues[queue as usize].push_back(instruction);
        self.loads += usize::from(queue == Queue::Load);
    }

    /// The last load to be issued fills LDS.
    pub(super) fn expect(&mut self, arrival: Arrival) {
        self.arrivals.push_back((self.loads, arrival));
    }

    pub(super) fn arrivals(&self) -> impl Iterator<Item = &Arrival> {
        self.arrivals.iter().map(|(_, arrival)| arrival)
    }

    /// Waits until at most `left` of a queue are in flight.
    pub(super) fn retire(&mut self, queue: Queue, left: usize) {
        let is_done =
            |(number, _): &mut (usize, _)| queue == Queue::Load && *number + left <= self.loads;
        while self.arrivals.pop_front_if(is_done).is_some() {}
        let queue = &mut self.queues[queue as usize];
        while let Some(done) = (queue.len() > left).then(|| queue.pop_front()).flatten() {
            bits(done.result)
                .for_each(|(word, bits)| self.pending[usize::from(word) % 16] &= !bits);
        }
    }

    #[inline(always)]
    pub(super) fn is_pending(&self, (word, bits): Bits) -> bool {
        self.pending[usize::from(word) % 16] & bits != 0
    }

    /// The address of the instruction that will write some of these registers.
    pub(super) fn producer(&self, (word, mask): Bits) -> Option<u32> {
        let writes = |load: &&InFlight| {
            bits(load.result.clone()).any(|(w, bits)| w == word && bits & mask != 0)
        };
        self.queues.iter().flatten().find(writes).map(|load| load.pc)
    }

    pub(super) fn lds_stores(&self) -> impl Iterator<Item = u32> {
        self.queues[Queue::Lds as usize].iter().filter(|op| op.is_store).map(|op| op.pc)
    }

    pub(super) fn note_global_store(&mut self) {
        self.global_stores = true;
    }

    pub(super) fn has_global_stores(&self) -> bool {
        self.global_stores
    }

    /// Says whether the last of some global stores has just been waited for.
    pub(super) fn drained_global_stores(&mut self) -> bool {
        let mut vector_memory = self.queues[..=Queue::Store as usize].iter().flatten();
        self.global_stores
            && !vector_memory.any(|op| op.is_store)
            && std::mem::take(&mut self.global_stores)
    }
}
