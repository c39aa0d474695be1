//! Function pointers, trait objects, recursion, and the parts of `core` that need them.
#![no_std]
#![allow(missing_docs)]

/// The name of a kernel that replaces each of some `u64` seeds, and the function that it applies.
pub type Case = (&'static str, fn(u64) -> u64);

/// Makes a kernel of each function, and lists them as `CASES`.
macro_rules! cases {
    ($($name:ident),* $(,)?) => {
        pub const CASES: &[crate::Case] = &[$((stringify!($name), $name)),*];

        pub mod kernels {
            use wavesmith_device::prelude::*;
            $(
                #[kernel(workgroup = 64)]
                pub fn $name(seeds: &[Slot<u64>]) {
                    for i in grid::stride(seeds.len()) {
                        seeds[i].set(super::$name(seeds[i].get()));
                    }
                }
            )*
        }
    };
}

pub mod formatting;
pub mod large;
pub mod limits;
pub mod pointers;
pub mod recursion;
pub mod slices;
pub mod targets;

/// A step of a random sequence, and a hash.
fn mix(state: u64, word: u64) -> u64 {
    let state =
        (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15).wrapping_mul(0xd134_2543_de82_ef95);
    state ^ state >> 29
}

fn digest(words: impl IntoIterator<Item = impl Into<u64>>) -> u64 {
    words.into_iter().map(Into::into).fold(0, mix)
}
