//! For targets with no constant address space and no buffer instructions.

#[inline]
pub(crate) fn constant(address: *const u8) -> *const u8 {
    address
}

/// # Safety
/// The `len` bytes must be readable, and `offset` be that of a whole `T` in them, or `len`.
#[inline]
pub(crate) unsafe fn buffer_load<T: bytemuck::Pod>(start: *const T, len: u32, offset: u32) -> T {
    // SAFETY: the caller's contract.
    if offset < len { unsafe { start.byte_add(offset as usize).read() } } else { T::zeroed() }
}
