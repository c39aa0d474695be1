//! How a tile learns the total of all before it, in the same pass.
//!
//! Tiles publish their totals, and the last of each group of 32 publishes the group's. A tile adds
//! up the earlier tiles of its group in a fixed tree, and the earlier groups from left to right,
//! starting at the nearest whose running total is known. So the order of additions never depends
//! on timing, and floats give the same bits on every run.

use crate::runs::WORKGROUP;
use wavesmith_device::op::Operator;
use wavesmith_device::prelude::*;
use wavesmith_device::wave::LaneMask;
use wavesmith_device::{bytemuck, stop_if_panicked};

// Part of the stored format: the host sizes the state by it.
const GROUP: usize = 32;

// What a record holds. Each of its words carries this beside 32 bits of the value, so relaxed
// accesses suffice: a release would write back the whole L2 cache on some GPUs.
const NOTHING: u32 = 0;
const OWN_TOTAL: u32 = 1;
const RUNNING_TOTAL: u32 = 2;

const fn record_len<T>() -> usize {
    size_of::<T>().div_ceil(4)
}

/// The words of state for totals of type `T`: a ticket, and a record for each tile and group.
pub(crate) const fn state_len<T>(tiles: usize) -> usize {
    1 + (tiles + tiles.div_ceil(GROUP)) * record_len::<T>()
}

/// The next tile that no workgroup has. Those before it have been started, so waiting for them
/// cannot deadlock, in whatever order the GPU starts workgroups.
#[inline]
pub(crate) fn take_tile(ticket: &Atomic<u64>) -> usize {
    let mut tile = 0;
    if work_item::rank() == 0 {
        tile = ticket.fetch_add(1, Relaxed) as u32;
    }
    wave::read_first_lane(workgroup::broadcast(tile, 0)) as usize
}

/// The bytes of a value that one word of its record carries.
#[inline]
fn piece<T>(word: usize) -> core::ops::Range<usize> {
    4 * word..size_of::<T>().min(4 * word + 4)
}

#[inline]
fn publish<T: Pod>(records: &[Atomic<u64>], index: usize, kind: u32, value: T) {
    if wave::lane() != 0 {
        return;
    }
    for (i, word) in records[index * record_len::<T>()..][..record_len::<T>()].iter().enumerate() {
        let (mut bytes, piece) = ([0; 4], piece::<T>(i));
        bytes[..piece.len()].copy_from_slice(&bytemuck::bytes_of(&value)[piece]);
        word.store(u64::from(kind) << 32 | u64::from(u32::from_ne_bytes(bytes)), Relaxed);
    }
}

#[inline]
fn read<T: Pod>(records: &[Atomic<u64>], index: usize) -> (u32, T) {
    let (mut kind, mut value) = (u32::MAX, T::zeroed());
    for (i, word) in records[index * record_len::<T>()..][..record_len::<T>()].iter().enumerate() {
        let (word, piece) = (word.load(Relaxed), piece::<T>(i));
        // Words of different kinds, from a record that is being rewritten, come to `NOTHING`.
        kind &= (word >> 32) as u32;
        let bytes = &(word as u32).to_ne_bytes()[..piece.len()];
        bytemuck::bytes_of_mut(&mut value)[piece].copy_from_slice(bytes);
    }
    (kind, value)
}

/// One workgroup's place in a single pass over tiles.
pub(crate) struct LookBack<'a> {
    records: &'a [Atomic<u64>],
    pub(crate) tile: usize,
    pub(crate) tiles: usize,
}

impl<'a> LookBack<'a> {
    /// Takes a tile, if any is left. `state` starts as [`state_len`] zeros.
    #[inline]
    pub(crate) fn start(state: &'a [Atomic<u64>], tiles: usize) -> Option<Self> {
        let tile = take_tile(&state[0]);
        (tile < tiles).then(|| Self { records: &state[1..], tile, tiles })
    }

    /// Given each wave's total, everything before the calling wave, in this and earlier tiles.
    #[inline]
    pub(crate) fn before_wave<T: Pod>(&self, total: T, identity: T, op: impl Operator<T>) -> T {
        const WAVES: usize = WORKGROUP / WAVE_SIZE;
        let totals = lds!(T; WAVES);
        if wave::lane() == 0 {
            totals[wave::id()].set(total);
        }
        workgroup::barrier();
        if wave::id() == 0 {
            let slot = totals.get(wave::lane());
            let waves = wave::whole::scan(slot.map_or(identity, Lds::get), op);
            let before_tile = self.before_tile(waves.total, identity, op);
            if let Some(slot) = slot {
                slot.set(waves.exclusive_from(before_tile, op));
            }
        }
        workgroup::barrier();
        totals[wave::id()].get()
    }

    /// Publishes the tile's total, and waits for everything before it. One whole wave calls it.
    #[inline]
    fn before_tile<T: Pod>(&self, total: T, identity: T, op: impl Operator<T>) -> T {
        let (group, place, lane) = (self.tile / GROUP, self.tile % GROUP, wave::lane());
        let (closes_group, group_record) = (place == GROUP - 1, self.tiles + group);
        let earlier_group = || match lane < group {
            true => read(self.records, group_record - 1 - lane),
            false => (RUNNING_TOTAL, identity),
        };
        publish(self.records, self.tile, OWN_TOTAL, total);

        // Asked for now, so that both answers travel together. Every waiting tile wants the same
        // few cache lines, so a lane that has its answer does not ask again.
        let mut groups = earlier_group();
        let mut tiles = (if lane < place { NOTHING } else { OWN_TOTAL }, identity);
        let in_group = loop {
            if tiles.0 == NOTHING {
                tiles = read(self.records, self.tile - place + lane);
            }
            if wave::all(tiles.0 != NOTHING) {
                break wave::whole::reduce(tiles.1, op);
            }
            stop_if_panicked();
        };
        let group_total = op.combine(in_group, total);
        if closes_group {
            publish(self.records, group_record, OWN_TOTAL, group_total);
        }

        let nearest = loop {
            let missing = wave::ballot(groups.0 == NOTHING);
            match wave::ballot(groups.0 == RUNNING_TOTAL).first() {
                Some(nearest) if (missing & LaneMask::below(nearest)).is_empty() => break nearest,
                _ => stop_if_panicked(),
            }
            if groups.0 == NOTHING || missing.is_empty() {
                groups = earlier_group();
            }
        };
        let mut before_group = wave::read_lane(groups.1, nearest);
        for lane in (0..nearest).rev() {
            tuning::unroll_by::<1>();
            before_group = op.combine(before_group, wave::read_lane(groups.1, lane));
        }
        if closes_group {
            let running = op.combine(before_group, group_total);
            publish(self.records, group_record, RUNNING_TOTAL, running);
        }
        op.combine(before_group, in_group)
    }
}
