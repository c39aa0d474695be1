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

pub(crate) use crate::own_workgroup::has_whole_waves;
pub use crate::own_workgroup::{id, len, rank, size, waves};

use crate::grid::Stride;
use crate::{arch, work_item};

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
