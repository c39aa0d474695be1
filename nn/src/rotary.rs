//! Rotary embedding.

use crate::support::{LONGEST, fresh, module, require};
use crate::{Pairing, Result};
use wavesmith::Grid;
use wavesmith_array::storage::Storage;
use wavesmith_array::{Array, Context};
use wavesmith_nn_kernels::rows;

/// The most pairs in a head.
const MOST_PAIRS: usize = 512;

/// The angle by which each pair of a head's elements turns at each position.
///
/// ```
/// use wavesmith_nn::array::{Array, Context};
/// use wavesmith_nn::{Pairing, Rotary};
///
/// let gpu = Context::open()?;
/// let rotary = Rotary::new(&gpu, &[std::f64::consts::PI], 4, Pairing::Halves)?;
/// let turned = rotary.apply(&Array::full(&gpu, [2, 1, 2], 1.0)?, 2)?;
/// assert_eq!(turned.to_vec()?, [1.0, 1.0, -1.0, -1.0]);
/// # Ok::<(), wavesmith_nn::Error>(())
/// ```
#[derive(Debug)]
#[doc(alias = "rope")]
pub struct Rotary {
    turns: Array<[f32; 2]>,
    pairing: Pairing,
}

impl Rotary {
    /// The usual radians for each position, for each pair of a head of `size`: `base^(-2 i / size)`.
    pub fn frequencies(size: usize, base: f64) -> impl Iterator<Item = f64> {
        (0..size / 2).map(move |pair| base.powf(-2.0 * pair as f64 / size as f64))
    }

    /// A table for `positions` positions, up to 2^19, and from 1 to 512 pairs. The angles are worked out in `f64`.
    pub fn new(
        context: &Context,
        frequencies: &[f64],
        positions: usize,
        pairing: Pairing,
    ) -> Result<Self> {
        let pairs = frequencies.len();
        require!(
            positions <= LONGEST && (1..=MOST_PAIRS).contains(&pairs),
            "a rotary embedding takes up to {LONGEST} positions and from 1 to {MOST_PAIRS} pairs, and not \
             {positions} and {pairs}"
        );
        let angles = (0..positions).flat_map(|at| frequencies.iter().map(move |it| at as f64 * it));
        let turns = Vec::from_iter(angles.map(|angle| [angle.cos() as f32, angle.sin() as f32]));
        Ok(Self { turns: Array::from_slice(context, [positions, pairs], &turns)?, pairing })
    }

    /// The cosine and the sine for each position and pair, for a kernel of your own.
    pub fn turns(&self) -> &Array<[f32; 2]> {
        &self.turns
    }

    /// Which elements turn together.
    pub fn pairing(&self) -> Pairing {
        self.pairing
    }

    /// Whether it has the angles of heads of `size`, for the positions before `end`.
    pub(crate) fn require(&self, size: usize, end: usize) -> Result<()> {
        let (positions, own) = (self.turns.shape()[0], 2 * self.turns.shape()[1]);
        require!(
            size == own && end <= positions,
            "the rotary embedding is for {positions} positions and heads of {own}, and not for {end} and {size}"
        );
        Ok(())
    }

    /// Turns contiguous `[rows, heads, size]`, whose first row is at position `first`. A [`Cache`](crate::Cache)
    /// does this itself.
    pub fn apply(&self, x: &Array<f32, impl Storage<f32>>, first: usize) -> Result<Array<f32>> {
        let shape = x.shape();
        require!(
            shape.len() == 3,
            "a rotary embedding takes rows by heads by elements, and not shape {shape:?}"
        );
        self.require(shape[2], first.saturating_add(shape[0]))?;
        let (mut out, turns) = (fresh(x.context(), shape)?, self.turns.slice(0, first..)?);
        let (module, grid) = (module(x.context())?, Grid::striding(x.len()));
        let (x, turns, neighbours) =
            (&x.as_buffer()?, &turns.as_buffer()?, self.pairing == Pairing::Neighbours);
        rows::rotate(&module, grid, shape[2], shape[1] * shape[2], neighbours, x, turns, &mut out)?;
        Ok(out)
    }
}
