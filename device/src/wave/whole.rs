//! Collectives for code that every lane of a whole wave reaches together.
//!
//! They skip finding out which lanes are active. If some are not, the results are wrong, but
//! nothing is undefined.
//!
//! ```
//! # use wavesmith_device::prelude::*;
//! #[kernel(workgroup = 256)]
//! pub fn sums_within_waves(x: &[f32], sums: &[Slot<f32>]) {
//!     let i = work_item::global_rank();
//!     let scan = wave::whole::scan(x.get(i).copied().unwrap_or(0.0), op::Sum);
//!     if let Some(sum) = sums.get(i) {
//!         sum.set(scan.inclusive);
//!     }
//! }
//! ```

use super::Lanes;
use crate::WAVE_SIZE;
use crate::op::{Operator, Scan};
use bytemuck::Pod;

/// Like [`wave::reduce`](super::reduce), over every lane.
#[inline]
pub fn reduce<T: Pod>(value: T, op: impl Operator<T>) -> T {
    Lanes::All.reduce(value, op)
}

/// Like [`wave::scan`](super::scan), over every lane.
#[inline]
pub fn scan<T: Pod>(value: T, op: impl Operator<T>) -> Scan<T> {
    Lanes::All.scan::<WAVE_SIZE, T>(value, op)
}
