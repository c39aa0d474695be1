//! Kernels whose parameters are not numbers.

use wavesmith_device::prelude::*;

/// Turns each pair round.
#[kernel]
pub fn swap_pairs(pairs: Disjoint<[u32; 2]>) {
    for (_, pair) in pairs {
        *pair = [pair[1], pair[0]];
    }
}

/// `y += x`, four at a time.
#[kernel]
pub fn add_quads(x: &[Wide<u32>], y: Disjoint<Wide<u32>>) {
    for (index, y) in y {
        let (x, old) = (x[index], *y);
        *y = Wide::from_fn(|lane| old[lane] + x[lane]);
    }
}
