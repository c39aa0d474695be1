//! Kernels that LLVM gets wrong when the cures are off. A comment marks each line at fault.

use crate::orders::dawdle;
use wavesmith_device::{prelude::*, println};

wavesmith_device::statics! {
    pub static BRIGHTNESS: Global<u32> = 0;
}

pub type Level = u8;

/// Nearly `level * gain / 255`.
fn scale(level: u8, gain: u8) -> u32 {
    (level as u32 * gain as u32 + ((level as u32 * gain as u32) >> 8)) >> 8 // at fault: scale
}

/// Too high by one for some large words.
fn quotient(word: u32, by: u8) -> u32 {
    let (low, by) = (word & 0xff_ffff, u32::from(by));
    low / by // at fault: quotient
}

#[kernel(workgroup = 64)]
pub fn dim(levels: &[u8], gains: &[u8], sums: Disjoint<u32>, dimmed: Disjoint<Level>) {
    for (i, sum) in sums {
        *sum = u32::from(levels[i]) + u32::from(gains[i]);
    }
    for (i, out) in dimmed {
        *out = scale(levels[i], gains[i]) as u8;
    }
}

#[kernel(workgroup = 64, literal)]
pub fn dim_literally(levels: &[u8], gains: &[u8], dimmed: Disjoint<u8>) {
    for (i, out) in dimmed {
        *out = scale(levels[i], gains[i]) as u8;
    }
}

#[kernel(workgroup = 64)]
pub fn add_brightness(levels: &[u8], gains: &[u8]) {
    for i in grid::stride(levels.len()) {
        BRIGHTNESS.atomic().fetch_add(scale(levels[i], gains[i]), Relaxed);
    }
}

#[kernel(workgroup = 64)]
pub fn print_dimmed(levels: &[u8], gains: &[u8]) {
    for i in grid::stride(levels.len()) {
        println!("{}", scale(levels[i], gains[i]));
    }
}

#[kernel(workgroup = 64)]
pub fn append_dimmed(levels: &[u8], gains: &[u8], len: &[Atomic<u32>], list: &[Slot<u32>]) {
    for i in grid::stride(levels.len()) {
        list[len[0].fetch_add(1, Relaxed) as usize].set(scale(levels[i], gains[i]));
    }
}

/// Panics on one line if the quotient is `first`, and on another if it is `second`.
#[kernel(workgroup = 64)]
pub fn refuse(words: &[u32], by: &[u8], first: u32, second: u32) {
    for i in grid::stride(words.len()) {
        let found = quotient(words[i], by[i]);
        assert!(found != first); // the first refusal
        assert!(found != second); // the second refusal
    }
}

/// The remainder that goes with a quotient that is too high is far outside the table.
#[kernel(workgroup = 64)]
pub fn look_up(words: &[u32], by: u8, table: &[u32], out: Disjoint<u32>) {
    let table = &table[..by.into()];
    for (i, out) in out {
        let index = (words[i] & 0xff_ffff) as usize;
        *out = table[index % table.len()]; // at fault: look_up
    }
}

#[kernel(workgroup = 64)]
pub fn wait_for(words: &[u32], by: &[u8], flag: &[Atomic<u32>]) {
    for i in grid::stride(words.len()) {
        while flag[0].load(Relaxed) != quotient(words[i], by[i]) {}
    }
}

/// Each lane's addition is too small to count, and a wave's sum is not.
#[kernel(workgroup = 64)]
pub fn trickle(total: &[Atomic<f32>], drop: f32, delays: Disjoint<u32>) {
    dawdle(delays);
    total[0].fetch_add(drop, Relaxed); // at fault: trickle
}
