//! The device memory through which a stream's kernels report to the host.

use crate::driver::{Driver, Handle, MemoryKind, Object, Owned};
use crate::{Error, Panic, Result};
use bytemuck::{Zeroable, bytes_of, bytes_of_mut};
use std::sync::Arc;
use wavesmith_device::abi::StreamRecord;

/// One stream's [`StreamRecord`].
pub(crate) struct Record {
    driver: Arc<dyn Driver>,
    address: u64,
    _memory: Owned,
}

impl Record {
    /// # Safety
    /// `stream` is live, and its kernels have finished when the record is dropped.
    pub(crate) unsafe fn new(driver: &Arc<dyn Driver>, stream: Handle) -> Result<Self> {
        // Not host memory: kernels swap and poll it, which not every bus supports.
        let address = driver.allocate(size_of::<StreamRecord>() as u64, MemoryKind::Device)?;
        // SAFETY: the memory is new, and the rest is the caller's contract.
        unsafe {
            let _memory = Owned::new(driver, Object::Memory(address, MemoryKind::Device));
            let record = Self { driver: driver.clone(), address, _memory };
            record.clear(stream).map(|()| record)
        }
    }

    pub(crate) fn address(&self) -> u64 {
        self.address
    }

    unsafe fn clear(&self, stream: Handle) -> Result<()> {
        // SAFETY: only this stream's kernels write the record, and the copy is ordered among them.
        unsafe { self.driver.write(stream, self.address, bytes_of(&StreamRecord::zeroed())) }
    }

    /// Whether a kernel has panicked so far. It does not wait for the stream.
    pub(crate) fn shows_panic(&self) -> Result<bool> {
        let mut faulted = 0_u32;
        let address = self.address + std::mem::offset_of!(StreamRecord, faulted) as u64;
        // SAFETY: the word is ours, and kernels only ever write it atomically.
        unsafe { self.driver.read(None, address, bytes_of_mut(&mut faulted))? };
        Ok(faulted != 0)
    }

    /// Passes a panic to `fail`, and only then clears it, so that it is never in neither place.
    ///
    /// # Safety
    /// `stream` is this record's, and live.
    pub(crate) unsafe fn collect(&self, stream: Handle, fail: impl FnOnce(Error)) -> Result<()> {
        let mut record = StreamRecord::zeroed();
        // SAFETY: as in `clear`.
        unsafe { self.driver.read(Some(stream), self.address, bytes_of_mut(&mut record))? };
        if record.faulted == 0 {
            return Ok(());
        }
        fail(Error::Panic(Box::new(Panic::resolve(&record.fault, &*self.driver))));
        // SAFETY: the caller's contract.
        unsafe { self.clear(stream) }
    }
}
