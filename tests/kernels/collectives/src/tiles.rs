use wavesmith_device::prelude::*;
use workgroup::{Arrangement, RadixKey};

pub const ITEMS: usize = 4;
pub const MAX_WORKGROUP: usize = 160;
pub const FILL: u16 = 0xffff;

fn arrangement(number: u32) -> Arrangement {
    match number {
        0 => Arrangement::Blocked,
        1 => Arrangement::Striped,
        _ => Arrangement::WaveStriped,
    }
}

/// Loads in one arrangement and stores in another, showing what each work-item held in between.
#[kernel(max_workgroup = MAX_WORKGROUP)]
pub fn move_tile(from: u32, to: u32, x: &[u16], held: Disjoint<[u16; ITEMS]>, out: &[Slot<u16>]) {
    let (from, to) = (arrangement(from), arrangement(to));
    let scratch = lds!(u16; workgroup::exchange_scratch(MAX_WORKGROUP, ITEMS));
    let items = workgroup::exchange(workgroup::load(x, from, FILL), from, to, scratch);
    workgroup::store(out, to, items);
    held.into_iter().for_each(|(_, held)| *held = items);
}

#[kernel(max_workgroup = MAX_WORKGROUP)]
pub fn rank_tile(bits: u32, digits: &[u32], ranks: &[Slot<usize>], runs: &[Slot<[usize; 2]>]) {
    let digits: [u32; ITEMS] = workgroup::load(digits, Arrangement::WaveStriped, 0);
    let record = |digit: usize, run: core::ops::Range<usize>| runs[digit].set([run.start, run.end]);
    let positions = workgroup::radix_rank(digits, bits, lds::dynamic(), record);
    workgroup::store(ranks, Arrangement::WaveStriped, positions);
}

#[kernel(workgroup = 96, K = [i8, f32, u64])]
pub fn sort_tile<K: RadixKey + Element>(keys: &[K], sorted: &[Slot<K>], origins: &[Slot<u16>]) {
    let (blocked, scratch) =
        (Arrangement::Blocked, lds!(u32; workgroup::sort_scratch::<K, u16>(96, ITEMS)));
    let places = blocked.positions::<ITEMS>().map(|position| position as u16);
    let (keys, places) =
        workgroup::sort_pairs(workgroup::load(keys, blocked, K::LAST), places, blocked, scratch);
    workgroup::store(sorted, blocked, keys);
    workgroup::store(origins, blocked, places);
}

#[kernel(workgroup = 128)]
pub fn sort_keys(keys: &[i32], sorted: &[Slot<i32>]) {
    let scratch = lds!(u32; workgroup::sort_scratch::<i32, ()>(128, ITEMS));
    let keys: [i32; ITEMS] = workgroup::load(keys, Arrangement::WaveStriped, i32::LAST);
    let keys = workgroup::sort(keys, Arrangement::WaveStriped, scratch);
    workgroup::store(sorted, Arrangement::WaveStriped, keys);
}

#[kernel(workgroup = 64)]
pub fn sort_descending_by_low_bits(bits: u32, keys: &[u32], sorted: &[Slot<u32>]) {
    let (striped, order) = (Arrangement::Striped, |key: u32| !key.ordered_bits());
    let keys: [u32; 2] = workgroup::load(keys, striped, 0);
    let (keys, _) =
        workgroup::sort_pairs_by_bits(keys, [(); 2], striped, lds::dynamic(), bits, order);
    workgroup::store(sorted, striped, keys);
}
