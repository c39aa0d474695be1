//! The user's operations that the benchmarks give to `wavesmith-array`.

#![no_std]

wavesmith_algorithms::filter! {
    /// Whether a value is above zero.
    pub IsPositive: fn(f32) -> bool = |x| x > 0.0
}
