//! Sorting short rows in LDS, with a bitonic network. Ties go by place, which makes it stable.

use super::{Bits, KeyOrder};
use wavesmith_device::bytemuck::Zeroable;
use wavesmith_device::prelude::*;

/// The keys of a work-item, once each row is padded to a power of two.
pub const KEYS: usize = 4;
/// The work-items in the workgroups of the two kernels. No row is longer than a workgroup's keys.
pub const SMALL: usize = 256;
/// See [`SMALL`].
pub const LARGE: usize = 1024;

/// The workgroups of this size for `rows` rows of `len`, which is not 0.
pub fn workgroups(workgroup: usize, rows: usize, len: usize) -> usize {
    rows.div_ceil(KEYS * workgroup / len.next_power_of_two())
}

/// How rows are sorted.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "wavesmith_device::bytemuck")]
#[repr(C)]
pub struct Rows {
    /// The keys in each.
    pub len: u32,
    /// How many of each are written.
    pub kept: u32,
    /// 1 for the greatest first, and else 0.
    pub descends: u32,
}

/// Writes the first keys of each row to `sorted`, and where in its row each was to `places`. Either may be empty.
#[inline]
pub fn sort<K: Bits, const WORKGROUP: usize>(
    order: KeyOrder,
    Rows { len, kept, descends }: Rows,
    keys: &[K],
    (sorted, places): (&[Slot<K>], &[Slot<u64>]),
) {
    let (ranks, origins) = (lds!(K; KEYS * WORKGROUP), lds!(u16; KEYS * WORKGROUP));
    let tile = KEYS * WORKGROUP;
    let (len, bits) = (len as usize, len.next_power_of_two().ilog2());
    let (side, first_row) = (1 << bits, workgroup::id().x * (tile >> bits));
    // Where a slot's row starts, and its column, if it is not padding.
    let place_of = |slot: usize| {
        let (start, column) = ((first_row + (slot >> bits)) * len, slot & (side - 1));
        (column < len && start < keys.len()).then_some((start, column))
    };
    for slot in (work_item::rank()..tile).step_by(WORKGROUP) {
        let rank = place_of(slot).map_or(K::GREATEST, |(start, column)| {
            let [rank] = order.ranks([keys[start + column]]);
            if descends != 0 { !rank } else { rank }
        });
        ranks[slot].set(rank);
        origins[slot].set((slot & (side - 1)) as u16);
    }
    for merged in 1..=bits {
        for apart in (0..merged).rev() {
            workgroup::barrier();
            for pair in (work_item::rank()..tile / 2).step_by(WORKGROUP) {
                let low = (pair + (pair >> apart << apart)) % tile;
                let high = (low | 1 << apart) % tile;
                let get = |slot: usize| (ranks[slot].get(), origins[slot].get());
                let (a, b) = (get(low), get(high));
                let is_rising = low & (1 << merged) & (side - 1) == 0;
                if (a > b) == is_rising {
                    let set = |slot: usize, (rank, origin)| {
                        ranks[slot].set(rank);
                        origins[slot].set(origin);
                    };
                    set(low, b);
                    set(high, a);
                }
            }
        }
    }
    workgroup::barrier();
    for slot in (work_item::rank()..tile).step_by(WORKGROUP) {
        let Some((start, column)) = place_of(slot) else { continue };
        let (origin, to) = (
            usize::from(origins[slot].get()),
            (first_row + (slot >> bits)) * kept as usize + column,
        );
        if column >= kept as usize {
            continue;
        }
        if let Some(slot) = sorted.get(to) {
            slot.set(keys[start + origin]);
        }
        if let Some(slot) = places.get(to) {
            slot.set(origin as u64);
        }
    }
}
