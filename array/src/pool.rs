//! Buffers that are kept for the next operation that needs one of their type and length.

use crate::Result;
use parking_lot::Mutex;
use std::any::Any;
use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use wavesmith::{Buffer, Element, Stream};

const MAX_BUFFERS: usize = 256;
/// The pool keeps at most this fraction of the device's memory.
const MEMORY_SHARE: u64 = 4;

struct Idle {
    buffer: Box<dyn Any + Send>,
    bytes: u64,
}

/// The idle buffers, oldest first. A buffer orders its own uses, so it can be reused at once.
#[derive(Default)]
pub(crate) struct Pool(Mutex<VecDeque<Idle>>);

impl Pool {
    /// An idle buffer with what its last user left in it, or else what `allocate` gives.
    pub(crate) fn take<T: Element>(
        self: &Arc<Self>,
        stream: &Stream,
        len: usize,
        allocate: impl Fn(&Stream, usize) -> wavesmith::Result<Buffer<T>>,
    ) -> Result<Pooled<T>> {
        let fits = |idle: &Idle| idle.buffer.downcast_ref().map(Buffer::<T>::len) == Some(len);
        let found = {
            let mut idle = self.0.lock();
            idle.iter().rposition(fits).and_then(|index| idle.remove(index))
        };
        let buffer = match found.and_then(|idle| idle.buffer.downcast().ok()) {
            Some(buffer) => buffer,
            None => Box::new(allocate(stream, len).or_else(|error| match error {
                wavesmith::Error::OutOfMemory { .. } if self.clear() > 0 => allocate(stream, len),
                _ => Err(error),
            })?),
        };
        Ok(Pooled { buffer: Some(buffer), pool: Some(self.clone()) })
    }

    fn put<T: Element>(&self, buffer: Box<Buffer<T>>) {
        let bytes = (buffer.len() * size_of::<T>()) as u64;
        let limit = buffer.device().properties().memory_bytes / MEMORY_SHARE;
        // A graph would overwrite it at each replay.
        if bytes > limit || buffer.is_in_graph() {
            return;
        }
        let mut idle = self.0.lock();
        idle.push_back(Idle { buffer, bytes });
        while idle.len() > MAX_BUFFERS || idle.iter().map(|it| it.bytes).sum::<u64>() > limit {
            idle.pop_front();
        }
    }

    /// Frees every idle buffer, and gives their size in bytes.
    pub(crate) fn clear(&self) -> u64 {
        let idle = std::mem::take(&mut *self.0.lock());
        idle.iter().map(|idle| idle.bytes).sum()
    }
}

/// A buffer that goes back to its pool, if it has one, when it is dropped.
pub(crate) struct Pooled<T: Element> {
    buffer: Option<Box<Buffer<T>>>,
    pool: Option<Arc<Pool>>,
}

const PRESENT: &str = "the buffer leaves only when its holder is consumed";

impl<T: Element> Pooled<T> {
    pub(crate) fn foreign(buffer: Buffer<T>) -> Self {
        Self { buffer: Some(Box::new(buffer)), pool: None }
    }

    pub(crate) fn into_buffer(mut self) -> Buffer<T> {
        *self.buffer.take().expect(PRESENT)
    }
}

impl<T: Element> Deref for Pooled<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        self.buffer.as_ref().expect(PRESENT)
    }
}

impl<T: Element> DerefMut for Pooled<T> {
    fn deref_mut(&mut self) -> &mut Buffer<T> {
        self.buffer.as_mut().expect(PRESENT)
    }
}

impl<T: Element> Drop for Pooled<T> {
    fn drop(&mut self) {
        if let (Some(pool), Some(buffer)) = (&self.pool, self.buffer.take()) {
            pool.put(buffer);
        }
    }
}
