//! Typed GPU memory.

mod allocate;
mod host;
pub mod storage;
mod views;

use crate::capturing::refuse_capture;
use crate::resource::{Resource, Span};
use crate::{Device, Element, Error, Memory, MemoryMut, Result, Stream};
use std::{fmt, marker::PhantomData, sync::Arc};
use storage::{Exclusive, Host, Owned, Shared, Storage, Writable};
use wavesmith_device::launch::Region;

/// Elements in GPU memory. `Buffer<T>` owns them; [`Slice`], [`SliceMut`] and [`HostBuffer`] are
/// the same type with another [`storage`].
///
/// Pass `&buffer` to a kernel that reads it and `&mut buffer` to one that writes it. It may be
/// dropped, read or written at any time: the work that is queued on it comes first.
///
/// ```
/// let gpu = wavesmith::Device::open()?;
/// let mut numbers = gpu.upload(&[1, 2, 3, 4])?;
/// numbers.slice_mut(1..3)?.fill(0)?;
/// assert_eq!(numbers.download()?, [1, 0, 0, 4]);
/// # Ok::<(), wavesmith::Error>(())
/// ```
#[doc(alias("hipFree", "hipFreeAsync"))]
pub struct Buffer<T, S = Owned> {
    span: Span,
    len: usize,
    types: PhantomData<(T, S)>,
}

/// Part of a [`Buffer`], borrowed for reading.
pub type Slice<'a, T> = Buffer<T, Shared<'a>>;

/// Part of a [`Buffer`], borrowed for writing.
pub type SliceMut<'a, T> = Buffer<T, Exclusive<'a>>;

/// A [`Buffer`] of pinned or managed memory, which the host can also use in place.
#[doc(alias = "hipHostFree")]
pub type HostBuffer<T> = Buffer<T, Host>;

/// The size of `len` elements, if a slice can be that large.
fn bytes_of<T>(len: usize) -> Result<u64> {
    let layout = std::alloc::Layout::array::<T>(len).map_err(|_| {
        let size = size_of::<T>();
        Error::Invalid(format!("{len} elements of {size} bytes exceed the limit of 2^63 bytes"))
    })?;
    Ok(layout.size() as u64)
}

impl<T: Element, S: Storage> Buffer<T, S> {
    /// # Safety
    /// `resource` keeps `len` elements at `address` alive, and `S` says truly who may use them.
    pub(crate) unsafe fn from_parts(
        resource: Arc<Resource>,
        address: u64,
        len: usize,
    ) -> Result<Self> {
        let alignment = align_of::<T>() as u64;
        if !address.is_multiple_of(alignment) {
            return Err(Error::Invalid(format!(
                "`{}` needs {alignment}-byte alignment, which the address {address:#x} lacks",
                std::any::type_name::<T>()
            )));
        }
        let addresses = address..address.saturating_add(bytes_of::<T>(len)?);
        Ok(Self { span: Span { resource, addresses }, len, types: PhantomData })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        self.stream().device()
    }

    /// The stream that allocated it, which its own methods use.
    pub fn stream(&self) -> &Stream {
        &self.span.resource.home
    }

    /// Whether a [`Graph`](crate::Graph) uses its memory, and so may write it at each replay.
    pub fn is_in_graph(&self) -> bool {
        self.span.resource.graphs.load(std::sync::atomic::Ordering::SeqCst) > 0
    }

    /// Its device address. Work that uses a bare address is not ordered against other work, nor
    /// waited for by `drop`, unless it is queued within [`Stream::lend`].
    pub fn as_ptr(&self) -> *const T {
        self.region().for_reading().0.start
    }

    /// Waits for the work that writes it and for its own stream, and copies it to the host.
    /// Reports a kernel that failed on any of those streams.
    #[doc(alias = "hipMemcpy")]
    pub fn download(&self) -> Result<Vec<T>> {
        let mut elements = bytemuck::allocation::try_zeroed_vec(self.len).map_err(|()| {
            let cause = Error::Invalid("the host is out of memory; download slices".into());
            let bytes = self.span.addresses.end - self.span.addresses.start;
            Error::OutOfMemory { bytes, cause: Box::new(cause) }
        })?;
        self.copy_to_host(&mut elements)?;
        Ok(elements)
    }

    /// Like [`Self::download`], into a slice of the same length.
    pub fn copy_to_host(&self, to: &mut [T]) -> Result<()> {
        refuse_capture("download")?;
        self.span.access(false).wait(Some(self.stream().queue()))?;
        self.stream().copy_to_host(self, to)
    }
}

impl<T: Element, S: Writable> Buffer<T, S> {
    /// Its device address, for writing; see [`Self::as_ptr`].
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.as_ptr().cast_mut()
    }

    /// Overwrites it with a slice of the same length, and returns when that is done.
    #[doc(alias = "hipMemcpy")]
    pub fn copy_from_host(&mut self, from: &[T]) -> Result<()> {
        self.stream().clone().copy_from_host(from, self)
    }

    /// Queues a copy from a buffer of the same length, which may be on another device.
    #[doc(alias("hipMemcpyDtoD", "hipMemcpyPeer"))]
    pub fn copy_from(&mut self, from: &(impl Memory<T> + ?Sized)) -> Result<()> {
        self.stream().clone().copy(from, self)
    }

    /// Queues setting every element to `value`.
    #[doc(alias = "hipMemset")]
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.stream().clone().fill(self, value)
    }
}

// SAFETY: every constructor checks alignment and initialises, or leaves that to an `unsafe`
// caller. Writing takes `&mut` of this buffer or of the one that it borrows, or a graph's lock.
unsafe impl<T: Element, S: Storage> Memory<T> for Buffer<T, S> {
    #[inline]
    fn region(&self) -> Region<'_, T> {
        Region::new(self.span.addresses.start, self.len, &self.span)
    }
}

// SAFETY: writable storage either owns the elements or borrows them exclusively.
unsafe impl<T: Element, S: Writable> MemoryMut<T> for Buffer<T, S> {}

impl<T> Clone for Slice<'_, T> {
    fn clone(&self) -> Self {
        Self { span: self.span.clone(), ..*self }
    }
}

impl<T: Element, S: Storage> fmt::Debug for Buffer<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, len, address) = (std::any::type_name::<T>(), self.len, self.as_ptr());
        write!(f, "Buffer([{element}; {len}] at {address:p} on {})", self.device())
    }
}
