//! Memory and modules, which are released only when no queued work uses them.

use crate::cache::Block;
use crate::driver::{MemoryKind, Object};
use crate::order::{Queue, Uses};
use crate::sources::Registration;
use crate::{Result, Stream};
use std::sync::{Arc, atomic::AtomicUsize};
use std::{any::TypeId, mem, ops::Range};

const EVERYTHING: Range<u64> = 0..u64::MAX;

/// What a [`Resource`] releases.
pub(crate) enum Backing {
    /// Nothing: the memory is empty, or borrowed.
    None,
    Memory(u64, MemoryKind),
    /// Memory that goes back to the cache, with no wait.
    Cached(Block),
    Module(#[expect(dead_code, reason = "held to be dropped")] Registration),
}

pub(crate) struct Resource {
    /// The stream for calls that name none.
    pub(crate) home: Stream,
    /// How many times graphs hold it.
    pub(crate) graphs: AtomicUsize,
    uses: Uses,
    backing: Backing,
}

impl Resource {
    /// # Safety
    /// `backing` comes from the driver of `home`, and nothing else releases it.
    pub(crate) unsafe fn new(home: Stream, backing: Backing) -> Arc<Self> {
        Arc::new(Self { home, graphs: AtomicUsize::new(0), uses: Uses::default(), backing })
    }

    /// All of it, as a launch reads its module.
    pub(crate) fn whole_access(self: &Arc<Self>, writes: bool) -> Access<'_> {
        Access { resource: self, addresses: &EVERYTHING, writes }
    }

    /// Has a new block go back to the cache with these [`Block::contents`].
    pub(crate) fn vouch(this: &mut Arc<Self>, contents: (TypeId, u64)) {
        if let Some(Self { backing: Backing::Cached(block), .. }) = Arc::get_mut(this) {
            block.contents = Some(contents);
        }
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let pending = self.uses.conflicts(&EVERYTHING, true, None);
        let memory = match self.backing {
            Backing::Cached(block) => {
                // SAFETY: the block is ours, and nobody is left to queue another use.
                return unsafe {
                    self.home.device().cache().give(block, self.home.queue(), &pending)
                };
            }
            Backing::Memory(address, kind) => Some(Object::Memory(address, kind)),
            Backing::None | Backing::Module(_) => None,
        };
        if !pending.iter().all(|(queue, tick)| queue.drain(*tick)) {
            // A GPU that does not answer may still be using it.
            mem::forget(mem::replace(&mut self.backing, Backing::None));
        } else if let Some(memory) = memory {
            // SAFETY: it is ours, and every use has finished.
            let _ = unsafe { self.home.queue().driver().destroy(memory) };
        }
    }
}

/// A range of a resource's addresses. This is the owner in every `Region` that we hand out.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) resource: Arc<Resource>,
    pub(crate) addresses: Range<u64>,
}

impl Span {
    pub(crate) fn access(&self, writes: bool) -> Access<'_> {
        // Any launch from a module may write its statics, so even reading one waits for them.
        let writes = writes || matches!(self.resource.backing, Backing::Module(_));
        Access { resource: &self.resource, addresses: &self.addresses, writes }
    }
}

/// What one piece of work does to one resource.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub(crate) resource: &'a Arc<Resource>,
    pub(crate) addresses: &'a Range<u64>,
    pub(crate) writes: bool,
}

impl Access<'_> {
    /// Makes the open `queue` wait for the conflicting work on other queues.
    pub(crate) fn order_on(self, queue: &Arc<Queue>) -> Result<()> {
        let conflicts = self.resource.uses.conflicts(self.addresses, self.writes, Some(queue));
        conflicts.iter().try_for_each(|(other, tick)| queue.wait_for(other, *tick))
    }

    pub(crate) fn note(self, queue: &Arc<Queue>, tick: u64) {
        self.resource.uses.note(queue, tick, self.addresses, self.writes);
    }

    /// Makes the host wait for the conflicting work on all queues but `except`, and reports the
    /// first failure.
    pub(crate) fn wait(self, except: Option<&Arc<Queue>>) -> Result<()> {
        let conflicts = self.resource.uses.conflicts(self.addresses, self.writes, except);
        let mut unsettled = conflicts.iter().filter(|(queue, tick)| !queue.is_settled(*tick));
        unsettled.try_for_each(|(queue, tick)| queue.wait_until(*tick))
    }
}
