//! An array's memory as kernels take it.

use crate::layout::Layout;
use crate::storage::{Storage, Writable};
use crate::{Array, Element, Error, Result};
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

impl<T: Element, S: Storage<T>> Array<T, S> {
    fn span_as<U, Borrow>(&self) -> Span<'_, U, Borrow> {
        assert_eq!(size_of::<T>(), size_of::<U>(), "an element is seen as a type of its size");
        let (whole, memory) = self.storage.memory().region().for_reading();
        let span = self.layout.span();
        Span {
            address: if span.is_empty() { 0 } else { whole.start.wrapping_add(span.start) as u64 },
            len: span.len(),
            memory: memory.expect("a region has an owner"),
            types: PhantomData,
        }
    }

    /// Its memory for a kernel's `&[U]`: exactly its elements, if it is contiguous. `U` is `T`, or
    /// a `Pod` type of the same size.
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

impl<T: Element, S: Writable<T>> Array<T, S> {
    /// [`Self::span`], for writing. What is written must be valid `T`s.
    pub(crate) fn span_mut<U>(&mut self) -> Span<'_, U, &mut ()> {
        self.span_as()
    }

    /// [`Self::as_buffer`], for writing.
    pub fn as_buffer_mut(&mut self) -> Result<impl MemoryMut<T>> {
        self.expect_contiguous()?;
        Ok(self.span_mut::<T>())
    }

    /// It as the output of a strided algorithm.
    pub(crate) fn operand_mut(&mut self) -> Operand<'_> {
        operand(self.storage.memory().region().for_writing(), &self.layout)
    }
}

/// All of a buffer, as something that a strided algorithm writes.
pub(crate) fn whole_operand<T: wavesmith::Element>(buffer: &mut Buffer<T>) -> Operand<'_> {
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
unsafe impl<T: Element> Memory<T> for Array<T> {
    fn region(&self) -> Region<'_, T> {
        let (whole, memory) = self.storage.0.region().for_reading();
        Region::new(whole.start as u64, self.len(), memory.expect("a region has an owner").owner)
    }
}

// SAFETY: as above.
unsafe impl<T: Element> MemoryMut<T> for Array<T> {}

// SAFETY: an array's layout lies within its storage.
unsafe impl<T: Element, S: Storage<T>> Strided<T> for Array<T, S> {
    fn parts(&self) -> (Region<'_, T>, usize, &[usize], &[isize]) {
        (self.storage.memory().region(), self.layout.origin(), self.shape(), self.strides())
    }
}

// SAFETY: writable storage is exclusive, and is never broadcast.
unsafe impl<T: Element, S: Writable<T>> StridedMut<T> for Array<T, S> {}
