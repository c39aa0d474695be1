//! LDS, the fast memory that a workgroup shares (shared memory, in HIP).
//!
//! ```
//! # use wavesmith_device::prelude::*;
//! /// The value of the work-item at the other end of a workgroup of `N`.
//! fn mirrored<T: Pod, const N: usize>(value: T) -> T {
//!     let tile = lds!([T; N]);
//!     tile[work_item::rank()].set(value);
//!     workgroup::barrier();
//!     tile[N - 1 - work_item::rank()].get()
//! }
//! ```

use crate::arch;
use crate::memory::{InLds, Slot};
use bytemuck::Pod;

/// A value in LDS that every work-item of the workgroup can [`get`](Slot::get) and
/// [`set`](Slot::set). `Lds<[T; N]>` is also an array of `Lds<T>`.
pub type Lds<T> = Slot<T, InLds>;

/// Declares LDS for safe code. Its contents start arbitrary, and it is aligned to 16 bytes.
///
/// `lds!(T)` gives a `&Lds<T>`. `lds!(T; LEN)` gives a `&[Lds<T>]`, and unlike an array's length,
/// `LEN` may be computed from generic parameters.
///
/// Each declaration, in each instantiation of a generic function, has LDS of its own. Running one
/// declaration twice gives the same LDS.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// fn tiles<T: Pod, const N: usize>() {
///     let padded: &Lds<[[T; 33]; 32]> = lds!([[T; 33]; 32]);
///     let two_each: &[Lds<T>] = lds!(T; 2 * N);
///     two_each[0].set(padded[1][2].get());
/// }
/// ```
#[macro_export]
#[doc(alias = "__shared__")]
macro_rules! lds {
    ($type:ty) => {
        &$crate::lds!($type; 1)[0]
    };
    ($type:ty; $len:expr) => {{
        // Not inlined, so that the link stage sees exactly one call for each instantiation.
        let slots = $crate::__expansion::lds_slots::<$type>(
            #[inline(never)]
            || {
                $crate::__expansion::lds_bytes(
                    const { ::core::mem::size_of::<$type>().strict_mul($len) },
                    const { ::core::mem::align_of::<$type>() },
                )
            },
            const { $len },
        );
        // SAFETY: the LDS was just allocated for that many slots, and lasts as long as the kernel.
        unsafe { &*slots }
    }};
}

/// The dynamic LDS that the launch asked for, as many `T`s as fit. Every call gives the same
/// memory, so split it with [`split_at`](slice::split_at) and [`Slot::cast_slice`].
///
/// ```
/// # use wavesmith_device::prelude::*;
/// // The host launches it with `grid.with_dynamic_lds(4 * weights.len())`.
/// #[kernel]
/// pub fn stage(weights: &[f32]) {
///     let staged = lds::dynamic::<f32>();
///     for i in workgroup::stride(weights.len()) {
///         staged[i].set(weights[i]);
///     }
///     workgroup::barrier();
/// }
/// ```
#[inline]
#[doc(alias = "HIP_DYNAMIC_SHARED")]
pub fn dynamic<T: Pod>() -> &'static [Lds<T>] {
    const {
        assert!(align_of::<T>() <= 16, "dynamic LDS is aligned to 16 bytes at most");
        assert!(size_of::<T>() > 0, "dynamic LDS cannot hold a zero-sized type");
    }
    let (start, bytes) = arch::dynamic_lds();
    // SAFETY: the launch reserved these bytes, and slots may be shared and unwritten.
    unsafe { core::slice::from_raw_parts(start.cast(), bytes / size_of::<T>()) }
}

/// Declares LDS for one value of a type, and gives a `*mut` to it. It starts uninitialised.
///
/// Each declaration, in each instantiation of a generic function, has LDS of its own. Running one
/// declaration twice gives the same address.
///
/// ```
/// fn tile<T, const N: usize>() -> *mut [T; N] {
///     wavesmith_device::raw_lds!([T; N])
/// }
/// ```
#[macro_export]
macro_rules! raw_lds {
    ($type:ty) => {
        $crate::__expansion::declare_lds::<$type, _>(|| {})
    };
}
