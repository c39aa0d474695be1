//! Stable radix sort, a byte at a time, reading and writing each key once for each byte.
//!
//! [`count_digits`] counts the digits of every pass, [`find_starts`] turns the counts into
//! positions, and [`scatter`] runs once for each pass. Keys travel as unsigned integers and a
//! [`KeyOrder`] says what they mean, so types of one size share their kernels.
//!
//! ```
//! use wavesmith_algorithms::sort::{self, Pass};
//! use wavesmith_device::prelude::*;
//!
//! #[kernel(workgroup = sort::WORKGROUP)]
//! pub fn scatter_with_points(
//!     pass: Pass,
//!     keys: &[u32],
//!     points: &[[f32; 2]],
//!     new_keys: &[Slot<u32>],
//!     new_points: &[Slot<[f32; 2]>],
//!     state: &[Atomic<u64>],
//! ) {
//!     sort::scatter(pass, (keys, new_keys), (points, new_points), state);
//! }
//! ```

mod count;
#[doc(hidden)]
pub mod first;
mod key;
#[doc(hidden)]
pub mod rows;
mod scatter;

pub use count::{count_digits, find_starts};
pub use key::{Bits, KeyOrder};
pub use scatter::{Pass, scatter};

use crate::agreed::{SORT_WORKGROUP, Tiling};
use crate::tuned::{Knob, items_in};

/// The work-items in a workgroup of each of the kernels.
pub const WORKGROUP: usize = SORT_WORKGROUP.1;

// Part of the stored format: the host counts passes and state by it.
const DIGIT_BITS: u32 = 8;
const DIGITS: usize = 1 << DIGIT_BITS;

/// Each pass has a ticket, and where each digit starts.
const HEADER_LEN: usize = 1 + DIGITS;

/// The bytes that a tile allows for each key, and then for its value.
const fn room<K, V>() -> usize {
    let widest = if size_of::<K>() > size_of::<V>() { size_of::<K>() } else { size_of::<V>() };
    if widest < 4 { 4 } else { widest.next_power_of_two() }
}

/// The keys that one workgroup of [`scatter`] takes. `V` is `()` for keys alone.
pub const fn tile_len<K: Bits, V>(tiling: Tiling) -> usize {
    tiling.sort_workgroup * items_in(tiling.get(Knob::SortWords, room::<K, V>()), room::<K, V>())
}

/// The words of state that sorting this many tiles needs. They start as zeros, and all the
/// launches of one sort share them.
pub const fn state_len<K: Bits>(tiles: usize) -> usize {
    headers_len::<K>() + tiles * DIGITS
}

/// The passes' headers, padded so that each tile's counts fill whole cache lines.
const fn headers_len<K: Bits>() -> usize {
    (size_of::<K>() * HEADER_LEN).next_multiple_of(16)
}
