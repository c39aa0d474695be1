//! A histogram, and a hash table with linear probing.

use wavesmith_device::prelude::*;

/// The key of a free slot.
pub const EMPTY: u32 = u32::MAX;

/// Counts each value of a byte, first in LDS.
#[kernel(workgroup = 256)]
pub fn histogram(bytes: &[u8], counts: &[Atomic<u32>]) {
    let (bins, own) = (lds!([u32; 256]), work_item::rank());
    bins[own].set(0);
    workgroup::barrier();
    for i in grid::stride(bytes.len()) {
        bins[bytes[i] as usize].atomic().fetch_add(1, Relaxed);
    }
    workgroup::barrier();
    counts[own].fetch_add(bins[own].get(), Relaxed);
}

/// Mixes a key's bits.
pub fn hash(mut key: u32) -> u32 {
    key = (key ^ key >> 16).wrapping_mul(0x85eb_ca6b);
    key = (key ^ key >> 13).wrapping_mul(0xc2b2_ae35);
    key ^ key >> 16
}

/// Adds pairs to a table whose length is a power of two.
#[kernel(workgroup = 256)]
pub fn hash_insert(keys: &[u32], values: &[u32], table: &[Atomic<u32>], stored: &[Slot<u32>]) {
    let i = work_item::global_id().x;
    if i >= keys.len() {
        return;
    }
    let (key, mask) = (keys[i], table.len() - 1);
    let mut slot = hash(key) as usize & mask;
    loop {
        let (Ok(old) | Err(old)) = table[slot].compare_exchange(EMPTY, key, Relaxed);
        if old == EMPTY || old == key {
            stored[slot].set(values[i]);
            return;
        }
        slot = (slot + 1) & mask;
    }
}

/// Each key's value, or [`EMPTY`].
#[kernel(workgroup = 256)]
pub fn hash_find(keys: &[u32], table: &[u32], stored: &[u32], found: Disjoint<u32>) {
    let mask = table.len() - 1;
    for (i, found) in found {
        let key = keys[i];
        let mut slot = hash(key) as usize & mask;
        while table[slot] != key && table[slot] != EMPTY {
            slot = (slot + 1) & mask;
        }
        *found = if table[slot] == key { stored[slot] } else { EMPTY };
    }
}
