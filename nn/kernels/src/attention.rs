//! The kernels of attention over a cache.

use crate::rows::store;
use wavesmith_device::prelude::*;
use wavesmith_nn_device::attention::{self, Heads, WORKGROUP};

/// See [`attention::attend`].
#[kernel(workgroup = (WORKGROUP, 1), HEAD = [64, 128])]
pub fn attend<const HEAD: usize>(
    heads: Heads,
    row: &[f32],
    turns: &[[f32; 2]],
    position: &[u32],
    cache: &[Slot<f16>],
    parts: &[Slot<f32>],
) {
    attention::attend::<HEAD>(&heads, ((row, turns), position[0] as usize), cache, parts);
}

/// See [`attention::join`].
#[kernel(workgroup = WORKGROUP, HEAD = [64, 128])]
pub fn join<const HEAD: usize>(
    heads: Heads,
    position: &[u32],
    parts: &[Wide<f32>],
    out: &[Slot<Wide<f32>>],
    digits: &[Slot<u32>],
) {
    attention::join::<HEAD>(&heads, position[0] as usize, parts, |chunk, values| {
        store(values, workgroup::id().x * (heads.size as usize / 4) + chunk, out, digits);
    });
}

/// Puts each row's keys and values in the cache, and its queries in `queries`, which has heads by rows.
/// The grid covers the rows by the elements of all the padded heads.
#[kernel(workgroup = (1, WORKGROUP), HEAD = [64, 128])]
pub fn distribute<const HEAD: usize>(
    heads: Heads,
    first: usize,
    rows: &[f32],
    turns: &[[f32; 2]],
    cache: &[Slot<f16>],
    queries: &[Slot<f16>],
) {
    let (row, item) = (workgroup::id().x, work_item::global_id().y);
    let (head, at) = (item / HEAD, item % HEAD);
    if head < heads.all() {
        let source = (&rows[row * heads.all() * heads.size as usize..], turns);
        let element = heads.element(source, first + row, head, at).cast();
        match head.checked_sub(heads.queries()) {
            Some(head) => cache[heads.place::<HEAD>(head, first + row) + at].set(element),
            None => queries[(head * grid::workgroups().x + row) * HEAD + at].set(element),
        }
    }
}

/// The reverse, for the results of the queries. The grid covers the rows by the elements of those.
#[kernel(workgroup = (1, WORKGROUP), HEAD = [64, 128])]
pub fn collect<const HEAD: usize>(heads: Heads, results: &[f16], rows: &[Slot<f32>]) {
    let (row, item, size) = (workgroup::id().x, work_item::global_id().y, heads.size as usize);
    let (head, at) = (item / HEAD, item % HEAD);
    if head < heads.queries() && at < size {
        let result = results[(head * grid::workgroups().x + row) * HEAD + at];
        rows[(row * heads.queries() + head) * size + at].set(result.to_f32());
    }
}
