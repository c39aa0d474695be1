//! Activation functions.

use core::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};
use wavesmith_device::prelude::*;

/// A function that a layer applies to each element.
///
/// ```
/// assert_eq!(wavesmith_nn_device::Activation::Silu.apply(0.0), 0.0);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activation {
    /// `x / (1 + exp(-x))`.
    Silu,
    /// `x` times the share of a standard normal distribution that is below it.
    Gelu,
    /// The approximation of that through `tanh`.
    GeluTanh,
}

impl Activation {
    /// The one that is this as a `u32`, which is how it travels to a kernel. Past the last, it is the last.
    #[inline]
    pub fn of(number: u32) -> Self {
        match number {
            0 => Self::Silu,
            1 => Self::Gelu,
            _ => Self::GeluTanh,
        }
    }

    /// Its value, with the same bits on every GPU.
    #[inline]
    pub fn apply(self, x: f32) -> f32 {
        let slope = match self {
            Self::Gelu => return 0.5 * x * (1.0 + Float::erf(x * FRAC_1_SQRT_2)),
            Self::Silu => 1.0,
            // `(1 + tanh y) / 2` is the logistic function of `2 y`.
            Self::GeluTanh => 2.0 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2 * (1.0 + 0.044715 * x * x),
        };
        x / (1.0 + Float::exp(-slope * x))
    }
}
