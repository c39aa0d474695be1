use wavesmith_device::memory::{self, split_wide};
use wavesmith_device::prelude::*;

fn mirrored<T: Pod, const N: usize>(value: T) -> T {
    let tile = lds!(T; 2 * N);
    tile[work_item::rank()].set(value);
    workgroup::barrier();
    tile[2 * N - 1 - work_item::rank()].get()
}

/// Two instantiations and two declarations, all live at once.
#[kernel(workgroup = 96)]
pub fn separate_tiles(x: &[u32], out: Disjoint<[u32; 4]>) {
    let (first, second, rank) = (lds!([u32; 96]), lds!([[u32; 32]; 3]), work_item::rank());
    for (i, out) in out {
        first[rank].set(x[i] + 1);
        second[rank / 32][rank % 32].set(x[i] + 2);
        let (narrow, wide) = (mirrored::<u16, 48>(x[i] as u16), mirrored::<u64, 48>(x[i].into()));
        let (next, row) = ((rank + 1) % 96, second[2].get());
        *out = [narrow.into(), wide as u32, first[next].get(), row[0] + row[31]];
    }
}

#[kernel(workgroup = 64)]
pub fn reverse_in_dynamic_lds(x: &[u16], out: Disjoint<u16>, len: &[Slot<usize>]) {
    let (guard, tile) = (lds!([u16; 3]), lds::dynamic::<u16>());
    if work_item::rank() == 0 {
        guard.set([7, 8, 9]);
    }
    for i in workgroup::stride(x.len()) {
        tile[i].set(x[i]);
    }
    workgroup::barrier();
    for (i, out) in out {
        *out = tile[x.len() - 1 - i].get();
    }
    if work_item::rank() == 63 {
        len[0].set(tile.len() + guard.iter().map(|slot| usize::from(slot.get())).sum::<usize>());
    }
}

#[kernel(workgroup = 128)]
pub fn missing_barrier(out: Disjoint<u32>) {
    let tile = lds!([u32; 128]);
    for (i, out) in out {
        tile[i].set(i as u32);
        *out = tile[127 - i].get();
    }
}

/// The optimiser knows that nothing wrote this LDS, and still has to keep the bounds check.
#[kernel(workgroup = 64)]
pub fn index_with_unwritten_lds(atomically: bool, x: &[u32], out: Disjoint<u32>) {
    let (plain, atomic) = (lds!(u32), lds!(u32));
    for (_, out) in out {
        let index = if atomically { atomic.atomic().load(Relaxed) } else { plain.get() };
        *out = x[index as usize];
    }
}

/// Reads LDS 128 bits at a time, `skip` words in.
#[kernel(workgroup = 64)]
pub fn wide_lds(skip: usize, x: &[u32], out: Disjoint<Wide<u32>>) {
    let tile = lds!(u32; 256);
    for i in workgroup::stride(256) {
        tile[i].set(x[i]);
    }
    workgroup::barrier();
    let wides = Lds::cast_slice(&tile[skip..]);
    for (i, out) in out {
        out.store(wides[i].get());
    }
}

#[kernel(workgroup = 64)]
pub fn scatter(x: &[[u8; 3]], places: &[u32], out: &[Slot<[u8; 3]>]) {
    for i in grid::stride(x.len()) {
        out[places[i] as usize].set(x[i]);
    }
}

#[kernel(workgroup = 64, T = [u8, u32])]
pub fn wide_sum<T: Element + Into<u64>>(x: &[T], sum: &[Atomic<u64>]) {
    let total = |values: &[T]| values.iter().map(|&value| value.into()).sum::<u64>();
    let (head, body, tail) = split_wide(x);
    let mut mine = grid::stride(body.len()).map(|i| total(&body[i].load())).sum();
    if work_item::global_rank() == 0 {
        mine += total(head) + total(tail);
    }
    sum[0].fetch_add(mine, Relaxed);
}

#[kernel(workgroup = 64)]
pub fn stream(x: &[Wide<f32>], y: Disjoint<Wide<f32>>) {
    for (i, y) in y {
        memory::store_nontemporal(y, memory::load_nontemporal(&x[i]).map(|x| x + 1.0));
    }
}
