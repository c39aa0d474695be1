//! A function too large to copy to every place that calls it.

use crate::mix;
use wavesmith_device::prelude::*;

cases!(many_copies);

macro_rules! eight_times {
    ($step:expr) => {{
        $step;
        $step;
        $step;
        $step;
        $step;
        $step;
        $step;
        $step
    }};
}

fn stir(state: &mut [u32; 2], keys: &[u32]) {
    eight_times!(eight_times!({
        state[0] = state[0].rotate_left(5).wrapping_add(state[1]) ^ keys[0];
        state[1] = state[1].wrapping_mul(0x0101_0193) ^ (state[0] >> 3) ^ state[1].rotate_right(9);
    }));
}

fn stir_often(x: u64, keys: &[u32]) -> u64 {
    let mut state = [x as u32, (x >> 32) as u32];
    eight_times!(eight_times!(stir(&mut state, keys)));
    mix(state[0].into(), state[1].into())
}

fn many_copies(x: u64) -> u64 {
    stir_often(x, &[77])
}

/// Work-item 70 passes no keys.
#[kernel(workgroup = (8, 16))]
pub fn panics_in_a_call(keys: &[u32], out: &[Slot<u64>]) {
    let rank = work_item::rank();
    out[rank].set(stir_often(1, &keys[..usize::from(rank != 70)]));
}
