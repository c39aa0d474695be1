//! Tiles: fast matrix products for a whole workgroup, in safe code, on every GPU.
//!
//! A [`Pipeline`] brings [`Tile`]s of two [`Matrix`] views into LDS, and [`Sums`] multiplies them and
//! stores the result. Both factors are given as *lines* by *depth*, so the product is `a × bᵀ`.
//! Whatever lies past the edge of a matrix reads as zero, and is not written.
//!
//! ```
//! use wavesmith_device::prelude::*;
//! use wavesmith_device::tile::{self, ColumnMajor, Matrix, Pipeline, RowMajor, Sums, Tile};
//!
//! const WORKGROUP: usize = 4 * WAVE_SIZE;
//! type Stages = Pipeline<Tile<f16, 64, 64, RowMajor>, Tile<f16, 64, 64, ColumnMajor>, WORKGROUP, 2>;
//! type Results = Sums<f32, 2, 2, 2>;
//!
//! /// The product of a 64×`k` and a `k`×64 matrix, all row-major.
//! #[kernel(workgroup = WORKGROUP)]
//! pub fn product(k: usize, a: &[f16], b: &[f16], out: &[Slot<f32>]) {
//!     let (a, b) = (Matrix::new(a, 64, k, k), Matrix::new(b, k, 64, 64).t());
//!     let lds = lds!(tile::Chunk; Results::lds_len(WORKGROUP, Stages::LDS_LEN));
//!     let mut sums = Results::zero();
//!     let sources = |step| (a.skip(0, 64 * step), b.skip(0, 64 * step));
//!     Stages::run(lds, k.div_ceil(64), sources, |_, a, b| sums.add_product(&a, &b));
//!     sums.store(lds, Matrix::new(out, 64, 64, 64), |_, _, sum| sum);
//! }
//! ```
//!
//! Every work-item of the workgroup must make the same calls with the same arguments, except that
//! a whole wave may leave out a product. Otherwise the results are wrong or the kernel panics.

mod copy;
mod element;
mod held;
mod layout;
mod matrix;
mod order;
mod pipeline;
mod product;
mod rows;
mod schedule;
mod store;
mod strip;
mod sums;

pub use element::TileElement;
pub use held::{Held, Left};
pub use layout::{Chunk, Tile};
pub use matrix::{AnyMajor, ColumnMajor, Major, Matrix, RowMajor};
pub use order::{by_die, order};
pub use pipeline::Pipeline;
pub use rows::Rows;
pub use sums::Sums;

/// For a fast copy on the GPU being compiled for, each row of a matrix must start at a multiple of this many bytes.
pub const ALIGNMENT: usize = crate::arch::staging::CHUNK_ALIGNMENT as usize;
