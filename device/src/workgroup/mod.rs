//! The calling work-item's workgroup (a block, in HIP).
//!
//! The collectives here contain barriers, so every work-item of the workgroup must reach the same
//! call. If some do not, the results are wrong, but nothing is undefined.

mod collective;
mod radix;
mod tile;

pub use collective::{
    all, any, broadcast, count, exclusive_scan, inclusive_scan, reduce, scan, sum,
};
pub use radix::{
    RadixKey, radix_rank, radix_rank_scratch, sort, sort_pairs, sort_pairs_by_bits, sort_scratch,
};
pub use tile::{Arrangement, exchange, exchange_scratch, load, scatter, store};

use crate::grid::Stride;
use crate::{Dim3, WAVE_SIZE, arch, grid, work_item};

/// Its position in the grid.
#[inline]
#[doc(alias = "blockIdx")]
pub fn id() -> Dim3 {
    Dim3::from_axes(arch::workgroup_id)
}

/// Its place among the grid's workgroups, counted along x first.
#[inline]
pub fn rank() -> usize {
    id().rank_in(grid::workgroups())
}

/// Its size in work-items. A constant in a kernel declared with `workgroup = ...`.
#[inline]
#[doc(alias = "blockDim")]
pub fn size() -> Dim3 {
    Dim3::from_axes(arch::workgroup_size)
}

/// The number of its work-items.
#[inline]
pub fn len() -> usize {
    size().volume() as u32 as usize
}

/// The number of its waves.
#[inline]
pub fn waves() -> usize {
    len().div_ceil(WAVE_SIZE)
}

#[inline]
pub(crate) fn has_whole_waves() -> bool {
    len().is_multiple_of(WAVE_SIZE)
}

/// The calling work-item's share of `0..len`, when one workgroup covers all of it.
#[inline]
pub fn stride(len: usize) -> Stride {
    Stride::new(work_item::rank(), self::len(), len)
}

/// Waits for every wave of the workgroup, and makes what each wrote before visible to all after.
///
/// Every work-item that has not returned must reach the same call.
#[inline]
#[doc(alias = "__syncthreads")]
pub fn barrier() {
    arch::barrier();
}
