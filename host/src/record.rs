//! The device memory through which a stream's kernels report to the host.

use crate::driver::{Driver, Handle, MemoryKind, Object, Owned};
use crate::print::Output;
use crate::{Error, Result, sources};
use bytemuck::{Zeroable, bytes_of, bytes_of_mut, cast_slice_mut};
use parking_lot::{RwLock, RwLockReadGuard};
use std::sync::Arc;
use wavesmith_device::abi::{Fault, PANIC_WORDS, StreamRecord};

/// One MiB: a line with two numbers takes 56 bytes.
const LOG_WORDS: u32 = 1 << 17;

/// One stream's [`StreamRecord`].
pub(crate) struct Record {
    driver: Arc<dyn Driver>,
    address: u64,
    /// Held alone from reading the record to clearing it, so that no launch reports in between.
    emptying: RwLock<()>,
    output: Output,
}

fn has_news(record: &StreamRecord) -> bool {
    record.faulted != 0 || record.log_len != 0
}

impl Record {
    /// The record, and its memory.
    ///
    /// # Safety
    /// `stream` is live, and its kernels have finished when the memory is dropped.
    pub(crate) unsafe fn new(driver: &Arc<dyn Driver>, stream: Handle) -> Result<(Self, Owned)> {
        let bytes = size_of::<StreamRecord>() + 8 * (PANIC_WORDS + LOG_WORDS as usize);
        // Not host memory: kernels swap and poll it, which not every bus supports.
        let address = driver.allocate(bytes as u64, MemoryKind::Device)?;
        let (emptying, output) = Default::default();
        // SAFETY: the memory is new, and the rest is the caller's contract.
        unsafe {
            let memory = Owned::new(driver, Object::Memory(address, MemoryKind::Device));
            let record = Self { driver: driver.clone(), address, emptying, output };
            record.clear(stream).map(|()| (record, memory))
        }
    }

    pub(crate) fn address(&self) -> u64 {
        self.address
    }

    pub(crate) fn output(&self) -> &Output {
        &self.output
    }

    /// To be held while submitting work that may write the record.
    pub(crate) fn share_log(&self) -> RwLockReadGuard<'_, ()> {
        self.emptying.read()
    }

    unsafe fn clear(&self, stream: Handle) -> Result<()> {
        let empty = StreamRecord { log_capacity: LOG_WORDS, ..StreamRecord::zeroed() };
        // SAFETY: only this stream's kernels write the record, and the copy is ordered among them.
        unsafe { self.driver.write(stream, self.address, bytes_of(&empty)) }
    }

    /// # Safety
    /// `stream`, if given, is this record's, and live.
    unsafe fn read(&self, stream: Option<Handle>) -> Result<StreamRecord> {
        let mut record = StreamRecord::zeroed();
        // SAFETY: the memory is ours, and any bytes are a record.
        unsafe { self.driver.read(stream, self.address, bytes_of_mut(&mut record))? };
        Ok(record)
    }

    /// Some of the words that follow the record.
    ///
    /// # Safety
    /// As for [`Self::collect`], and the words must have been allocated.
    unsafe fn words(&self, stream: Handle, first: usize, len: u64) -> Result<Vec<u64>> {
        let mut words = vec![0; len as usize];
        if len > 0 {
            let address = self.address + (size_of::<StreamRecord>() + 8 * first) as u64;
            // SAFETY: the caller's contract.
            unsafe { self.driver.read(Some(stream), address, cast_slice_mut(&mut words))? };
        }
        Ok(words)
    }

    /// Whether a kernel has panicked or printed so far. It does not wait for the stream.
    ///
    /// # Safety
    /// Its memory has not been dropped.
    pub(crate) unsafe fn has_news(&self) -> Result<bool> {
        // SAFETY: no stream is used, and the words that count are only ever written atomically.
        Ok(has_news(&unsafe { self.read(None)? }))
    }

    /// Writes out what was printed and passes a panic to `fail`. Only then does it clear them, so
    /// that a panic is never in neither place.
    ///
    /// # Safety
    /// `stream` is this record's, and live.
    pub(crate) unsafe fn collect(&self, stream: Handle, fail: impl FnOnce(Error)) -> Result<()> {
        // SAFETY: the caller's contract, and the lengths are cut to what was allocated.
        unsafe {
            if !has_news(&self.read(Some(stream))?) {
                return Ok(());
            }
            let _alone = self.emptying.write();
            let StreamRecord { faulted, fault, log_len, dropped, .. } = self.read(Some(stream))?;
            let log = self.words(stream, PANIC_WORDS, log_len.min(LOG_WORDS.into()))?;
            self.output.write(&sources::log(&log, dropped, &*self.driver));
            if faulted != 0 {
                let len = if fault.kind == Fault::FORMATTED { fault.details[0] } else { 0 };
                let message = self.words(stream, 0, len.min(PANIC_WORDS as u64))?;
                fail(Error::Panic(Box::new(sources::panic(&fault, &message, &*self.driver))));
            }
            self.clear(stream)
        }
    }
}
