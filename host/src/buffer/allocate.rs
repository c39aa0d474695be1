//! Making buffers.

use super::storage::Writable;
use super::{Buffer, HostBuffer, bytes_of};
use crate::driver::{Command, MemoryKind, Target};
use crate::order::{Backing, Resource};
use crate::{Device, Element, Error, Result, Stream, graph};
use std::iter::once;

#[derive(Clone, Copy)]
enum Source {
    Plain(MemoryKind),
    Ordered,
}

const DEVICE: Source = Source::Plain(MemoryKind::Device);

impl<T: Element, S: Writable> Buffer<T, S> {
    /// # Safety
    /// No element is read before it is written, and `S` is `Host` only for memory of the host's.
    unsafe fn uninit(home: &Stream, source: Source, len: usize) -> Result<Self> {
        let bytes = bytes_of::<T>(len)?;
        let (driver, stream) = (home.queue().driver(), home.queue().handle());
        let source = match source {
            Source::Ordered if !driver.has_pools() => DEVICE,
            other => other,
        };
        let allocate = || match source {
            _ if bytes == 0 => Ok((0, Backing::None)),
            Source::Plain(kind) => {
                driver.allocate(bytes, kind).map(|at| (at, Backing::Memory(at, kind)))
            }
            Source::Ordered => {
                // SAFETY: the stream is open.
                unsafe { driver.allocate_on(stream, bytes) }.map(|at| (at, Backing::Ordered(at)))
            }
        };
        let (address, backing) = match allocate() {
            // Buffers that were freed in stream order give their memory back only after a wait.
            Err(Error::OutOfMemory { .. }) => {
                // SAFETY: it names no handle.
                unsafe { driver.synchronize(Target::Device)? };
                allocate()?
            }
            other => other?,
        };
        // SAFETY: the memory is new, and the rest is the caller's contract.
        let buffer =
            unsafe { Self::from_parts(Resource::new(home.clone(), backing), address, len)? };
        if matches!(source, Source::Ordered) {
            home.note(once(buffer.span.access(true)));
        }
        Ok(buffer)
    }

    /// # Safety
    /// `S` is `Host` only for memory of the host's.
    unsafe fn zeroed(home: &Stream, source: Source, len: usize) -> Result<Self> {
        // SAFETY: the fill comes first, even during a capture, and zeros are a valid element.
        unsafe {
            let buffer = Self::uninit(home, source, len)?;
            let addresses = &buffer.span.addresses;
            let (to, count) = (addresses.start, addresses.end - addresses.start);
            let zero = || Command::Fill { to, pattern: (&[0]).into(), count };
            if count > 0 {
                home.run(&[zero()], once(buffer.span.access(true)))?;
                if graph::is_capturing() {
                    home.enqueue(zero(), once(buffer.span.access(true)))?;
                }
            }
            Ok(buffer)
        }
    }
}

fn upload<T: Element>(home: &Stream, source: Source, elements: &[T]) -> Result<Buffer<T>> {
    // SAFETY: it is overwritten at once, or dropped.
    let mut buffer = unsafe { Buffer::uninit(home, source, elements.len())? };
    home.copy_from_host(elements, &mut buffer)?;
    Ok(buffer)
}

/// Dropping one of these buffers blocks until the GPU is idle, as `hipFree` does. For short-lived
/// ones, allocate on a [`Stream`].
impl Device {
    /// A buffer with a copy of `elements`.
    pub fn upload<T: Element>(&self, elements: &[T]) -> Result<Buffer<T>> {
        upload(&self.default_stream(), DEVICE, elements)
    }

    /// A buffer of `len` zeros.
    #[doc(alias = "hipMalloc")]
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the storage is not `Host`.
        unsafe { Buffer::zeroed(&self.default_stream(), DEVICE, len) }
    }

    /// A buffer of `len` elements that hold anything.
    ///
    /// # Safety
    /// Neither a kernel nor the host may read an element before it has been written.
    pub unsafe fn uninit<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the caller's contract.
        unsafe { Buffer::uninit(&self.default_stream(), DEVICE, len) }
    }

    /// `len` zeros in page-locked host memory, which copies without blocking and at full speed.
    /// Kernels can use it too, across the bus.
    #[doc(alias = "hipHostMalloc")]
    pub fn pinned<T: Element>(&self, len: usize) -> Result<HostBuffer<T>> {
        // SAFETY: the host can reach pinned memory.
        unsafe { Buffer::zeroed(&self.default_stream(), Source::Plain(MemoryKind::Pinned), len) }
    }

    /// `len` zeros in memory that moves to whichever side uses it, where the system supports that,
    /// and stays on the host otherwise.
    #[doc(alias = "hipMallocManaged")]
    pub fn managed<T: Element>(&self, len: usize) -> Result<HostBuffer<T>> {
        // SAFETY: the host can reach managed memory.
        unsafe { Buffer::zeroed(&self.default_stream(), Source::Plain(MemoryKind::Managed), len) }
    }
}

/// These buffers come from a pool in stream order: neither making nor dropping one blocks. They
/// can be used on any stream. HIP has pools from 6.2 on; before, these are like a [`Device`]'s.
impl Stream {
    /// A buffer with a copy of `elements`. The copy waits for the work queued so far.
    pub fn upload<T: Element>(&self, elements: &[T]) -> Result<Buffer<T>> {
        upload(self, Source::Ordered, elements)
    }

    /// A buffer of `len` zeros.
    #[doc(alias = "hipMallocAsync")]
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the storage is not `Host`.
        unsafe { Buffer::zeroed(self, Source::Ordered, len) }
    }

    /// A buffer of `len` elements that hold anything.
    ///
    /// # Safety
    /// Neither a kernel nor the host may read an element before it has been written. Work that is
    /// being captured writes nothing until its graph is replayed.
    pub unsafe fn uninit<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the caller's contract.
        unsafe { Buffer::uninit(self, Source::Ordered, len) }
    }
}
