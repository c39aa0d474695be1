//! Copying a value in pieces as large as the hardware moves at once.

use super::{Access, realigned};
use crate::{Element, arch, tuning};
use core::mem::MaybeUninit;

/// # Safety
/// Both must be valid for a `T`.
#[inline]
unsafe fn copy<T>(access: Access, from: *const T, to: *mut T) {
    let bound = if access == Access::Unaligned { size_of::<T>() } else { align_of::<T>() };
    // SAFETY: the caller's promise, and a `T` is aligned to `align_of::<T>()`.
    unsafe { copy_in_pieces(access, largest_piece(bound), from, to) }
}

#[inline]
pub(crate) const fn largest_piece(dividing: usize) -> usize {
    1 << (dividing | 16).trailing_zeros()
}

/// # Safety
/// Both must be valid for a `T`, and aligned to `piece` unless `access` says not.
#[inline]
pub(super) unsafe fn copy_in_pieces<T>(access: Access, piece: usize, from: *const T, to: *mut T) {
    // LLVM would hoist the access out of a loop of one pass, and lose its source line.
    if size_of::<T>() == piece {
        // SAFETY: the piece is the whole `T`.
        return unsafe { arch::copy_piece(access, piece, from.cast(), to.cast()) };
    }
    for i in 0..size_of::<T>() / piece {
        // SAFETY: the piece lies within a `T`, and is as aligned as `access` says.
        unsafe {
            let (from, to) = (from.byte_add(i * piece), to.byte_add(i * piece));
            arch::copy_piece(access, piece, from.cast(), to.cast());
        }
    }
}

/// # Safety
/// `from` must be valid. If it was never written, or is written meanwhile, `T` must be `Pod`.
#[inline]
pub(crate) unsafe fn read<T: Copy>(access: Access, from: *const T) -> T {
    let mut value = MaybeUninit::uninit();
    if access == Access::Unaligned && !arch::HAS_UNALIGNED_ACCESS {
        // SAFETY: the same contract.
        return unsafe { realigned::read(from) };
    }
    // SAFETY: the caller's promise makes the copy a valid `T`.
    unsafe {
        copy(access, from, value.as_mut_ptr());
        value.assume_init()
    }
}

/// # Safety
/// `to` must be valid. If others access it meanwhile, they must do so through this module.
#[inline]
pub(crate) unsafe fn write<T: Copy>(access: Access, to: *mut T, value: T) {
    if access == Access::Unaligned && !arch::HAS_UNALIGNED_ACCESS {
        // SAFETY: the same contract.
        return unsafe { realigned::write(to, value) };
    }
    // SAFETY: the caller vouches for `to`.
    unsafe { copy(access, &raw const value, to) }
}

/// Reads a value that will not be needed again soon, so that caches keep other data.
///
/// ```
/// # use wavesmith_device::{memory, prelude::*};
/// #[kernel(workgroup = 256)]
/// pub fn stream(x: &[Wide<f32>], y: Disjoint<Wide<f32>>) {
///     for (i, y) in y {
///         memory::store_nontemporal(y, memory::load_nontemporal(&x[i]));
///     }
/// }
/// ```
#[inline]
#[doc(alias = "__builtin_nontemporal_load")]
pub fn load_nontemporal<T: Element>(from: &T) -> T {
    // SAFETY: a reference is valid, and nothing writes through it.
    unsafe { read(Access::NontemporalLoad, from) }
}

/// Writes a value that will not be needed again soon, so that caches keep other data.
#[inline]
#[doc(alias = "__builtin_nontemporal_store")]
pub fn store_nontemporal<T: Element>(to: &mut T, value: T) {
    // SAFETY: the reference is valid and exclusive.
    unsafe { write(Access::NontemporalStore, to, value) }
}

/// The first `N` elements of `from`, in accesses of up to 128 bits, at any alignment. If there
/// are fewer, the rest are `fill`.
///
/// ```
/// # use wavesmith_device::memory::load_array;
/// assert_eq!(load_array(&[1, 2, 3, 4, 5][2..], 0), [3, 4, 5, 0]);
/// ```
#[inline]
pub fn load_array<T: Element, const N: usize>(from: &[T], fill: T) -> [T; N] {
    // `first_chunk` can leave a test for null around the access, which then waits for the one before.
    if from.len() < N {
        return gather(from, tuning::array(|i| i), fill);
    }
    // SAFETY: the elements are in the slice, and nothing writes through it.
    unsafe { read(Access::Unaligned, from.as_ptr().cast()) }
}

/// The elements at `positions`, and `fill` for those past the end.
#[inline]
pub(crate) fn gather<T: Copy, const N: usize>(
    from: &[T],
    positions: [usize; N],
    fill: T,
) -> [T; N] {
    // `unwrap_or(fill)` can become a choice between two addresses, which puts `fill` in scratch.
    let mut items = [fill; N];
    tuning::repeat::<N>(|i| {
        if let Some(&item) = from.get(positions[i]) {
            items[i] = item;
        }
    });
    items
}

/// Writes as many of `values` as fit to the start of `to`, in accesses of up to 128 bits, at any
/// alignment.
#[inline]
pub fn store_array<T: Element, const N: usize>(to: &mut [T], values: [T; N]) {
    if to.len() >= N {
        // SAFETY: the elements are in the slice, which is exclusive.
        return unsafe { write(Access::Unaligned, to.as_mut_ptr().cast(), values) };
    }
    tuning::repeat::<N>(|i| {
        if let Some(to) = to.get_mut(i) {
            *to = values[i];
        }
    });
}
