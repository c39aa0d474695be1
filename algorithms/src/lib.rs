//! Tuned GPU algorithms, generic over element and operation.
//!
//! This crate has no kernels. Its macros compile a function of yours into one, in your own kernel
//! crate, and `wavesmith-array` launches it on arrays.
//!
//! ```
//! fn axpy(x: f32, y: f32, a: f32) -> f32 {
//!     a * x + y
//! }
//!
//! wavesmith_algorithms::map! {
//!     /// `a * x + y`, for each element.
//!     pub Axpy: fn(f32, f32; f32) -> f32 = axpy
//! }
//! ```

#![no_std]

mod agreed;
pub mod attention;
mod choices;
mod chunk;
mod divisor;
pub mod histogram;
#[doc(hidden)]
pub mod indexed;
pub mod launch;
mod look_back;
pub mod map;
pub mod multiply;
pub mod reduce;
mod runs;
pub mod scan;
#[doc(hidden)]
pub mod scan_along;
pub mod select;
pub mod sort;
pub mod transpose;
#[doc(hidden)]
pub mod tuned;
pub mod view;
mod walk;

pub use agreed::Tiling;
pub use chunk::Inputs;

#[doc(hidden)]
pub use wavesmith_device as __device;

/// The most dimensions that an array can have.
pub const MAX_DIMENSIONS: usize = 8;

/// The most inputs of a map or a map-reduce.
pub const MAX_INPUTS: usize = 4;
