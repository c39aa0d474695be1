//! Right kernels whose results depend on the order of waves and lanes.

use wavesmith_device::{prelude::*, println, stop_if_panicked};

/// Works for as many rounds as each element says. A literal build takes longer over it, so that
/// its waves come out in another order.
pub(crate) fn dawdle(delays: Disjoint<u32>) {
    for (_, delay) in delays {
        *delay =
            (0..*delay).fold(1, |state: u32, round| (state << 3).wrapping_add(round) ^ state >> 5);
    }
}

#[kernel(workgroup = 256)]
pub fn keep_odd(delays: Disjoint<u32>, x: &[u32], len: &[Atomic<u32>], kept: &[Slot<u32>]) {
    dawdle(delays);
    for i in grid::stride(x.len()).filter(|&i| x[i] % 2 == 1) {
        kept[len[0].fetch_add(1, Relaxed) as usize].set(x[i]);
    }
}

#[kernel(workgroup = 256)]
pub fn sum_into_bins(delays: Disjoint<u32>, x: &[f32], bins: &[Atomic<f32>]) {
    dawdle(delays);
    for i in grid::stride(x.len()) {
        bins[i % bins.len()].fetch_add(x[i], Relaxed);
    }
}

/// A hash set with linear probing, of keys that are not zero.
#[kernel(workgroup = 256)]
pub fn insert(delays: Disjoint<u32>, keys: &[u32], table: &[Atomic<u32>]) {
    dawdle(delays);
    for i in grid::stride(keys.len()) {
        let mut at = keys[i] as usize % table.len();
        while table[at].compare_exchange(0, keys[i], Relaxed).is_err_and(|held| held != keys[i]) {
            at = (at + 1) % table.len();
        }
    }
}

/// Links the work-items, counted from 1, into a list.
#[kernel(workgroup = 256)]
pub fn link(delays: Disjoint<u32>, head: &[Atomic<u32>], next: Disjoint<u32>) {
    dawdle(delays);
    for (i, next) in next {
        *next = head[0].swap(i as u32 + 1, Relaxed);
    }
}

/// A race, which only the sanitizer minds.
#[kernel(workgroup = 256)]
pub fn write_last(delays: Disjoint<u32>, last: &[Slot<u32>]) {
    dawdle(delays);
    last[work_item::rank() % last.len()].set(work_item::rank() as u32 + 1);
}

/// Each wave takes a ticket, waits for the sum of those before, and passes it on with its own value.
#[kernel(workgroup = 256)]
pub fn look_back(delays: Disjoint<u32>, ticket: &[Atomic<u32>], sums: &[Atomic<u32>]) {
    let mut turn = 0;
    if wave::lane() == 0 {
        turn = ticket[0].fetch_add(1, Relaxed) as usize;
    }
    dawdle(delays);
    if wave::lane() == 0 {
        while sums[turn].load(Acquire) == 0 {
            stop_if_panicked();
        }
        let own = (work_item::rank() / WAVE_SIZE) as u32 + 1;
        sums[turn + 1].store(sums[turn].load(Relaxed) + own, Release);
    }
}

#[kernel(workgroup = 256)]
pub fn roll_call(delays: Disjoint<u32>, names: &[u32]) {
    dawdle(delays);
    for i in grid::stride(names.len()) {
        match names[i] % 2 {
            0 => println!("{} is even", names[i]),
            _ => println!("{} is odd", names[i]),
        }
    }
}
