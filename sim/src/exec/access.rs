//! The addresses of one memory instruction in one space, gathered into contiguous runs.

use crate::isa::registers::lanes;

/// Neighbouring lanes with neighbouring addresses. A coalesced access is one run.
#[derive(Debug, Clone, Copy)]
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
    pub(super) fn new(
        addresses: &'a [u64; 64],
        mask: u64,
        bytes: u32,
        runs: &'a mut Vec<Run>,
    ) -> Self {
        runs.clear();
        let (first, count) = (mask.trailing_zeros(), mask.count_ones());
        let span = &addresses[first as usize..][..count as usize];
        let gaps = span
            .iter()
            .zip(&span[1..])
            .fold(0, |gaps, (a, b)| gaps | b.wrapping_sub(*a) ^ u64::from(bytes));
        if gaps == 0 && mask.leading_zeros() + count + first == 64 {
            runs.push(Run { address: span[0], lane: first, lanes: count });
        } else {
            split(addresses, mask, bytes, runs);
        }
        Self { addresses, lanes: mask, bytes, runs }
    }

    /// The bytes in a run.
    #[inline]
    pub(crate) fn len(&self, run: &Run) -> u64 {
        u64::from(run.lanes * self.bytes)
    }

    pub(super) fn total_bytes(&self) -> u64 {
        u64::from(self.lanes.count_ones() * self.bytes)
    }

    /// The first lane of a run whose bytes are not `valid`, and its address.
    pub(super) fn culprit(&self, run: &Run, valid: impl Fn(u64) -> bool) -> (u32, u64) {
        let mut lanes =
            (run.lane..run.lane + run.lanes).map(|lane| (lane, self.addresses[lane as usize]));
        lanes.find(|(_, address)| !valid(*address)).unwrap_or((run.lane, run.address))
    }
}

#[inline(never)]
fn split(addresses: &[u64; 64], mask: u64, bytes: u32, runs: &mut Vec<Run>) {
    let mut expected = (u32::MAX, 0);
    for lane in lanes(mask) {
        let address = addresses[lane as usize];
        match runs.last_mut() {
            Some(run) if expected == (lane, address) => run.lanes += 1,
            _ => runs.push(Run { address, lane, lanes: 1 }),
        }
        expected = (lane + 1, address.wrapping_add(bytes.into()));
    }
}
