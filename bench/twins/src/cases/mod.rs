//! Each kernel's input, its two launches, and what the CPU says that it gives.

mod bvh;
mod fft;
mod images;
mod matrices;
mod nbody;
mod tables;

use crate::pair::{Counts, Pair};

type Case = fn(&Pair) -> Counts;

pub(crate) const ALL: &[(&str, Case)] = &[
    ("stencil_2d", images::stencil_2d),
    ("stencil_3d", images::stencil_3d),
    ("convolution", images::convolution),
    ("spmv", matrices::spmv),
    ("multiply", matrices::multiply),
    ("nbody", nbody::nbody),
    ("histogram", tables::histogram),
    ("hash_insert", tables::hash_insert),
    ("hash_find", tables::hash_find),
    ("bvh", bvh::bvh),
    ("fft", fft::fft),
];

/// Seeded numbers from 0 to 1.
fn floats(seed: u64, len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.f32()).collect()
}

/// The workgroups that cover a box of elements.
fn covering<const N: usize>(elements: [usize; N], workgroup: [u32; N]) -> [u32; N] {
    std::array::from_fn(|axis| (elements[axis] as u32).div_ceil(workgroup[axis]))
}
