//! Recursion up to and past the end of the stack, and around barriers.

use crate::mix;
use wavesmith_device::prelude::*;

/// Takes at least 64 bytes for each level.
pub fn descend(outer: &[u64; 8], depth: u32) -> u64 {
    let mut own = *outer;
    own[depth as usize % 8] = mix(outer[0], depth.into());
    let below = if depth == 0 { 0 } else { descend(&own, depth - 1) }; // overflows
    own.into_iter().fold(below, mix)
}

#[kernel(workgroup = 64, stack = 12 << 10)]
pub fn large_stack(depths: &[u32], out: Disjoint<u64>) {
    for (i, out) in out {
        *out = descend(&[1; 8], depths[i]);
    }
}

#[kernel(workgroup = 64, stack = 512)]
pub fn small_stack(depths: &[u32], out: Disjoint<u64>) {
    for (i, out) in out {
        *out = descend(&[1; 8], depths[i]);
    }
}

#[kernel(workgroup = 64, stack = 16)]
pub fn no_room_to_sort(rows: Disjoint<[u32; 200]>) {
    for (_, row) in rows {
        row.sort_unstable(); // too deep
    }
}

#[kernel(workgroup = 1)]
pub fn sort_in_place(rows: Disjoint<[u32; 5000]>) {
    for (_, row) in rows {
        row.sort_unstable();
    }
}

fn sum_by_halves(sums: &[Lds<u32>], width: usize, rank: usize) {
    if width < sums.len() {
        sum_by_halves(sums, 2 * width, rank);
        if rank < width {
            sums[rank].set(sums[rank].get() + sums[rank + width].get());
        }
        workgroup::barrier();
    }
}

#[kernel(workgroup = 128)]
pub fn barriers_in_recursion(values: &[Slot<u32>]) {
    let (sums, rank) = (lds!([u32; 128]), work_item::rank());
    sums[rank].set(values[rank].get());
    workgroup::barrier();
    sum_by_halves(&sums[..values.len()], 1, rank);
    values[rank].set(sums[0].get());
}

fn count_lanes(depth: u32) -> u32 {
    let below = if depth > 0 { count_lanes(depth - 1) } else { 0 }; // diverges
    below * 3 + wave::ballot(true).count() as u32
}

#[kernel(workgroup = 32)]
pub fn votes_in_recursion(depths: Disjoint<u32>) {
    for (_, depth) in depths {
        *depth = count_lanes(*depth);
    }
}
