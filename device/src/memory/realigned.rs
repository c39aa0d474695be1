//! Wide accesses on a GPU that faults on unaligned ones: they are used where the address allows.

use super::Access;
use super::access::{copy_in_pieces, largest_piece};
use core::mem::MaybeUninit;

#[repr(C, align(16))]
struct Local<T>(T);

/// # Safety
/// As for [`super::access::read`].
#[inline]
pub(super) unsafe fn read<T: Copy>(from: *const T) -> T {
    let (piece, mut value) = (largest_piece(size_of::<T>()), Local(MaybeUninit::uninit()));
    // SAFETY: the caller's promise, and both ends of the wide copy are aligned.
    unsafe {
        copy(from.addr().is_multiple_of(piece), from, value.0.as_mut_ptr());
        value.0.assume_init()
    }
}

/// # Safety
/// As for [`super::access::write`].
#[inline]
pub(super) unsafe fn write<T: Copy>(to: *mut T, value: T) {
    let (piece, value) = (largest_piece(size_of::<T>()), Local(value));
    // SAFETY: the caller's promise, and both ends of the wide copy are aligned.
    unsafe { copy(to.addr().is_multiple_of(piece), &raw const value.0, to) }
}

/// # Safety
/// Both must be valid for a `T`, and if `is_aligned`, aligned to the largest piece of its size.
#[inline]
unsafe fn copy<T>(is_aligned: bool, from: *const T, to: *mut T) {
    // SAFETY: the caller's promise.
    unsafe {
        if is_aligned {
            copy_in_pieces(Access::Aligned, largest_piece(size_of::<T>()), from, to);
        } else {
            copy_in_pieces(Access::Aligned, largest_piece(align_of::<T>()), from, to);
        }
    }
}
