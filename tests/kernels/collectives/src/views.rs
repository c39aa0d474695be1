//! Each kernel adds a mark to the elements that it is given, so a second visit shows.

use wavesmith_device::memory::{load_array, store_array};
use wavesmith_device::prelude::*;
use wavesmith_device::view::{
    Chunks, Disjoint2d, PerWave, PerWorkItem, PerWorkgroup, RowOwner, Rows, Tiles,
};

pub fn mark(row: usize, column: usize) -> u32 {
    (row * 1000 + column + 1) as u32
}

#[kernel]
pub fn mark_elements(out: Disjoint<u32>) {
    for (i, out) in out {
        *out += mark(0, i);
    }
}

#[kernel]
pub fn mark_matrix(mut out: Disjoint2d<u32>) {
    for ((row, column), out) in out.iter_mut() {
        *out += mark(row, column);
    }
}

#[kernel(Owner = [PerWorkItem, PerWave, PerWorkgroup])]
pub fn mark_rows<Owner: RowOwner>(out: Rows<u32, Owner>) {
    for (row, elements) in out {
        for (column, out) in elements {
            *out += mark(row, column);
        }
    }
}

#[kernel]
pub fn mark_tiles(out: Tiles<u32, 5, 24>) {
    for mut tile in out {
        let (top, left) = tile.origin();
        for ((row, column), out) in tile.iter_mut() {
            *out += mark(top + row, left + column);
        }
    }
}

/// Adds the first six elements of `x`, or zeros, to the first six of each row.
#[kernel]
pub fn add_to_row_starts(x: &[u32], out: Rows<u32, PerWorkItem>) {
    for (_, row) in out {
        let row = row.into_slice();
        let (x, old): ([u32; 6], [u32; 6]) = (load_array(x, 0), load_array(row, 0));
        store_array::<u32, 6>(row, core::array::from_fn(|i| old[i] + x[i]));
    }
}

fn xor_into<T: Element + core::ops::BitXor<Output = T>, const N: usize>(x: &[T], y: Chunks<T, N>) {
    let (chunks, ends) = y.split();
    for (i, y) in chunks {
        let x: [T; N] = load_array(&x[i..i + N], T::zeroed());
        *y = core::array::from_fn(|i| y[i] ^ x[i]);
    }
    for (i, y) in ends {
        *y = *y ^ x[i];
    }
}

#[kernel]
pub fn xor_words(x: &[u32], y: Chunks<u32, 4>) {
    xor_into(x, y);
}

#[kernel]
pub fn xor_bytes(x: &[u8], y: Chunks<u8, 16>) {
    xor_into(x, y);
}

#[kernel]
pub fn xor_flags(x: &[bool], y: Chunks<bool, 6>) {
    xor_into(x, y);
}

#[kernel(workgroup = (256, 1))]
pub fn transpose(x: &[u32], out: Tiles<u32, 32, 32>) {
    let (staged, (height, _)) = (lds!([[u32; 33]; 32]), out.shape());
    for mut tile in out {
        let ((top, left), (rows, columns)) = (tile.origin(), tile.shape());
        for (column, row) in workgroup::stride(32 * 32).map(|i| (i / 32, i % 32)) {
            if row < rows && column < columns {
                staged[row][column].set(x[(left + column) * height + top + row]);
            }
        }
        workgroup::barrier();
        tile.iter_mut().for_each(|((row, column), out)| *out = staged[row][column].get());
        workgroup::barrier();
    }
}
