//! The primitives on AMD GPUs.

mod buffer;
mod calls;
mod collective;
mod constant;
mod float;
pub(crate) mod hints;
mod lanes;
pub(super) mod launch;
pub(crate) mod matrix;
mod narrow;
pub(crate) mod staging;

use super::gpu::link;

pub(crate) use buffer::{buffer_load, buffer_store};
pub(crate) use calls::call_raw;
pub(crate) use collective::*;
pub(crate) use constant::constant;
pub(crate) use float::{approximate, dot_2};
pub(crate) use lanes::*;
pub(crate) use narrow::{integer_dot, narrow_minifloat, widen_minifloat};

/// HSA runs kernels with unaligned access switched on.
pub(crate) const HAS_UNALIGNED_ACCESS: bool = true;
/// `ldexp` and `frexp` are instructions.
pub(crate) const HAS_EXPONENT_INSTRUCTIONS: bool = true;

/// The link stage puts the release and acquire fences around it.
#[inline]
pub(crate) fn barrier() {
    core::arch::amdgpu::s_barrier();
}
