//! Kernels with a planted fault. With `plant` zero, each is its own correct twin.
//!
//! The tests find the lines that reports must name by the comments at their ends.

#![no_std]

use wavesmith_device::memory::fence;
use wavesmith_device::prelude::*;

/// Reverses a workgroup's ranks through LDS, with no barrier.
#[kernel(workgroup = 128)]
pub fn lds_race(out: &[Slot<u32>], _: &[Atomic<u32>], plant: u32) {
    let (tile, rank) = (lds!([u32; 128]), work_item::rank());
    tile[rank].set(rank as u32); // lds write
    if plant == 0 {
        workgroup::barrier();
    }
    out[rank].set(tile[127 - rank].get()); // lds read
}

/// Two waves write alternate bytes, or the same ones.
#[kernel(workgroup = 128)]
pub fn byte_race(out: &[Slot<u32>], _: &[Atomic<u32>], plant: u32) {
    let rank = work_item::rank();
    let byte = rank % 64 * 2 + if plant == 0 { rank / 64 } else { 0 };
    Slot::cast_slice::<u8>(out)[byte].set(1); // byte write
}

/// Each workgroup adds one to what the one before it left, which a flag announces. The faults
/// leave out the release, leave out the acquire, and narrow the scope of the poll.
#[kernel(workgroup = 128)]
pub fn chain(out: &[Slot<u32>], flags: &[Atomic<u32>], plant: u32) {
    let (group, rank) = (workgroup::rank(), work_item::rank());
    if rank == 0 && group > 0 {
        if plant == 3 {
            while flags[group - 1].load((Relaxed, Scope::Workgroup)) == 0 {} // narrow poll
        } else {
            while flags[group - 1].load(Relaxed) == 0 {}
        }
        if plant != 2 {
            fence(Acquire);
        }
    }
    workgroup::barrier();
    let before = if group > 0 { out[group * 128 - 1 - rank].get() } else { 0 }; // chain read
    out[group * 128 + rank].set(before + 1); // chain write
    workgroup::barrier();
    if rank == 0 && plant == 1 {
        flags[group].store(1, Relaxed);
    } else if rank == 0 {
        flags[group].store(1, Release);
    }
}

/// The last workgroup to finish adds up the others' results. The fault is a relaxed counter.
#[kernel(workgroup = 128)]
pub fn last_sums(out: &[Slot<u32>], counter: &[Atomic<u32>], plant: u32) {
    let (group, groups) = (workgroup::rank(), grid::workgroups().x as usize);
    if work_item::rank() != 0 {
        return;
    }
    out[group].set(group as u32); // partial write
    let before =
        if plant == 0 { counter[0].fetch_add(1, AcqRel) } else { counter[0].swap(1, Relaxed) };
    if before as usize == groups - 1 || plant != 0 && before != 0 {
        out[groups].set((0..groups).map(|group| out[group].get()).sum()); // partial read
    }
}

/// One wave hands a value to another through an LDS flag. The fault is a relaxed flag.
#[kernel(workgroup = 128)]
pub fn handshake(out: &[Slot<u32>], _: &[Atomic<u32>], plant: u32) {
    let (cells, rank) = (lds!([u32; 2]), work_item::rank());
    if rank == 0 {
        cells[0].set(0);
    }
    workgroup::barrier();
    if rank == 127 {
        cells[1].set(7); // handshake write
        if plant == 0 {
            fence((Release, Scope::Workgroup));
        }
        cells[0].atomic().store(1, Relaxed);
    } else if rank == 0 {
        while cells[0].atomic().load(Acquire) == 0 {}
        out[0].set(cells[1].get()); // handshake read
    }
}

/// Workgroups count in one word, with atomics that are too narrow for that.
#[kernel(workgroup = 128)]
pub fn narrow_atomic(_: &[Slot<u32>], counter: &[Atomic<u32>], plant: u32) {
    if plant == 0 {
        counter[work_item::rank() % 2].fetch_add(1, Relaxed);
    } else {
        counter[work_item::rank() % 2].fetch_add(1, (Relaxed, Scope::Workgroup)); // narrow add
    }
}

/// Writes one element past the end, behind the bounds check's back.
#[kernel(workgroup = 128)]
pub fn overrun(out: &[Slot<u32>], _: &[Atomic<u32>], plant: u32) {
    let index = out.len() - 128 + work_item::rank() + plant as usize;
    // SAFETY: it is in bounds without the planted fault.
    unsafe { out.get_unchecked(index) }.set(1); // overrun
}
