//! Copies and fills.

use crate::capture::exclude_replays;
use crate::capturing::refuse_capture;
use crate::driver::Command;
use crate::resource::{Access, Span};
use crate::{Element, Error, Memory, MemoryMut, Result, Stream};
use std::iter::once;
use wavesmith_device::launch::{MemoryUse, RawSlice};

/// GPU memory that an operation borrows, without its element type.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub(crate) address: u64,
    pub(crate) bytes: u64,
    pub(crate) len: usize,
    memory: Option<MemoryUse<'a>>,
}

impl<'a> Operand<'a> {
    pub(crate) fn reading<T>(memory: &'a (impl Memory<T> + ?Sized)) -> Self {
        Self::new(memory.region().for_reading())
    }

    pub(crate) fn writing<T>(memory: &'a mut (impl MemoryMut<T> + ?Sized)) -> Self {
        Self::new(<_ as Memory<T>>::region(&*memory).for_writing())
    }

    fn new<T>((slice, memory): (RawSlice<T>, Option<MemoryUse<'a>>)) -> Self {
        let (address, len) = (slice.start.addr() as u64, slice.len);
        Self { address, bytes: (len * size_of::<T>()) as u64, len, memory }
    }

    pub(crate) fn memory(self) -> Option<MemoryUse<'a>> {
        self.memory
    }

    /// Its access, if it belongs to the device of `stream`.
    pub(crate) fn access_on(self, stream: &Stream) -> Result<Access<'a>> {
        let access = self.memory.and_then(access_of);
        check_device(access, stream)
            .map_err(|problem| Error::Invalid(format!("the buffer {problem}")))
    }

    fn expect_len(self, len: usize) -> Result<()> {
        if self.len != len {
            return Err(Error::Invalid(format!(
                "cannot copy between {len} elements and a buffer of {}; slice the longer one",
                self.len
            )));
        }
        Ok(())
    }
}

/// The access that a kernel parameter declares, if the memory is this crate's.
pub(crate) fn access_of(memory: MemoryUse<'_>) -> Option<Access<'_>> {
    memory.owner.downcast_ref().map(|span: &Span| span.access(memory.writes))
}

/// The access, or what keeps `stream` from making it.
pub(crate) fn check_device<'a>(
    access: Option<Access<'a>>,
    stream: &Stream,
) -> Result<Access<'a>, String> {
    let access = access.ok_or("comes from another runtime, or another version of `wavesmith`")?;
    let (theirs, ours) = (access.resource.home.device(), stream.device());
    if theirs != ours {
        return Err(format!("is on another device, {theirs}; copy it to {ours} first"));
    }
    Ok(access)
}

impl Stream {
    /// Queues a copy between buffers of equal length: device, pinned or managed. One of them may
    /// be on another device of the same back end.
    #[doc(alias("hipMemcpyAsync", "hipMemcpyPeerAsync"))]
    pub fn copy<T: Element>(
        &self,
        from: &(impl Memory<T> + ?Sized),
        to: &mut (impl MemoryMut<T> + ?Sized),
    ) -> Result<()> {
        let (from, to) = (Operand::reading(from), Operand::writing(to));
        to.expect_len(from.len)?;
        let backend = self.device().driver().backend();
        let on_backend = |end: Operand<'_>| {
            let access = end.memory.and_then(access_of);
            access.is_some_and(|it| it.resource.home.device().driver().backend() == backend)
        };
        from.access_on(self).or_else(|_| to.access_on(self))?;
        if !on_backend(from) || !on_backend(to) {
            let message = "cannot copy between back ends; download the data and upload it";
            return Err(Error::Invalid(message.into()));
        }
        if to.bytes == 0 {
            return Ok(());
        }
        let command = Command::Copy { to: to.address, from: from.address, bytes: to.bytes };
        let accesses = [from.memory, to.memory].into_iter().flatten().filter_map(access_of);
        // SAFETY: both ends are borrowed, of equal size, and on this back end.
        unsafe { self.enqueue(command, accesses) }
    }

    /// Queues setting every element to `value`.
    #[doc(alias = "hipMemsetAsync")]
    pub fn fill<T: Element>(&self, to: &mut (impl MemoryMut<T> + ?Sized), value: T) -> Result<()> {
        let to = Operand::writing(to);
        let access = to.access_on(self)?;
        if to.bytes == 0 {
            return Ok(());
        }
        let pattern = bytemuck::bytes_of(&value).into();
        let command = Command::Fill { to: to.address, pattern, count: to.len as u64 };
        // SAFETY: the memory is borrowed exclusively, and on this device.
        unsafe { self.enqueue(command, once(access)) }
    }

    /// Copies from the host after the work queued so far, and returns when that is done. To
    /// upload without blocking, [`copy`](Self::copy) from a [`HostBuffer`](crate::HostBuffer).
    #[doc(alias("hipMemcpy", "hipMemcpyHtoD"))]
    pub fn copy_from_host<T: Element>(
        &self,
        from: &[T],
        to: &mut (impl MemoryMut<T> + ?Sized),
    ) -> Result<()> {
        refuse_capture("upload")?;
        let to = Operand::writing(to);
        to.expect_len(from.len())?;
        let access = to.access_on(self)?;
        if to.bytes == 0 {
            return Ok(());
        }
        let _no_replay = exclude_replays(once(access));
        self.order(once(access))?;
        let queue = self.queue();
        // SAFETY: the memory is borrowed exclusively, and the stream follows its earlier uses.
        unsafe { queue.driver().write(queue.handle(), to.address, bytemuck::cast_slice(from)) }
    }

    /// Waits as [`Self::synchronize`] does, then copies to the host. If a kernel failed, `to` is
    /// left as it was.
    #[doc(alias("hipMemcpy", "hipMemcpyDtoH"))]
    pub fn copy_to_host<T: Element>(
        &self,
        from: &(impl Memory<T> + ?Sized),
        to: &mut [T],
    ) -> Result<()> {
        refuse_capture("download")?;
        let from = Operand::reading(from);
        from.expect_len(to.len())?;
        let access = from.access_on(self)?;
        let _no_replay = exclude_replays(once(access));
        self.order(once(access))?;
        self.synchronize()?;
        if from.bytes == 0 {
            return Ok(());
        }
        let queue = self.queue();
        // SAFETY: an element has no padding, and the bytes that replace it are another valid one.
        // The memory is borrowed, and its earlier writes have finished.
        unsafe {
            let bytes = std::slice::from_raw_parts_mut(to.as_mut_ptr().cast(), size_of_val(to));
            queue.driver().read(Some(queue.handle()), from.address, bytes)
        }
    }
}
