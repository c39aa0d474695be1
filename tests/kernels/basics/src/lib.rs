//! Ordinary Rust that the link stage has to get right.

#![no_std]

use wavesmith_device::bytemuck::Zeroable;
use wavesmith_device::prelude::*;

/// A parameter with mixed field sizes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "wavesmith_device::bytemuck")]
#[repr(C)]
pub struct Line {
    /// The value at 0.
    pub offset: u64,
    /// The step.
    pub slope: u32,
    /// Indexed at run time.
    pub wobble: [u8; 4],
}

/// Takes every kind of value.
#[kernel]
pub fn values(small: u8, line: Line, negate: bool, half: i16, out: Disjoint<i64>) {
    for (i, out) in out {
        let y = line.offset + u64::from(line.slope) * i as u64 + u64::from(line.wobble[i % 4]);
        *out = if negate { -(y as i64) } else { y as i64 } + i64::from(small) + i64::from(half);
    }
}

/// Writes this work-item's value into one tile, and gives that tile.
fn stage<T: Pod>(value: T) -> &'static Lds<[T; 64]> {
    let tile = lds!([T; 64]);
    tile[work_item::rank()].set(value);
    tile
}

/// Four tiles at once: one function with two types, and two declarations of one type.
#[kernel(workgroup = 64)]
pub fn tiles(out: Disjoint<[u32; 4]>) {
    let me = work_item::rank();
    let (unsigned, signed) = (stage(me as u32), stage(100 + me as i32));
    let (first, second) = (lds!([u32; 64]), lds!([u32; 64]));
    first[me].set(200 + me as u32);
    second[me].set(300 + me as u32);
    workgroup::barrier();
    let you = 63 - me;
    for (_, out) in out {
        *out = [unsigned[you].get(), signed[you].get() as u32, first[you].get(), second[you].get()];
    }
}

/// Work-item 70 of workgroup 1 panics in the way that `how` picks, between two barriers.
#[kernel(workgroup = 128)]
pub fn fail(how: u32, n: usize, x: &[u32], out: Disjoint<u32>) {
    workgroup::barrier();
    let value = match how {
        _ if work_item::global_rank() != 198 => 1,
        0 => x[n],
        1 => x[..n].len() as u32,
        2 => x[n - 7..1].len() as u32,
        3 => x.get(n).copied().expect("no such element"),
        4 => u8::try_from(n << 8).unwrap().into(),
        5 => how / (n as u32 - 9),
        6 => panic!("{n} is formatted"),
        _ => 1,
    };
    workgroup::barrier();
    out.into_iter().for_each(|(_, out)| *out = value);
}

/// Lane 0 should raise the flag that the rest of its wave waits for, but its index is bad.
#[kernel(workgroup = 32)]
pub fn panic_then_wait(index: usize, flags: &[Atomic<u32>]) {
    if work_item::rank() == 0 {
        flags[index].store(1, Relaxed);
    }
    wave::barrier();
    while flags[0].load(Relaxed) == 0 {}
}

fn total(x: &[u32], y: &[u32], i: usize) -> u128 {
    let mut total = 0;
    for side in [x, y] {
        if let Some(&value) = side.get(i) {
            total += u128::from(value);
        }
    }
    total
}

/// Iterators, wide division and a constant trait object, none of which may need scratch.
#[kernel(workgroup = 64)]
pub fn ordinary(x: &[u32], y: &[u32], out: Disjoint<u64>) {
    let halve: &dyn Fn(u64) -> u64 = &|value| value / 2;
    for (i, out) in out {
        *out = halve(((total(x, y, i) << 70) / (u128::from(x[0]) << 64 | 1)) as u64);
    }
}

/// A lock made of `core`'s own atomics and fences, which the sanitizer must be told about.
#[kernel(workgroup = 64)]
pub fn locked_count(count: &[Slot<u32>]) {
    use core::sync::atomic::{AtomicBool, Ordering, fence};
    static LOCKED: AtomicBool = AtomicBool::new(false);
    if work_item::rank() == 0 {
        while LOCKED.swap(true, Ordering::Relaxed) {}
        fence(Ordering::Acquire);
        count[0].set(count[0].get() + 1);
        LOCKED.store(false, Ordering::Release);
    }
}
