//! The device functions of `wavesmith-nn`. This crate has no kernels: call them from your own.
//!
//! ```
//! use wavesmith_device::prelude::*;
//! use wavesmith_nn_device::blocks::{Blocks, GROUP, Q4K};
//!
//! /// The greatest weight of each row. The host passes `Weights::as_buffer_of`.
//! #[kernel(workgroup = 64)]
//! pub fn peaks(blocks: &[Wide<u32>], rows: usize, columns: usize, peaks: Disjoint<f32>) {
//!     let weights = Blocks::<Q4K>::new(blocks, rows, columns);
//!     for (row, peak) in peaks {
//!         let groups = (0..columns / GROUP).map(|group| weights.group(row, group).values());
//!         *peak = groups.flatten().fold(f32::MIN, f32::max);
//!     }
//! }
//! ```

#![no_std]
#![deny(unsafe_code)]

mod activation;
#[doc(hidden)]
pub mod attention;
pub mod blocks;
mod digits;
mod norm;
pub mod product;
mod rotary;
mod sample;

pub use activation::Activation;
pub use digits::Digits;
pub use norm::{layer_norm, rms_norm, softmax};
pub use rotary::{Pairing, rotate};
pub use sample::{SAMPLE_WORKGROUP, Sampling, sample};
