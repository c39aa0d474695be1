//! Making buffers.

use super::storage::Writable;
use super::{Buffer, HostBuffer, bytes_of};
use crate::cache::Block;
use crate::capturing::is_capturing;
use crate::driver::{Command, MemoryKind};
use crate::resource::{Backing, Resource};
use crate::{Device, Element, Result, Stream};
use std::any::TypeId;
use std::iter::once;

#[derive(Clone, Copy)]
enum Source {
    Plain(MemoryKind),
    Cached,
}

const DEVICE: Source = Source::Plain(MemoryKind::Device);

impl<T: Element, S: Writable> Buffer<T, S> {
    /// # Safety
    /// No element is read before it is written, and `S` is `Host` only for memory of the host's.
    unsafe fn uninit(home: &Stream, source: Source, len: usize) -> Result<Self> {
        let (bytes, cache) = (bytes_of::<T>(len)?, home.device().cache());
        let (address, backing) = match source {
            _ if bytes == 0 => (0, Backing::None),
            Source::Plain(kind) => {
                let address = cache.with_room(|| cache.driver().allocate(bytes, kind))?;
                (address, Backing::Memory(address, kind))
            }
            Source::Cached => {
                let block = cache.take(home.queue(), bytes)?;
                (block.address, Backing::Cached(Block { contents: None, ..block }))
            }
        };
        // SAFETY: the memory is new, and the rest is the caller's contract.
        unsafe { Self::holding(home, backing, address, len) }
    }

    /// # Safety
    /// As for [`Self::uninit`]; and `backing` is `len` elements at `address` that nothing else has.
    unsafe fn holding(home: &Stream, backing: Backing, address: u64, len: usize) -> Result<Self> {
        let is_cached = matches!(backing, Backing::Cached(_));
        // SAFETY: the caller's contract.
        let resource = unsafe { Resource::new(home.clone(), backing) };
        if is_cached {
            // Its last user may still be at work, and only `home` follows that.
            home.note(once(resource.whole_access(true)));
        }
        // SAFETY: the caller's contract.
        unsafe { Self::from_parts(resource, address, len) }
    }

    /// Queues zeroing it, at once even during a capture.
    fn clear(&mut self) -> Result<()> {
        if let Some(fill) = self.zeroing() {
            // SAFETY: the buffer is borrowed exclusively, and zeros are a valid element.
            unsafe { self.stream().run(&[fill], once(self.span.access(true)))? };
        }
        Ok(())
    }

    fn zeroing(&self) -> Option<Command<'static>> {
        let (to, end) = (self.span.addresses.start, self.span.addresses.end);
        (end > to).then(|| Command::Fill { to, pattern: (&[0]).into(), count: end - to })
    }

    /// # Safety
    /// `S` is `Host` only for memory of the host's.
    unsafe fn zeroed(home: &Stream, source: Source, len: usize) -> Result<Self> {
        // SAFETY: it is cleared first, and the rest is the caller's contract.
        let mut buffer = unsafe { Self::uninit(home, source, len)? };
        buffer.clear()?;
        if let Some(fill) = buffer.zeroing().filter(|_| is_capturing()) {
            // SAFETY: nothing else has the buffer yet.
            unsafe { home.enqueue(fill, once(buffer.span.access(true)))? };
        }
        Ok(buffer)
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

/// These buffers come from a cache in stream order, and can be used on any stream. Dropping one
/// does not block: the stream keeps its memory for the next of about that size. Making one blocks
/// only if the cache has to free memory, since the GPU has no other or over a quarter of it is idle.
impl Stream {
    /// A buffer with a copy of `elements`. The copy waits for the work queued so far.
    pub fn upload<T: Element>(&self, elements: &[T]) -> Result<Buffer<T>> {
        upload(self, Source::Cached, elements)
    }

    /// A buffer of `len` zeros.
    #[doc(alias = "hipMallocAsync")]
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the storage is not `Host`.
        unsafe { Buffer::zeroed(self, Source::Cached, len) }
    }

    /// A buffer of `len` valid elements: zeros, or those that an earlier result of this call left.
    /// It is a safe [`Self::uninit`], which saves clearing memory once a loop is warm.
    pub fn recycled<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let (kind, bytes) = (TypeId::of::<T>(), bytes_of::<T>(len)?);
        if bytes == 0 {
            return self.zeros(len);
        }
        let block = self.device().cache().take(self.queue(), bytes)?;
        let is_valid = block.contents.is_some_and(|held| held.0 == kind && held.1 >= bytes);
        let backing = Backing::Cached(Block { contents: None, ..block });
        // SAFETY: the block is ours, and it holds valid elements or is cleared at once.
        let mut buffer = unsafe { Buffer::holding(self, backing, block.address, len)? };
        if !is_valid {
            buffer.clear()?;
        }
        Resource::vouch(
            &mut buffer.span.resource,
            block.contents.filter(|_| is_valid).unwrap_or((kind, bytes)),
        );
        Ok(buffer)
    }

    /// A buffer of `len` elements that hold anything.
    ///
    /// # Safety
    /// Neither a kernel nor the host may read an element before it has been written. Work that is
    /// being captured writes nothing until its graph is replayed.
    pub unsafe fn uninit<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the caller's contract.
        unsafe { Buffer::uninit(self, Source::Cached, len) }
    }
}
