//! The primitives on NVIDIA GPUs.

/// Declares LLVM's NVVM intrinsics.
macro_rules! nvvm {
    ($($visibility:vis fn $name:ident($($type:ty),*) $(-> $result:ty)? = $intrinsic:literal;)*) => {
        #[allow(improper_ctypes)]
        unsafe extern "unadjusted" {$(
            #[link_name = concat!("llvm.nvvm.", $intrinsic)]
            $visibility safe fn $name($(_: $type),*) $(-> $result)?;
        )*}
    };
}

mod calls;
mod collective;
mod float;
mod lanes;
pub(super) mod launch;
#[path = "../no_matrix_cores.rs"]
pub(crate) mod matrix;
#[path = "../plain_loads.rs"]
mod plain_loads;

use super::gpu::link;

pub(crate) use super::plain_dot_2 as dot_2;
pub(crate) use calls::call_raw;
pub(crate) use collective::*;
pub(crate) use float::approximate;
pub(crate) use lanes::*;
pub(crate) use plain_loads::*;

pub(crate) const HAS_UNALIGNED_ACCESS: bool = false;

/// The instruction orders memory by itself.
#[inline]
pub(crate) fn barrier() {
    nvvm! { fn synchronize(u32) = "barrier.cta.sync.aligned.all"; }
    synchronize(0);
}
