//! The random numbers of `wavesmith-array`: Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
//!
//! A block of four words depends only on the seed and its own number, and so not on the GPU.

#![no_std]
#![doc(hidden)]

use core::f64::consts::TAU;
use wavesmith_device::prelude::*;

/// The values that a block gives: one for each word, or for two if they have 8 bytes or are integers.
pub const fn per_block(is_integer: bool, bytes: usize) -> usize {
    if is_integer || bytes == 8 { 2 } else { 4 }
}

#[inline]
fn block(seed: u64, number: u64) -> [u32; 4] {
    let (mut key, mut words) =
        ([seed as u32, (seed >> 32) as u32], [number as u32, (number >> 32) as u32, 0, 0]);
    tuning::repeat::<10>(|_| {
        let [a, b] = [0xd251_1f53 * u64::from(words[0]), 0xcd9e_8d57 * u64::from(words[2])];
        let high = |product: u64| (product >> 32) as u32;
        words = [high(b) ^ words[1] ^ key[0], b as u32, high(a) ^ words[3] ^ key[1], a as u32];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    });
    words
}

/// Writes `values` of each block's bits, which come at the top of a `u64`.
#[inline]
fn fill<T: Number>(
    (seed, first, count): (u64, u64, usize),
    out: &[Slot<T>],
    values: impl Fn([u64; 2]) -> [T; 2],
) {
    for index in grid::stride(out.len().div_ceil(count)) {
        let [a, b, c, d] = block(seed, first.wrapping_add(index as u64)).map(u64::from);
        let pairs = match count {
            2 => [[a << 32 | b, c << 32 | d]; 2],
            _ => [[a << 32, b << 32], [c << 32, d << 32]],
        };
        let pairs: [_; 2] = tuning::array(|pair| values(pairs[pair]));
        tuning::repeat::<4>(|place| {
            if let Some(slot) = out.get(index * count + place).filter(|_| place < count) {
                slot.set(pairs[place / 2][place % 2]);
            }
        });
    }
}

/// As many of the top bits as `T` holds, as a fraction below 1.
#[inline]
fn fraction<T: Float>(bits: u64) -> T {
    let step = T::EPSILON.cast::<f64>() / 2.0;
    let digits = 1023 - (step.to_bits() >> 52);
    match size_of::<T>() {
        8 => ((bits >> (64 - digits)) as f64 * step).cast(),
        _ => ((bits >> (64 - digits)) as u32 as f32 * step as f32).cast(),
    }
}

/// Values from 0 up to but not including 1.
#[kernel(workgroup = 256, T = [f16, bf16, f32, f64])]
pub fn uniform<T: Float>(seed: u64, first: u64, out: &[Slot<T>]) {
    fill((seed, first, per_block(false, size_of::<T>())), out, |bits| bits.map(fraction));
}

/// Values of mean 0 and variance 1, by the method of Box and Muller.
#[kernel(workgroup = 256, T = [f16, bf16, f32, f64])]
pub fn normal<T: Float<Wide: Float>>(seed: u64, first: u64, out: &[Slot<T>]) {
    fill((seed, first, per_block(false, size_of::<T>())), out, |[a, b]| {
        // Unlike a fraction, it is never 0, and keeps its low bits near 0, where the tails come from.
        let share = (a | if size_of::<T>() == 8 { 1 } else { 1 << 31 }).cast::<T::Wide>();
        let share = share * (1.0 / u64::MAX as f64).cast();
        let radius = (share.ln() * (-2.0_f32).cast()).sqrt();
        let (sin, cos) = (fraction::<T::Wide>(b) * TAU.cast()).sin_cos();
        [T::narrow(radius * cos), T::narrow(radius * sin)]
    });
}

/// Integers from `low` to `low + reach`, wrapping.
#[kernel(workgroup = 256, T = [u8, u16, u32, u64])]
pub fn integers<T: Real>(seed: u64, first: u64, low: u64, reach: u64, out: &[Slot<T>]) {
    let scaled = |bits: u64| ((u128::from(bits) * (u128::from(reach) + 1)) >> 64) as u64;
    fill((seed, first, per_block(true, size_of::<T>())), out, |bits| {
        bits.map(|bits| low.wrapping_add(scaled(bits)).cast())
    });
}
