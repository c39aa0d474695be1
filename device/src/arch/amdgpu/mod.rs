//! The primitives on AMD GPUs.

mod collective;
mod fault;
mod float;
pub(crate) mod half;
mod half_types;
mod ids;
mod lanes;
mod link;
pub(crate) mod matrix;
mod memory;

pub(crate) use collective::*;
pub(crate) use fault::stop_if_panicked;
pub(crate) use float::approximate;
pub(crate) use ids::*;
pub(crate) use lanes::*;
pub use link::lds as lds_bytes;
pub(crate) use link::unroll;
pub(crate) use memory::*;

/// The link stage puts the release and acquire fences around it.
#[inline]
pub(crate) fn barrier() {
    core::arch::amdgpu::s_barrier();
}

#[inline(always)]
pub(crate) fn allocate_lds<T>() -> *mut T {
    link::lds(const { size_of::<T>() }, const { align_of::<T>() }).cast()
}
