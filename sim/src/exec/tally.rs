//! A worker's counts, and the models behind those of memory traffic.

use crate::code::Class;
use crate::dispatch::Access;
use crate::isa::registers::lanes;
use crate::{Counters, InstructionCounts, Traffic};

const CACHE_LINE_BYTES: u64 = 128;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) by_class: [u64; 8],
    pub(super) counters: Counters,
}

impl Tally {
    pub(super) fn finish(self, wave_size: u32) -> Counters {
        let count = |class: Class| self.by_class[class as usize];
        let instructions = InstructionCounts {
            scalar_alu: count(Class::ScalarAlu),
            vector_alu: count(Class::VectorAlu),
            matrix: count(Class::Matrix),
            scalar_memory: count(Class::ScalarMemory),
            vector_memory: count(Class::VectorMemory),
            lds: count(Class::Lds),
            branch: count(Class::Branch),
            other: count(Class::Other),
        };
        let with_lanes: u64 = self.by_class[..=Class::Lds as usize].iter().sum();
        Counters { instructions, lane_slots: with_lanes * u64::from(wave_size), ..self.counters }
    }
}

pub(super) fn traffic(access: &Access<'_>) -> Traffic {
    let spans = || {
        access.runs.iter().map(|run| {
            (run.address / CACHE_LINE_BYTES, (run.address + access.len(run) - 1) / CACHE_LINE_BYTES)
        })
    };
    let lines = if spans().is_sorted() {
        union(spans())
    } else {
        let mut sorted = [(0, 0); 64];
        sorted.iter_mut().zip(spans()).for_each(|(slot, span)| *slot = span);
        sorted[..access.runs.len()].sort_unstable();
        union(sorted[..access.runs.len()].iter().copied())
    };
    Traffic { instructions: 1, bytes: access.total_bytes(), lines }
}

/// How many numbers some sorted inclusive ranges cover.
fn union(spans: impl Iterator<Item = (u64, u64)>) -> u64 {
    let (mut count, mut next) = (0, 0);
    for (first, last) in spans {
        count += (last + 1).saturating_sub(first.max(next));
        next = next.max(last + 1);
    }
    count
}

/// The passes beyond the least that an LDS access needs.
///
/// Lanes are served in consecutive groups that would fill the banks once. A group takes as many
/// passes as the most different words that it wants from one bank. Lanes that read or write one
/// word share a pass; those that update it atomically do not.
pub(super) fn bank_conflicts(access: &Access<'_>, banks: u32, is_atomic: bool) -> u64 {
    if access.runs.len() == 1 && access.bytes.is_power_of_two() && (!is_atomic || access.bytes >= 4)
    {
        return 0;
    }
    let words = access.bytes.div_ceil(4);
    let group = banks / words.next_power_of_two();
    let mut conflicts = 0;
    for first in (0..64).step_by(group as usize) {
        let mask = access.lanes & u64::MAX >> (64 - group) << first;
        if mask == 0 || !is_atomic && is_spread(access, mask, group) {
            continue;
        }
        let (mut passes, mut latest, mut most) = ([0u8; 64], [0u8; 64], 1);
        // The words seen, each linked to the one before it in the same bank; entry 0 ends a chain.
        let (mut seen, mut count) = ([(0, 0u8); 65], 0);
        for lane in lanes(mask) {
            let start = (access.addresses[lane as usize] / 4) as u32;
            for word in start..start + words {
                let bank = (word & (banks - 1)) as usize % 64;
                let mut link = if is_atomic { 0 } else { usize::from(latest[bank]) };
                while link != 0 && seen[link].0 != word {
                    link = seen[link].1.into();
                }
                if link == 0 {
                    count += 1;
                    seen[usize::from(count)] = (word, latest[bank]);
                    (latest[bank], passes[bank]) = (count, passes[bank] + 1);
                    most = most.max(passes[bank]);
                }
            }
        }
        conflicts += u64::from(most - 1);
    }
    conflicts
}

/// A quick proof that some lanes have no conflict: they are aligned, and no two want different
/// addresses from the same one of `slots` sets of banks.
#[inline]
fn is_spread(access: &Access<'_>, mask: u64, slots: u32) -> bool {
    let shift = access.bytes.next_power_of_two().max(4).trailing_zeros();
    let misaligned = if shift == 2 { 0 } else { (1 << shift) - 1 };
    let (mut wanted, mut clashes) = ([u32::MAX; 64], false);
    for lane in lanes(mask) {
        let address = access.addresses[lane as usize % 64] as u32;
        let unit = address >> shift;
        let earlier = std::mem::replace(&mut wanted[(unit & (slots - 1)) as usize % 64], unit);
        clashes |= (earlier != unit) & (earlier != u32::MAX) | (address & misaligned != 0);
    }
    !clashes
}
