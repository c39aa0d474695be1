//! The tiled algorithms in kernels of a user's own, which tests launch by hand.

use wavesmith_algorithms::multiply::{self, Product};
use wavesmith_algorithms::scan;
use wavesmith_algorithms::sort::{self, Pass};
use wavesmith_device::prelude::*;

/// The last element so far that is not zero: an operator whose order matters.
#[kernel(workgroup = scan::WORKGROUP)]
pub fn carry_forward(x: &[u32], out: &[Slot<u32>], state: &[Atomic<u64>]) {
    scan::scan(x, out, state, false, 0, |left, right| if right == 0 { left } else { right });
}

/// One pass of a sort.
#[kernel(workgroup = sort::WORKGROUP)]
pub fn scatter_longs(pass: Pass, keys: &[u64], new_keys: &[Slot<u64>], state: &[Atomic<u64>]) {
    sort::scatter::<_, ()>(pass, (keys, new_keys), (&[], &[]), state);
}

/// Tiles of a product.
///
/// # Safety
/// As for [`multiply::multiply`].
#[kernel(workgroup = (multiply::WORKGROUP, 1, 1))]
pub unsafe fn multiply_longs(product: Product, a: &[i64], b: &[i64], out: &[Slot<i64>]) {
    // SAFETY: the kernel has the same contract.
    unsafe { multiply::multiply(&product, a, b, out) }
}
