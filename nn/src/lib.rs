//! The operations of a language model, on the arrays of `wavesmith-array`.
//!
//! Those of a decoding step write into arrays that you keep, and read the position from a [`Cursor`] on
//! the GPU. So one graph serves every token.
//!
//! ```
//! use wavesmith_nn::array::{Array, Context};
//! use wavesmith_nn::{Activations, Format, Weights};
//!
//! let gpu = Context::open()?;
//! let weights = Weights::new(&gpu, Format::F32, [2, 8], bytemuck::cast_slice(&[0.5_f32; 16]))?;
//! let (x, gain) = (Array::full(&gpu, [1, 8], 3.0)?, Array::full(&gpu, [8], 2.0)?);
//! let (mut normed, mut y) = (Activations::new(&gpu, [1, 8])?, Array::zeros(&gpu, [1, 2])?);
//! normed.set_rms_norm(&x, &gain, 0.0)?;
//! weights.multiply(&mut normed, &mut y)?;
//! assert_eq!(y.to_vec()?, [8.0, 8.0]);
//! # Ok::<(), wavesmith_nn::Error>(())
//! ```

#![forbid(unsafe_code)]

mod activations;
mod cache;
mod cursor;
mod format;
mod functions;
mod gguf;
mod product;
mod rotary;
mod support;
mod weights;

pub use activations::Activations;
pub use cache::{Cache, Heads};
pub use cursor::Cursor;
pub use format::Format;
pub use functions::{gate, softmax};
pub use product::{Finish, Product};
pub use rotary::Rotary;
pub use wavesmith_array::{self as array, Error, Result};
pub use wavesmith_nn_device::{Activation, Pairing, Sampling};
pub use weights::Weights;
