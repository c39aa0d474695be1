//! The demo's kernels, all in safe Rust.

#![no_std]
#![forbid(unsafe_code)]

use wavesmith_device::memory::split_wide;
use wavesmith_device::prelude::*;

/// Work-items per workgroup, and so one for each byte value.
pub const WORKGROUP: usize = 256;

/// `y = a * x + y`.
#[kernel(workgroup = WORKGROUP)]
pub fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y = a.mul_add(x[i], *y);
    }
}

/// Visits this work-item's share of a slice, loading 128 bits at a time.
fn for_my_share<T: Element>(elements: &[T], mut visit: impl FnMut(T)) {
    let (head, body, tail) = split_wide(elements);
    for i in grid::stride(body.len()) {
        body[i].load().iter().copied().for_each(&mut visit);
    }
    // Each end is shorter than one load.
    for end in [head, tail] {
        if let Some(&element) = end.get(work_item::global_rank()) {
            visit(element);
        }
    }
}

/// Adds the sum of `x` to `total[0]`.
#[kernel(workgroup = WORKGROUP)]
pub fn sum(x: &[f32], total: &[Atomic<f32>]) {
    let mut mine = 0.0;
    for_my_share(x, |x| mine += x);
    // DPP within each wave, then LDS across the waves.
    let ours = workgroup::sum(mine);
    if work_item::rank() == 0 {
        total[0].fetch_add(ours, Relaxed);
    }
}

/// Adds the number of newlines in `text` to `lines[0]`.
#[kernel(workgroup = WORKGROUP)]
pub fn count_lines(text: &[u8], lines: &[Atomic<u64>]) {
    let mut mine = 0_u64;
    for_my_share(text, |byte| mine += u64::from(byte == b'\n'));
    // The last lane that found any has the wave's total, and a wave with none adds nothing.
    let running = wave::inclusive_scan(mine, op::Sum);
    if let Some(last) = wave::ballot(mine != 0).last() {
        let ours = wave::read_lane(running, last);
        if wave::is_first() {
            lines[0].fetch_add(ours, Relaxed);
        }
    }
}

/// Adds how often each byte occurs in `text` to the 256 `counts`. A workgroup's share must be
/// under 4 GiB.
#[kernel(workgroup = WORKGROUP)]
pub fn histogram(text: &[u8], counts: &[Atomic<u64>]) {
    let (ours, bin) = (lds!([u32; 256]), work_item::rank());
    ours[bin].set(0);
    workgroup::barrier();
    for_my_share(text, |byte| {
        ours[usize::from(byte)].atomic().fetch_add(1, Relaxed);
    });
    workgroup::barrier();
    if let count @ 1.. = ours[bin].get() {
        counts[bin].fetch_add(count.into(), Relaxed);
    }
}
