//! Parts of a buffer, and the same bytes as another type. None of this touches the device.

use super::storage::{Storage, Writable};
use super::{Buffer, Slice, SliceMut};
use crate::{Element, Error, Result};
use bytemuck::Pod;
use std::ops::{Bound, RangeBounds};

impl<T: Element, S: Storage> Buffer<T, S> {
    /// # Safety
    /// The result must not allow more, or last longer, than the caller's hold on those elements.
    unsafe fn part<Part: Storage>(
        &self,
        range: impl RangeBounds<usize>,
    ) -> Result<Buffer<T, Part>> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&before) => before as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            let len = self.len;
            return Err(Error::Invalid(format!("{start}..{end} is not within a buffer of {len}")));
        }
        let address = self.span.addresses.start + start as u64 * size_of::<T>() as u64;
        // SAFETY: the range is inside this buffer, and the rest is the caller's contract.
        unsafe { Buffer::from_parts(self.span.resource.clone(), address, (end - start) as usize) }
    }

    /// # Safety
    /// As for [`Self::part`]; and a `U` that is written must leave valid `T`s.
    unsafe fn retyped<U: Element + Pod, View: Storage>(&self) -> Result<Buffer<U, View>> {
        let (bytes, size) = (self.len * size_of::<T>(), size_of::<U>());
        if bytes.checked_rem(size) != Some(0) {
            return Err(Error::Invalid(format!(
                "{bytes} bytes are not a whole number of `{}`, which has {size}; slice them first",
                std::any::type_name::<U>()
            )));
        }
        let address = if bytes == 0 { 0 } else { self.span.addresses.start };
        // SAFETY: elements have no padding, and any bytes are a `U`.
        unsafe { Buffer::from_parts(self.span.resource.clone(), address, bytes / size) }
    }

    /// Borrows a range of the elements.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        // SAFETY: the result is a shared borrow of `self`.
        unsafe { self.part(range) }
    }

    /// Forgets the elements after the first `len`. Their memory is freed with the rest.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.span.addresses.end = self.span.addresses.start + (self.len * size_of::<T>()) as u64;
    }

    /// Borrows the bytes as another type, if its size and alignment fit them.
    ///
    /// ```
    /// let one = wavesmith::Device::open()?.upload(&[1.0_f32])?;
    /// assert_eq!(one.cast::<u32>()?.download()?, [0x3f80_0000]);
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn cast<U: Element + Pod>(&self) -> Result<Slice<'_, U>> {
        // SAFETY: the result is a shared borrow of `self`.
        unsafe { self.retyped() }
    }

    /// Turns it into a buffer of another type, or gives it back if [`Self::cast`] would fail.
    pub fn into_cast<U: Element + Pod>(self) -> Result<Buffer<U, S>, Self>
    where
        T: Pod,
    {
        // SAFETY: the result takes the place of `self`, and any bytes are a `T`.
        unsafe { self.retyped() }.map_err(|_| self)
    }
}

impl<T: Element, S: Writable> Buffer<T, S> {
    /// Borrows a range of the elements for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        // SAFETY: the result is an exclusive borrow of `self`.
        unsafe { self.part(range) }
    }

    /// Borrows the elements before `middle`, and the rest. Two streams can write them at once.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(SliceMut<'_, T>, SliceMut<'_, T>)> {
        // SAFETY: the results do not overlap, and share an exclusive borrow of `self`.
        unsafe { Ok((self.part(..middle)?, self.part(middle..)?)) }
    }

    /// Like [`Self::cast`], for writing. Any bytes must be a `T`, so `bool` has none:
    ///
    /// ```compile_fail,E0277
    /// let mut flags = wavesmith::Device::open()?.zeros::<bool>(4)?;
    /// flags.cast_mut::<u8>()?.fill(2)?;
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn cast_mut<U: Element + Pod>(&mut self) -> Result<SliceMut<'_, U>>
    where
        T: Pod,
    {
        // SAFETY: the result is an exclusive borrow of `self`, and any bytes are a `T`.
        unsafe { self.retyped() }
    }
}
