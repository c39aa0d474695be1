//! Rotary embedding.

use wavesmith_device::prelude::*;

/// Which elements of a head turn together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    /// Each of the first half with its like in the second, as in Hugging Face's models.
    Halves,
    /// Each even one with the next, as in the Llama models of GGUF files.
    Neighbours,
}

/// An element of `head` once each pair has turned by its angle. `turns` has their cosines and sines.
///
/// ```
/// use wavesmith_nn_device::{Pairing, rotate};
///
/// assert_eq!([0, 1].map(|at| rotate(&[3.0, 4.0], &[[0.0, 1.0]], Pairing::Halves, at)), [-4.0, 3.0]);
/// ```
#[inline]
pub fn rotate(head: &[f32], turns: &[[f32; 2]], pairing: Pairing, at: usize) -> f32 {
    let half = head.len() / 2;
    let (pair, other) = match pairing {
        Pairing::Halves if at < half => (at, at + half),
        Pairing::Halves => (at - half, at - half),
        Pairing::Neighbours => (at / 2, at ^ 1),
    };
    let [cos, sin] = turns[pair];
    Number::mul_add(head[other], if other < at { sin } else { -sin }, head[at] * cos)
}
