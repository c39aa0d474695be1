//! Wide accesses on a GPU that faults on unaligned ones: they are used where the address allows.

use super::access::{self, Access, copy_in_pieces, largest_piece};
use core::mem::MaybeUninit;

#[repr(C, align(16))]
struct Local<T>(T);

/// # Safety
/// As for [`access::read`].
#[inline]
pub(super) unsafe fn read<T: Copy>(from: *const T) -> T {
    let (piece, mut value) = (largest_piece(size_of::<T>()), Local(MaybeUninit::uninit()));
    // SAFETY: the caller's promise, and both ends of the wide copy are aligned.
    unsafe {
        if !from.addr().is_multiple_of(piece) {
            return access::read(Access::Aligned, from);
        }
        copy_in_pieces(Access::Aligned, piece, from, value.0.as_mut_ptr());
        value.0.assume_init()
    }
}

/// # Safety
/// As for [`access::write`].
#[inline]
pub(super) unsafe fn write<T: Copy>(to: *mut T, value: T) {
    let (piece, value) = (largest_piece(size_of::<T>()), Local(value));
    // SAFETY: the caller's promise, and both ends of the wide copy are aligned.
    unsafe {
        if !to.addr().is_multiple_of(piece) {
            return access::write(Access::Aligned, to, value.0);
        }
        copy_in_pieces(Access::Aligned, piece, &raw const value.0, to);
    }
}
