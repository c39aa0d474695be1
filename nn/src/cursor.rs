//! Where a sequence has got to, and choosing how it goes on.

use crate::support::{module, require};
use crate::{Result, Sampling};
use wavesmith::Grid;
use wavesmith_array::storage::Storage;
use wavesmith_array::{Array, Context};
use wavesmith_nn_kernels::rows;

/// A sequence's latest token and its position. They are on the GPU, so a graph can read and change them.
///
/// ```
/// use wavesmith_nn::array::{Array, Context};
/// use wavesmith_nn::{Cursor, Sampling};
///
/// let gpu = Context::open()?;
/// let mut cursor = Cursor::new(&gpu)?;
/// cursor.sample(&Array::from_slice(&gpu, [3], &[0.1, 0.7, 0.2])?, Sampling::GREEDY)?;
/// assert_eq!((cursor.token().to_vec()?, cursor.position().to_vec()?), (vec![1], vec![1]));
/// # Ok::<(), wavesmith_nn::Error>(())
/// ```
#[derive(Debug)]
pub struct Cursor {
    token: Array<u32>,
    position: Array<u32>,
}

impl Cursor {
    /// Token 0 at position 0.
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self { token: Array::zeros(context, [1])?, position: Array::zeros(context, [1])? })
    }

    /// The token, as an array of one.
    pub fn token(&self) -> &Array<u32> {
        &self.token
    }

    /// Its position, as an array of one.
    pub fn position(&self) -> &Array<u32> {
        &self.position
    }

    /// Queues moving it.
    pub fn set(&mut self, token: u32, position: u32) -> Result<()> {
        self.token.fill(token)?;
        self.position.fill(position)
    }

    /// Queues choosing the next token from its contiguous logits, and moving on to that. The choice depends only
    /// on those, the sampling and the position, so it is the same on every GPU.
    pub fn sample(
        &mut self,
        logits: &Array<f32, impl Storage<f32>>,
        sampling: Sampling,
    ) -> Result<()> {
        let shape = logits.shape();
        require!(
            shape.last() == Some(&logits.len()) && (1..1 << 32).contains(&logits.len()),
            "a token is chosen from one row of fewer than 2^32 logits, and not from shape {shape:?}"
        );
        require!(
            sampling.is_valid(),
            "cannot choose by {sampling:?}: the temperature must be finite and not negative, and `top_p` from 0 to 1"
        );
        let (module, Self { token, position }) = (module(self.token.context())?, self);
        Ok(rows::sample(
            &module,
            Grid::workgroups(1),
            sampling,
            &logits.as_buffer()?,
            token,
            position,
        )?)
    }
}
