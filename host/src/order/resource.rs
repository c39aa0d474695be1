//! Memory and modules, which are released only when no queued work uses them.

use super::{Queue, uses::Uses};
use crate::driver::{Command, MemoryKind, Object};
use crate::panic::Registration;
use crate::{Result, Stream};
use std::sync::{Arc, atomic::AtomicUsize};
use std::{mem, ops::Range};

const EVERYTHING: Range<u64> = 0..u64::MAX;

/// What a [`Resource`] releases.
pub(crate) enum Backing {
    /// Nothing: the memory is empty, or borrowed.
    None,
    Memory(u64, MemoryKind),
    /// Memory that is freed in the order of its home stream.
    Ordered(u64),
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

    /// All of it, as a launch uses its module.
    pub(crate) fn shared_access(self: &Arc<Self>) -> Access<'_> {
        Access { resource: self, addresses: &EVERYTHING, writes: false }
    }

    fn free_in_order(&self, address: u64) -> Result<()> {
        let home = self.home.queue();
        for (queue, tick) in self.uses.conflicts(&EVERYTHING, true, Some(home)) {
            home.wait_for(&queue, tick)?;
        }
        // SAFETY: the stream now follows every use, and nobody is left to queue another.
        unsafe { home.submit(&Command::Free(address))? };
        home.tick();
        Ok(())
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let memory = match self.backing {
            Backing::Ordered(address) if self.free_in_order(address).is_ok() => return,
            Backing::Ordered(address) => Some(Object::Memory(address, MemoryKind::Device)),
            Backing::Memory(address, kind) => Some(Object::Memory(address, kind)),
            Backing::None | Backing::Module(_) => None,
        };
        let pending = self.uses.conflicts(&EVERYTHING, true, None);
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
