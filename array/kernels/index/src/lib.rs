//! The kernels of `wavesmith-array` that scatter, and that list where a mask is true.

#![no_std]
#![doc(hidden)]

use wavesmith_algorithms::{indexed, kernel_id, strided_kernel};
use wavesmith_device::launch::KernelId;
use wavesmith_device::prelude::*;

strided_kernel!(claim(indexed::Plan, ()) = indexed::claim);

/// See [`indexed::claim`].
pub const CLAIM: KernelId = kernel_id!(claim);

/// A number that atomics add.
pub trait Added {
    /// See [`indexed::add`].
    const KERNEL: KernelId;
}

macro_rules! added {
    ($($name:ident: $type:ty),*) => {$(
        strided_kernel!($name(indexed::Plan, ()) = indexed::add::<$type>);

        impl Added for $type {
            const KERNEL: KernelId = kernel_id!($name);
        }
    )*};
}
added!(add_u32: u32, add_u64: u64, add_f32: f32, add_f64: f64);

const WORKGROUP: usize = 256;
const RUN: usize = 16;
/// The elements of a mask that a workgroup takes.
pub const TILE: usize = WORKGROUP * RUN;

/// Where the calling work-item's run starts, and a bit for each of its elements.
#[inline]
fn own_run(mask: &[bool]) -> (usize, u32) {
    let (start, mut bits) = (workgroup::id().x * TILE + work_item::rank() * RUN, 0);
    let rest = mask.get(start..).unwrap_or_default();
    match rest.first_chunk::<RUN>() {
        Some(run) => tuning::repeat::<RUN>(|index| bits |= u32::from(run[index]) << index),
        None => rest.iter().rev().for_each(|&is_set| bits = bits << 1 | u32::from(is_set)),
    }
    (start, bits)
}

/// Counts the true elements of each tile.
#[kernel(workgroup = WORKGROUP)]
pub fn count_true(mask: &[bool], counts: &[Slot<u64>]) {
    let count = workgroup::sum(own_run(mask).1.count_ones());
    if work_item::rank() == 0 {
        counts[workgroup::id().x].set(count.into());
    }
}

/// Lists the places of the true elements. `ends` is the inclusive scan of the counts.
#[kernel(workgroup = WORKGROUP)]
pub fn list_true(mask: &[bool], ends: &[u64], places: &[Slot<u64>]) {
    let (start, mut bits) = own_run(mask);
    let before = workgroup::id().x.checked_sub(1).map_or(0, |tile| ends[tile]) as usize;
    let mut next = before + workgroup::exclusive_scan(bits.count_ones(), 0, op::Sum) as usize;
    while bits != 0 {
        places[next].set((start + bits.trailing_zeros() as usize) as u64);
        (next, bits) = (next + 1, bits & (bits - 1));
    }
}
