//! A sparse and a dense product.

use wavesmith_device::prelude::*;

/// The side of a workgroup's tile.
pub const TILE: usize = 16;

/// `y = A x`, for a matrix in compressed rows.
#[kernel(workgroup = 256)]
pub fn spmv(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: Disjoint<f32>) {
    for (row, y) in y {
        let mut sum = 0.0;
        for j in starts[row] as usize..starts[row + 1] as usize {
            sum += values[j] * x[columns[j] as usize];
        }
        *y = sum;
    }
}

/// `c = a b`, where `a` is `m` by `k` and `b` is `k` by `n`.
#[kernel(workgroup = (TILE, TILE))]
pub fn multiply(m: usize, n: usize, k: usize, a: &[f32], b: &[f32], c: &[Slot<f32>]) {
    let (a_tile, b_tile) = (lds!([[f32; TILE]; TILE]), lds!([[f32; TILE]; TILE]));
    let (x, y) = (work_item::id().x, work_item::id().y);
    let (column, row) = (work_item::global_id().x, work_item::global_id().y);
    let mut sum = 0.0;
    for tile in 0..k.div_ceil(TILE) {
        let (a_column, b_row) = (tile * TILE + x, tile * TILE + y);
        a_tile[y][x].set(if row < m && a_column < k { a[row * k + a_column] } else { 0.0 });
        b_tile[y][x].set(if b_row < k && column < n { b[b_row * n + column] } else { 0.0 });
        workgroup::barrier();
        for i in 0..TILE {
            sum += a_tile[y][i].get() * b_tile[i][x].get();
        }
        workgroup::barrier();
    }
    if row < m && column < n {
        c[row * n + column].set(sum);
    }
}
