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
pub(crate) mod matrix;
#[path = "../plain.rs"]
mod plain;
pub(crate) mod staging;

use super::gpu::link;
use super::{Digits, plain_integer_dot};

pub(crate) use super::plain_dot_2 as dot_2;
pub(crate) use calls::call_raw;
pub(crate) use collective::*;
pub(crate) use float::approximate;
pub(crate) use lanes::*;
pub(crate) use plain::*;

pub(crate) const HAS_UNALIGNED_ACCESS: bool = false;
pub(crate) const HAS_EXPONENT_INSTRUCTIONS: bool = false;

/// The instruction orders memory by itself.
#[inline]
pub(crate) fn barrier() {
    nvvm! { fn synchronize(u32) = "barrier.cta.sync.aligned.all"; }
    synchronize(0);
}

#[inline]
pub(crate) fn integer_dot(digits: Digits, a: u32, b: u32, c: u32) -> u32 {
    nvvm! {
        fn signed(u32, u32, u32) -> u32 = "idp4a.s.s";
        fn unsigned(u32, u32, u32) -> u32 = "idp4a.u.u";
    }
    match digits {
        Digits::SignedBytes => signed(a, b, c),
        Digits::UnsignedBytes => unsigned(a, b, c),
        Digits::SignedNibbles | Digits::UnsignedNibbles => plain_integer_dot(digits, a, b, c),
    }
}
