//! GPU memory as a launch sees it, without naming the runtime's types.

use core::any::Any;

/// GPU memory holding `T`s that a kernel may read: a buffer, or part of one.
///
/// # Safety
/// The region must be aligned and initialised, stay allocated while its owner is kept, and not be
/// written by others while `self` is borrowed, except through launches that name its owner.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not GPU memory holding `{T}`",
    label = "the kernel takes a buffer of `{T}` here",
    note = "make one from host data with `device.upload(&data)?`"
)]
pub unsafe trait Memory<T> {
    /// Where it is.
    fn region(&self) -> Region<'_, T>;
}

/// GPU memory holding `T`s that a kernel may write.
///
/// # Safety
/// While `self` is borrowed mutably, no other [`Memory`] may give out any of its region.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not writable GPU memory holding `{T}`",
    label = "the kernel writes a buffer of `{T}` here",
    note = "make one from host data with `device.upload(&data)?`, and pass it as `&mut buffer`"
)]
pub unsafe trait MemoryMut<T>: Memory<T> {}

// SAFETY: a borrow has the guarantees of what it borrows.
unsafe impl<T, M: Memory<T> + ?Sized> Memory<T> for &M {
    fn region(&self) -> Region<'_, T> {
        (**self).region()
    }
}

// SAFETY: a borrow has the guarantees of what it borrows.
unsafe impl<T, M: Memory<T> + ?Sized> Memory<T> for &mut M {
    fn region(&self) -> Region<'_, T> {
        (**self).region()
    }
}

// SAFETY: an exclusive borrow of an exclusive borrow is exclusive.
unsafe impl<T, M: MemoryMut<T> + ?Sized> MemoryMut<T> for &mut M {}

/// A device address and a count of elements, as a kernel receives them.
#[repr(C)]
pub struct RawSlice<T> {
    /// The first element. Aligned and not null, even if there is none.
    pub start: *mut T,
    /// The number of elements.
    pub len: usize,
}

impl<T> Clone for RawSlice<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for RawSlice<T> {}

/// A run of elements in GPU memory, and the runtime's handle to its allocation.
pub struct Region<'a, T> {
    slice: RawSlice<T>,
    owner: &'a dyn Any,
}

impl<'a, T> Region<'a, T> {
    /// `len` elements at a device address. The runtime finds its own type again in `owner`.
    #[inline]
    pub fn new(address: u64, len: usize, owner: &'a dyn Any) -> Self {
        // HIP gives null for an empty allocation, which a Rust slice must never hold.
        let start = match address {
            0 => core::ptr::dangling_mut(),
            _ => core::ptr::with_exposed_provenance_mut(address as usize),
        };
        Self { slice: RawSlice { start, len }, owner }
    }

    /// The argument for a kernel that only reads it.
    #[inline]
    pub fn for_reading(self) -> (RawSlice<T>, Option<MemoryUse<'a>>) {
        (self.slice, Some(MemoryUse { owner: self.owner, writes: false }))
    }

    /// The argument for a kernel that may write it.
    #[inline]
    pub fn for_writing(self) -> (RawSlice<T>, Option<MemoryUse<'a>>) {
        (self.slice, Some(MemoryUse { owner: self.owner, writes: true }))
    }
}

/// An allocation that a launch uses, which the runtime keeps alive and orders other work against.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct MemoryUse<'a> {
    /// The runtime's handle, as given to [`Region::new`].
    pub owner: &'a dyn Any,
    /// Whether the kernel may write.
    pub writes: bool,
}
