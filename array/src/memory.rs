//! An array's memory as kernels take it.

use crate::layout::Layout;
use crate::storage::{Exclusive, Shared, Storage, Writable};
use crate::{Array, Error, Result, Storable, View, ViewMut};
use bytemuck::Pod;
use std::any::type_name;
use std::marker::PhantomData;
use wavesmith::{Buffer, Memory, MemoryMut};
use wavesmith_algorithms::launch::Operand;
use wavesmith_algorithms::view::{Strided, StridedMut};
use wavesmith_device::launch::{MemoryUse, RawSlice, Region};

/// An array's memory from its lowest element to its highest, as `U`s. `Borrow` is `&` or `&mut`.
pub(crate) struct Span<'a, U, Borrow> {
    address: u64,
    len: usize,
    memory: MemoryUse<'a>,
    types: PhantomData<(U, Borrow)>,
}

// SAFETY: it is part of a borrowed `Memory`, and its makers vouch for `U`.
unsafe impl<U, Borrow> Memory<U> for Span<'_, U, Borrow> {
    fn region(&self) -> Region<'_, U> {
        Region::new(self.address, self.len, self.memory.owner)
    }
}

// SAFETY: it borrows an array exclusively, and no other array shares a writable one's memory.
unsafe impl<U> MemoryMut<U> for Span<'_, U, &mut ()> {}

/// A [`Span`] as the storage of a view that this crate uses and drops within one call.
struct Local<S>(S);

// SAFETY: such a view never leaves its thread.
unsafe impl<S> Send for Local<S> {}
// SAFETY: as above.
unsafe impl<S> Sync for Local<S> {}

// SAFETY: it is the memory that it holds.
unsafe impl<U, S: Memory<U>> Memory<U> for Local<S> {
    fn region(&self) -> Region<'_, U> {
        self.0.region()
    }
}

// SAFETY: as above.
unsafe impl<U, S: MemoryMut<U>> MemoryMut<U> for Local<S> {}

impl<T: Storable, S: Storage<T>> Array<T, S> {
    fn span_as<U, Borrow>(&self) -> Span<'_, U, Borrow> {
        let (whole, memory) = self.storage.memory().region().for_reading();
        let span = self.layout.span();
        Span {
            address: if span.is_empty() { 0 } else { whole.start.wrapping_add(span.start) as u64 },
            len: span.len() * size_of::<T>() / size_of::<U>(),
            memory: memory.expect("a region has an owner"),
            types: PhantomData,
        }
    }

    /// Its memory for a kernel's `&[U]`: exactly its elements, if it is contiguous. `U` is `T`, or
    /// a `Pod` type that is aligned there.
    pub(crate) fn span<U>(&self) -> Span<'_, U, &()> {
        self.span_as()
    }

    /// It as an input of a strided algorithm, broadcast to `shape`.
    pub(crate) fn operand(&self, operation: &'static str, shape: &[usize]) -> Result<Operand<'_>> {
        let layout = self.layout.broadcast(operation, shape)?;
        Ok(operand(self.storage.memory().region().for_reading(), &layout))
    }

    /// A contiguous view's elements, for whatever takes a buffer: a kernel's `&[T]`, or a stream's
    /// copy. An owned array can be passed as it is.
    pub fn as_buffer(&self) -> Result<impl Memory<T>> {
        self.expect_contiguous()?;
        Ok(self.span::<T>())
    }

    /// [`Self::as_buffer`] as another type, such as the `Wide<T>` of a kernel that reads 16 bytes at a
    /// time. The elements must make a whole number of `U`s, and start where a `U` can.
    pub fn as_buffer_of<U: Storable + Pod>(&self) -> Result<impl Memory<U>> {
        self.expect_whole::<U>()?;
        Ok(self.span::<U>())
    }

    /// Calls `function` with a view of one of the `U`s that each element is made of.
    pub(crate) fn with_part<U: Storable + Pod, R>(
        &self,
        part: usize,
        function: impl FnOnce(View<'_, U>) -> Result<R>,
    ) -> Result<R> {
        let (span, layout) = (self.span(), self.layout.part(part, size_of::<T>() / size_of::<U>()));
        function(Array::from_parts(self.context(), Shared(&Local(span)), layout))
    }

    fn expect_whole<U>(&self) -> Result<()> {
        self.expect_contiguous()?;
        let (name, bytes) = (type_name::<U>(), self.len() * size_of::<T>());
        if bytes.checked_rem(size_of::<U>()) != Some(0) {
            return Err(Error::Invalid(format!(
                "{bytes} bytes are not a whole number of `{name}`, which has {}; slice them first",
                size_of::<U>()
            )));
        }
        if !self.span::<T>().address.is_multiple_of(align_of::<U>() as u64) {
            return Err(Error::Invalid(format!(
                "the view does not start at a multiple of {} bytes, as a `{name}` must; copy it \
                 with `to_owned`",
                align_of::<U>()
            )));
        }
        Ok(())
    }

    fn expect_contiguous(&self) -> Result<()> {
        if !self.is_contiguous() {
            return Err(Error::Invalid(format!(
                "a view of shape {:?} and strides {:?} is not contiguous; copy it with `to_owned`, \
                 or have the kernel take an `ArrayView`",
                self.shape(),
                self.strides()
            )));
        }
        Ok(())
    }
}

impl<T: Storable, S: Writable<T>> Array<T, S> {
    /// [`Self::span`], for writing. What is written must be valid `T`s.
    pub(crate) fn span_mut<U>(&mut self) -> Span<'_, U, &mut ()> {
        self.span_as()
    }

    /// [`Self::as_buffer`], for writing.
    pub fn as_buffer_mut(&mut self) -> Result<impl MemoryMut<T>> {
        self.expect_contiguous()?;
        Ok(self.span_mut::<T>())
    }

    /// [`Self::as_buffer_of`], for writing.
    pub fn as_buffer_of_mut<U: Storable + Pod>(&mut self) -> Result<impl MemoryMut<U>>
    where
        T: Pod,
    {
        self.expect_whole::<U>()?;
        Ok(self.span_mut::<U>())
    }

    /// [`Self::with_part`], for writing.
    pub(crate) fn with_part_mut<U: Storable + Pod, R>(
        &mut self,
        part: usize,
        function: impl FnOnce(ViewMut<'_, U>) -> Result<R>,
    ) -> Result<R>
    where
        T: Pod,
    {
        let layout = self.layout.part(part, size_of::<T>() / size_of::<U>());
        let context = self.context().clone();
        function(Array::from_parts(&context, Exclusive(&mut Local(self.span_mut())), layout))
    }

    /// It as the output of a strided algorithm.
    pub(crate) fn operand_mut(&mut self) -> Operand<'_> {
        operand(self.storage.memory().region().for_writing(), &self.layout)
    }
}

/// All of a buffer, as something that a strided algorithm writes.
pub(crate) fn whole_operand<T: Storable>(buffer: &mut Buffer<T>) -> Operand<'_> {
    let (whole, memory) = Buffer::region(buffer).for_writing();
    Operand::array(whole.start, &[], memory)
}

fn operand<'a, T>(
    (whole, memory): (RawSlice<T>, Option<MemoryUse<'a>>),
    layout: &Layout,
) -> Operand<'a> {
    Operand::array(whole.start.wrapping_add(layout.origin()), layout.strides(), memory)
}

// SAFETY: an owned array is the start of its buffer.
unsafe impl<T: Storable> Memory<T> for Array<T> {
    fn region(&self) -> Region<'_, T> {
        let (whole, memory) = self.storage.0.region().for_reading();
        Region::new(whole.start as u64, self.len(), memory.expect("a region has an owner").owner)
    }
}

// SAFETY: as above.
unsafe impl<T: Storable> MemoryMut<T> for Array<T> {}

// SAFETY: an array's layout lies within its storage.
unsafe impl<T: Storable, S: Storage<T>> Strided<T> for Array<T, S> {
    fn parts(&self) -> (Region<'_, T>, usize, &[usize], &[isize]) {
        (self.storage.memory().region(), self.layout.origin(), self.shape(), self.strides())
    }
}

// SAFETY: writable storage is exclusive, and is never broadcast.
unsafe impl<T: Storable, S: Writable<T>> StridedMut<T> for Array<T, S> {}
