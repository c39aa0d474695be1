//! N-dimensional arrays on AMD GPUs.
//!
//! ```
//! use wavesmith_array::{Array, Context};
//!
//! let gpu = Context::open()?;
//! let a = Array::from_slice(&gpu, [2, 3], &[1, 2, 3, 4, 5, 6])?;
//! let weights = Array::from_slice(&gpu, [3], &[100, 10, 1])?;
//! assert_eq!(a.mul(&weights)?.sum_axis(1)?.to_vec()?, [123, 456]);
//! # Ok::<(), wavesmith_array::Error>(())
//! ```
//!
//! Operations are queued on the [`Context`]'s stream and return at once. Only those that give
//! values to the host wait, and they report any kernel that failed before them.

mod arithmetic;
mod array;
mod attention;
mod axes;
mod bounds;
mod cast;
mod compare;
mod complex;
mod context;
mod create;
mod element;
mod error;
mod family;
mod gather;
mod histogram;
mod host;
mod join;
mod layout;
mod logic;
mod map;
mod mask;
mod math;
mod memory;
mod movement;
mod multiply;
mod npy;
mod operand;
mod random;
mod range;
mod reduce;
mod scan;
mod scatter;
mod select;
mod sort;
mod sort_axis;
mod sorted;
mod statistics;
pub mod storage;
mod tiled;
mod triangle;
mod view;

pub use array::{Array, View, ViewMut};
pub use attention::Attention;
pub use axes::Axes;
pub use context::Context;
pub use element::{Bitwise, Element, Integer};
pub use error::{Error, Refused, Result};
pub use join::Padding;
pub use multiply::Widening;
pub use ndarray;
pub use operand::{Operand, Operands};
pub use random::Random;
pub use sort_axis::Order;
pub use sorted::Unique;
pub use wavesmith;
/// What an array can hold: `bool`, or any `Pod` type.
pub use wavesmith::Element as Storable;
pub use wavesmith_algorithms::MAX_DIMENSIONS;
pub use wavesmith_device::number::{Cast, Complex, Float, Number, Real, bf16, f16};
pub use wavesmith_device::number::{f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz};
