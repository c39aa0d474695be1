//! Popular `no_std` crates at work in kernels. Each case makes its data from a seed, and gives a
//! hash of every bit of its results.
#![no_std]

/// The name of a kernel that replaces each of some `u64` seeds, and the function that it applies.
pub type Case = (&'static str, fn(u64) -> u64);

/// Makes a kernel of each function, and lists them as `CASES`.
macro_rules! cases {
    ($($name:ident),* $(,)?) => {
        pub(crate) const CASES: &[crate::Case] = &[$((stringify!($name), $name)),*];

        #[cfg(feature = "kernels")]
        pub mod kernels {
            use wavesmith_device::prelude::*;
            $(
                #[kernel(workgroup = 64)]
                pub fn $name(seeds: Disjoint<u64>) {
                    for (_, seed) in seeds {
                        *seed = super::$name(*seed);
                    }
                }
            )*
        }
    };
}

pub mod collections;
mod data;
pub mod geometry;
pub mod hashes;
pub mod maths;
pub mod random;
#[cfg(feature = "slow")]
pub mod slow;
pub mod text;

pub const CASES: &[&[Case]] = &[
    collections::CASES,
    geometry::CASES,
    hashes::CASES,
    maths::CASES,
    random::CASES,
    text::CASES,
    #[cfg(feature = "slow")]
    slow::cryptography::CASES,
    #[cfg(feature = "slow")]
    slow::iterators::CASES,
    #[cfg(feature = "slow")]
    slow::records::CASES,
];
