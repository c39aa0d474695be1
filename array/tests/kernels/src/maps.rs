//! Maps and reductions.

use wavesmith_algorithms::map;

map! {
    /// Whether a number is odd.
    pub IsOdd: fn(u32) -> bool = |n| n % 2 == 1
}
