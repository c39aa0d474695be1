//! Sharing memory and streams with other HIP code in the same process.

use crate::capturing::refuse_capture;
use crate::driver::Handle;
use crate::order::Queue;
use crate::resource::{Access, Backing, Resource};
use crate::{Argument, Backend, Buffer, Device, Element, Error, Result, SliceMut, Stream};
use std::ffi::c_void;

impl Device {
    /// Treats memory that other code allocated as a buffer. Dropping the result waits for the work
    /// that uses it, and frees nothing.
    ///
    /// # Safety
    /// `pointer` is `len` valid elements that this device can reach. They stay allocated until the
    /// result, its slices and any graph that uses it are dropped (forgetting them is not enough).
    /// Until then other code uses them only through [`Stream::lend`].
    pub unsafe fn borrow_memory<'a, T: Element>(
        &self,
        pointer: *mut T,
        len: usize,
    ) -> Result<SliceMut<'a, T>> {
        if pointer.is_null() && len > 0 {
            return Err(Error::Invalid(format!("cannot borrow {len} elements at a null pointer")));
        }
        // SAFETY: there is nothing to release, and the rest is the caller's contract.
        unsafe {
            let resource = Resource::new(self.default_stream(), Backing::None);
            Buffer::from_parts(resource, pointer.expose_provenance() as u64, len)
        }
    }

    /// Treats a `hipStream_t` that other code created, or the null stream, as a stream. Dropping
    /// the result waits for our work on it, and destroys nothing.
    ///
    /// # Safety
    /// `stream` belongs to this device, is not `hipStreamPerThread`, and is not being captured. It
    /// stays alive until the result is dropped, with every buffer, module and graph made on it.
    pub unsafe fn borrow_stream(&self, stream: *mut c_void) -> Result<Stream> {
        let handle = Handle(stream.expose_provenance());
        // SAFETY: the caller's contract.
        Stream::open(self, || unsafe { Queue::open(self.driver(), handle, None) })
    }
}

impl Stream {
    /// The `hipStream_t`, valid while this stream is, or `None` on the simulator.
    pub fn as_raw(&self) -> Option<*mut c_void> {
        let raw = std::ptr::with_exposed_provenance_mut(self.queue().handle().0);
        (self.device().driver().backend() != Backend::Simulator).then_some(raw)
    }

    /// Lets `work` queue calls of other HIP code on this stream, ordered against everything else
    /// that uses `buffers` as a launch with those arguments would be.
    ///
    /// ```
    /// # use wavesmith::{Argument, Device};
    /// # fn hipblas_scale(_: Option<*mut std::ffi::c_void>, _: *mut f32, _: usize) {}
    /// # let stream = Device::open()?.default_stream();
    /// let mut x = stream.zeros::<f32>(100)?;
    /// let (pointer, len) = (x.as_mut_ptr(), x.len());
    /// stream.lend(&[Argument::memory_mut(&mut x)], || hipblas_scale(stream.as_raw(), pointer, len))?;
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn lend<R>(&self, buffers: &[Argument<'_>], work: impl FnOnce() -> R) -> Result<R> {
        /// Notes the accesses, even if `work` panics.
        struct Lent<'a>(&'a Stream, Vec<Access<'a>>);
        impl Drop for Lent<'_> {
            fn drop(&mut self) {
                self.0.note(self.1.iter().copied());
            }
        }

        refuse_capture("lend a stream")?;
        let operands = buffers.iter().filter_map(Argument::operand);
        let lent = Lent(self, operands.map(|it| it.access_on(self)).collect::<Result<_>>()?);
        self.order(lent.1.iter().copied())?;
        Ok(work())
    }
}
