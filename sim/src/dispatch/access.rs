//! The addresses of one memory instruction in one space, gathered into contiguous runs.

use crate::isa::registers::lanes;

/// Neighbouring lanes with neighbouring addresses. A coalesced access is one run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Run {
    pub(crate) address: u64,
    pub(crate) lane: u32,
    pub(crate) lanes: u32,
}

pub(crate) struct Access<'a> {
    pub(crate) addresses: &'a [u64; 64],
    /// The lanes that take part; not none.
    pub(crate) lanes: u64,
    /// The bytes that each lane moves.
    pub(crate) bytes: u32,
    pub(crate) runs: &'a [Run],
}

impl<'a> Access<'a> {
    #[inline(always)]
    pub(crate) fn new(
        addresses: &'a [u64; 64],
        mask: u64,
        bytes: u32,
        runs: &'a mut [Run; 64],
    ) -> Self {
        let count = split(addresses, mask, bytes, runs);
        Self { addresses, lanes: mask, bytes, runs: &runs[..count] }
    }

    /// The bytes in a run.
    #[inline]
    pub(crate) fn len(&self, run: &Run) -> u64 {
        u64::from(run.lanes * self.bytes)
    }

    pub(crate) fn total_bytes(&self) -> u64 {
        u64::from(self.lanes.count_ones() * self.bytes)
    }

    /// The first lane of a run whose bytes are not `valid`, and its address.
    pub(crate) fn culprit(&self, run: &Run, valid: impl Fn(u64) -> bool) -> (u32, u64) {
        let mut lanes =
            (run.lane..run.lane + run.lanes).map(|lane| (lane, self.addresses[lane as usize]));
        lanes.find(|(_, address)| !valid(*address)).unwrap_or((run.lane, run.address))
    }
}

/// Fills `runs`, and returns how many there are.
#[inline(always)]
fn split(addresses: &[u64; 64], mask: u64, bytes: u32, runs: &mut [Run; 64]) -> usize {
    let follows = |lane: usize| addresses[lane] == addresses[lane - 1].wrapping_add(bytes.into());
    let followers = (1..64).fold(0, |all, lane| all | u64::from(follows(lane)) << lane);
    let followers = followers & mask & mask << 1;
    for (run, lane) in runs.iter_mut().zip(lanes(mask & !followers)) {
        let lanes = 1 + (followers >> lane >> 1).trailing_ones();
        *run = Run { address: addresses[lane as usize % 64], lane, lanes };
    }
    (mask & !followers).count_ones() as usize
}
