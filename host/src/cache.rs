//! Device memory that dropped buffers leave for the next ones, in stream order.
//!
//! HIP's own pools are not used: they can hand out a block that is still in use, and are reported
//! to corrupt memory on Radeon cards. Here a block keeps the work that used it, and the stream that
//! takes it follows that work. Only the stream that had a block takes it again, or any once that
//! stream is gone, so the cache makes no stream wait for an unrelated one.

use crate::driver::{Driver, MemoryKind, Object};
use crate::error::Result;
use crate::order::{OpenQueue, Queue};
use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;
use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

const MOST_BLOCKS: usize = 4096;
/// The cache keeps this fraction of the device's memory at most.
const MEMORY_SHARE: u64 = 4;

/// Memory from the cache.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) address: u64,
    pub(crate) bytes: u64,
    /// If known: so many bytes at its start are valid elements of this type.
    pub(crate) contents: Option<(TypeId, u64)>,
}

struct Idle {
    block: Block,
    home: Weak<OpenQueue>,
    /// A queue that is gone has finished.
    uses: SmallVec<[(Weak<Queue>, u64); 2]>,
}

impl Idle {
    fn is_of(&self, queue: &Arc<OpenQueue>) -> bool {
        std::ptr::eq(self.home.as_ptr(), Arc::as_ptr(queue))
    }

    fn unfinished(&self) -> impl Iterator<Item = (Arc<Queue>, u64)> {
        let uses = self.uses.iter().filter_map(|(queue, tick)| Some((queue.upgrade()?, *tick)));
        uses.filter(|(queue, tick)| !queue.has_finished(*tick))
    }
}

#[derive(Default)]
struct Shelves {
    /// By size, and then by the order in which they came.
    idle: BTreeMap<(u64, u64), Idle>,
    bytes: u64,
    arrivals: u64,
}

impl Shelves {
    fn add(&mut self, idle: Idle) {
        (self.bytes, self.arrivals) = (self.bytes + idle.block.bytes, self.arrivals + 1);
        self.idle.insert((idle.block.bytes, self.arrivals), idle);
    }

    fn remove(&mut self, key: (u64, u64)) -> Option<Idle> {
        self.idle.remove(&key).inspect(|idle| self.bytes -= idle.block.bytes)
    }
}

/// One GPU's idle memory. Dropping it frees that.
pub(crate) struct Cache {
    driver: Arc<dyn Driver>,
    shelves: Mutex<Shelves>,
    /// A replay uses buffers without borrowing them. So it is queued under the write lock, and other
    /// work on any buffer that a graph holds under the read lock. Each GPU has its own, because a
    /// holder may be waiting for a rank on another.
    pub(crate) replays: RwLock<()>,
}

/// The size of the block for a request: one of eight in each power of two, so that arrays whose
/// shapes vary still find one.
fn rounded(bytes: u64) -> u64 {
    const LEAST_STEP: u64 = 512;
    const LARGEST_STEP: u64 = 64 << 20;
    bytes.next_multiple_of((1 << bytes.ilog2() >> 3).clamp(LEAST_STEP, LARGEST_STEP))
}

impl Cache {
    pub(crate) fn new(driver: Arc<dyn Driver>) -> Self {
        Self { driver, shelves: Mutex::default(), replays: RwLock::default() }
    }

    pub(crate) fn driver(&self) -> &Arc<dyn Driver> {
        &self.driver
    }

    /// At least `bytes` bytes, which are free once `home` has run what it has been given.
    pub(crate) fn take(&self, home: &Arc<OpenQueue>, bytes: u64) -> Result<Block> {
        let allocate = |bytes| {
            let address = self.driver.allocate(bytes, MemoryKind::Device)?;
            Ok(Block { address, bytes, contents: None })
        };
        let is_exact = self.driver.checks_bounds();
        let roomy = if is_exact { bytes } else { rounded(bytes) };
        let mut shelves = self.shelves.lock();
        let mut fitting = shelves.idle.range((bytes, 0)..=(roomy, u64::MAX));
        let found = fitting.rfind(|(_, idle)| idle.is_of(home) || idle.home.strong_count() == 0);
        let found = found.map(|(key, _)| *key).and_then(|key| shelves.remove(key));
        drop(shelves);
        match found {
            Some(idle) if !is_exact => {
                let ordered = idle.unfinished().try_for_each(|(it, tick)| home.wait_for(&it, tick));
                match ordered {
                    Ok(()) => Ok(idle.block),
                    Err(error) => {
                        self.shelves.lock().add(idle);
                        Err(error)
                    }
                }
            }
            _ => {
                self.shed();
                let mut sizes = [roomy].into_iter();
                self.with_room(|| allocate(sizes.next().unwrap_or(bytes)))
            }
        }
    }

    /// Keeps a block for later. It does not wait for the work that `uses` it.
    ///
    /// # Safety
    /// The block is from this cache, its `contents` are true, and nothing else will use it.
    pub(crate) unsafe fn give(
        &self,
        block: Block,
        home: &Arc<OpenQueue>,
        uses: &[(Arc<Queue>, u64)],
    ) {
        if self.driver.checks_bounds() {
            // A stale pointer must be caught, so only the accounts are kept.
            // SAFETY: the caller's contract, and such a driver has no work pending.
            let _ =
                unsafe { self.driver.destroy(Object::Memory(block.address, MemoryKind::Device)) };
        }
        let uses = uses.iter().map(|(queue, tick)| (Arc::downgrade(queue), *tick)).collect();
        self.shelves.lock().add(Idle { block, home: Arc::downgrade(home), uses });
    }

    /// Does something that takes device memory. If there is none, frees all that is idle and tries again.
    pub(crate) fn with_room<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(error) if error.is_for_want_of_memory() => {
                self.trim(None);
                attempt()
            }
            other => other,
        }
    }

    /// Frees the idle blocks of one stream, or of all, and gives their size in bytes.
    pub(crate) fn trim(&self, home: Option<&Arc<OpenQueue>>) -> u64 {
        let mut shelves = self.shelves.lock();
        let chosen = shelves.idle.iter().filter(|(_, it)| home.is_none_or(|home| it.is_of(home)));
        let keys = Vec::from_iter(chosen.map(|(key, _)| *key));
        let blocks = Vec::from_iter(keys.into_iter().filter_map(|key| shelves.remove(key)));
        drop(shelves);
        self.free(blocks)
    }

    /// Frees the oldest blocks if there are too many. Freeing waits for the GPU, so it leaves room
    /// for a quarter more.
    pub(crate) fn shed(&self) {
        let (mut shelves, most_bytes) =
            (self.shelves.lock(), self.driver.memory_bytes() / MEMORY_SHARE);
        let is_above = |shelves: &Shelves, quarters: u64| {
            4 * shelves.idle.len() as u64 > quarters * MOST_BLOCKS as u64
                || shelves.bytes > most_bytes / 4 * quarters
        };
        if !is_above(&shelves, 4) {
            return;
        }
        let (mut keys, mut blocks) = (Vec::from_iter(shelves.idle.keys().copied()), Vec::new());
        keys.sort_unstable_by_key(|&(_, arrival)| std::cmp::Reverse(arrival));
        while let Some(oldest) = keys.pop().filter(|_| is_above(&shelves, 3)) {
            blocks.extend(shelves.remove(oldest));
        }
        drop(shelves);
        self.free(blocks);
    }

    fn free(&self, blocks: Vec<Idle>) -> u64 {
        for idle in blocks.iter().filter(|_| !self.driver.checks_bounds()) {
            // A GPU that does not answer may still be using it.
            if idle.unfinished().all(|(queue, tick)| queue.drain(tick)) {
                let memory = Object::Memory(idle.block.address, MemoryKind::Device);
                // SAFETY: it is ours, and every use has finished.
                let _ = unsafe { self.driver.destroy(memory) };
            }
        }
        blocks.iter().map(|idle| idle.block.bytes).sum()
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.trim(None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_at_most_an_eighth_too_large() {
        let mut random = fastrand::Rng::with_seed(1);
        for bytes in (0..10_000).map(|_| (random.u64(..) >> random.u32(1..64)).max(1)) {
            let block = rounded(bytes);
            assert!(bytes <= block && block <= bytes + (bytes / 8).max(512), "{bytes}: {block}");
            assert_eq!(rounded(block), block);
        }
        assert_eq!([1, 4097, 1 << 30].map(rounded), [512, 4608, 1 << 30]);
    }
}
