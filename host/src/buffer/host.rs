//! Using pinned and managed memory in place.

use super::HostBuffer;
use crate::capturing::refuse_capture;
use crate::{Element, Error, Result};
use std::sync::atomic::Ordering::SeqCst;

impl<T: Element> HostBuffer<T> {
    fn wait(&self, writes: bool) -> Result<()> {
        refuse_capture("wait for a buffer")?;
        if self.span.resource.graphs.load(SeqCst) > 0 {
            return Err(Error::Invalid(
                "a graph holds this buffer, and a replay could change it under a borrow; \
                 use `download` or `copy_from_host`, or drop the graph"
                    .into(),
            ));
        }
        self.span.access(writes).wait(None)
    }

    /// Waits for the work that writes it, reports a kernel that failed, and borrows the elements.
    ///
    /// ```
    /// let gpu = wavesmith::Device::open()?;
    /// let (stream, on_gpu) = (gpu.create_stream()?, gpu.upload(&[1, 2, 3])?);
    /// let mut pinned = gpu.pinned(3)?;
    /// stream.copy(&on_gpu, &mut pinned)?; // returns at once
    /// assert_eq!(pinned.as_slice()?, [1, 2, 3]);
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    ///
    /// Nothing can write it under the borrow:
    ///
    /// ```compile_fail,E0502
    /// # let gpu = wavesmith::Device::open()?;
    /// let mut pinned = gpu.pinned::<u32>(3)?;
    /// let seen = pinned.as_slice()?;
    /// pinned.fill(1)?;
    /// println!("{seen:?}");
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn as_slice(&self) -> Result<&[T]> {
        self.wait(false)?;
        // SAFETY: the host can reach this memory, its writes have finished, no graph holds it, and
        // a new write would need `&mut self`.
        Ok(unsafe { std::slice::from_raw_parts(self.as_ptr(), self.len) })
    }

    /// Waits for all work that uses it, reports a kernel that failed, and borrows the elements.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.wait(true)?;
        // SAFETY: the host can reach this memory, its uses have finished, no graph holds it, and
        // a new use would need `self`.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.as_mut_ptr(), self.len) })
    }
}
