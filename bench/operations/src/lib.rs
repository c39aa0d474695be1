//! The user's operations that the benchmarks give to `wavesmith-array`.

#![no_std]

use wavesmith_device::op;

wavesmith_algorithms::filter! {
    /// Whether a value is above zero.
    pub IsPositive: fn(f32) -> bool = |x| x > 0.0
}

wavesmith_algorithms::map_reduce! {
    /// The sum of `a * b + c`.
    pub FusedSum: fn(f32, f32, f32) -> f32 = |a, b, c| a * b + c, identity = 0.0, combine = op::Sum
}
