//! A driver's stream, how far it has come, and what went wrong on it.

use super::failure::Failures;
use super::links::{Link, Links};
use crate::driver::{Command, Driver, Handle, Object, Owned, Target};
use crate::error::{Error, Result};
use crate::record::Record;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

pub(crate) struct Queue {
    id: u64,
    driver: Arc<dyn Driver>,
    handle: Handle,
    record: Record,
    /// The tick of the latest work. It is taken after the work is submitted, so any wait that
    /// begins after reading a tick covers it.
    queued: AtomicU64,
    /// Work up to this tick has run, and any failure in it has been moved to `failures`.
    finished: AtomicU64,
    launches: AtomicU64,
    /// The value of `launches` when the record was last read.
    inspected: AtomicU64,
    inspecting: Mutex<()>,
    /// The event through which other queues wait for this one. The queue cannot close while this
    /// is locked.
    marker: Mutex<Option<(Handle, Owned)>>,
    links: Mutex<Links<Self>>,
    failures: Arc<Failures>,
}

/// A queue that can be given work. Once this is dropped all its work has run, and those who still
/// hold the queue never touch its stream or its record, which are gone.
pub(crate) struct OpenQueue {
    queue: Arc<Queue>,
    objects: Vec<Owned>,
}

impl Queue {
    pub(crate) fn create(driver: &Arc<dyn Driver>) -> Result<OpenQueue> {
        let handle = driver.create_stream()?;
        // SAFETY: the stream is new, and the queue that owns it drains it before the drop.
        unsafe { Self::open(driver, handle, Some(Owned::new(driver, Object::Stream(handle)))) }
    }

    /// # Safety
    /// `handle` is a stream of `driver` that outlives the result.
    pub(crate) unsafe fn open(
        driver: &Arc<dyn Driver>,
        handle: Handle,
        stream: Option<Owned>,
    ) -> Result<OpenQueue> {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        // SAFETY: the caller's contract, and the memory goes only once the queue has drained.
        let (record, memory) = unsafe { Record::new(driver, handle)? };
        let queue = Arc::new(Self {
            id: OPENED.fetch_add(1, SeqCst),
            driver: driver.clone(),
            handle,
            record,
            queued: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            launches: AtomicU64::new(0),
            inspected: AtomicU64::new(0),
            inspecting: Mutex::default(),
            marker: Mutex::default(),
            links: Mutex::default(),
            failures: Arc::default(),
        });
        Ok(OpenQueue { queue, objects: [memory].into_iter().chain(stream).collect() })
    }

    /// A number that no other queue ever has.
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(crate) fn driver(&self) -> &Arc<dyn Driver> {
        &self.driver
    }

    pub(crate) fn handle(&self) -> Handle {
        self.handle
    }

    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    /// Numbers the work that was just submitted.
    pub(crate) fn tick(&self) -> u64 {
        self.queued.fetch_add(1, SeqCst) + 1
    }

    /// The tick of the latest work. Whatever is submitted next follows it.
    pub(crate) fn end(&self) -> u64 {
        self.queued.load(SeqCst)
    }

    /// Whether the host has seen `tick` finish.
    pub(crate) fn has_finished(&self, tick: u64) -> bool {
        self.finished.load(SeqCst) >= tick
    }

    /// Hands a command to the driver. The caller then takes a tick for it.
    ///
    /// # Safety
    /// The queue is open, and the contract of [`Driver`] holds for the command.
    pub(crate) unsafe fn submit(&self, command: &Command<'_>) -> Result<()> {
        let log_in_use = self.record.share_log();
        // SAFETY: the caller's contract.
        let submitted = unsafe { self.driver.submit(self.handle, command) };
        drop(log_in_use);
        if matches!(command, Command::Launch { .. } | Command::Replay(_)) {
            self.launches.fetch_add(1, SeqCst);
        }
        match submitted {
            // The simulator knows at once, but reports when a GPU would. A panic in the record
            // comes first, since a wave that ends early can make the others go wrong.
            #[cfg(feature = "sim")]
            Err(fault @ (Error::Fault(_) | Error::Miscompiled(_))) => {
                self.inspect(u64::MAX).map(|()| self.fail(fault))
            }
            other => other,
        }
    }

    /// Has the next wait for unfinished work report `error`.
    pub(crate) fn fail(&self, error: Error) {
        self.failures.raise(error, self.finished.load(SeqCst));
    }

    /// Waits until `tick` has finished.
    fn inspect(&self, tick: u64) -> Result<()> {
        if self.has_finished(tick) {
            return Ok(());
        }
        let _alone = self.inspecting.lock();
        if self.has_finished(tick) {
            return Ok(());
        }
        let (queued, launches) = (self.end(), self.launches.load(SeqCst));
        // SAFETY: a queue with unfinished work is open, and it cannot close during an inspection.
        unsafe {
            self.driver.synchronize(Target::Stream(self.handle))?;
            if launches > self.inspected.load(SeqCst) {
                self.record.collect(self.handle, |error| self.fail(error))?;
            }
        }
        self.inspected.store(launches, SeqCst);
        self.finished.fetch_max(queued, SeqCst);
        Ok(())
    }

    /// Waits until `tick` has finished only if a kernel has panicked or printed.
    fn look_for_news(&self, tick: u64) -> Result<()> {
        let open = self.marker.lock();
        let is_unread = self.launches.load(SeqCst) > self.inspected.load(SeqCst);
        // SAFETY: a queue with unfinished work is open, and it cannot close under this lock.
        let has_news = !self.has_finished(tick) && is_unread && unsafe { self.record.has_news()? };
        drop(open);
        if has_news { self.inspect(tick) } else { Ok(()) }
    }

    /// Notes that the host has seen `tick` finish.
    pub(crate) fn reach(&self, tick: u64) -> Result<()> {
        self.look_for_news(tick)?;
        self.finished.fetch_max(tick, SeqCst);
        Ok(())
    }

    /// Takes on a failure in anything that the finished work followed, directly or not.
    fn cross_links(self: &Arc<Self>) -> Result<()> {
        let mut pending = Vec::new();
        let finished = self.finished.load(SeqCst);
        if self.links.lock().any_before(finished) {
            pending.push((self.clone(), finished));
        }
        let (mut seen, mut visits) = (HashMap::new(), Vec::new());
        while let Some((queue, tick)) = pending.pop() {
            let finished = queue.finished.load(SeqCst);
            let (seen_tick, seen_finished) = seen.entry(queue.id).or_insert((0, 0));
            if tick <= *seen_tick && finished <= *seen_finished {
                continue;
            }
            (*seen_tick, *seen_finished) = (tick.max(*seen_tick), finished);
            let links = queue.links.lock().before(*seen_tick);
            for link in links.values() {
                let Some(other) = link.queue.upgrade() else { continue };
                if link.latest <= finished {
                    other.reach(link.tick)?;
                } else {
                    // Only an earlier wait for it is over, and that one's tick is forgotten.
                    other.look_for_news(link.tick)?;
                }
                pending.push((other, link.tick));
            }
            visits.push((queue, finished, links));
        }
        // From the far end, one pass is enough unless queues wait for each other.
        let all = visits.iter().rev().flat_map(|(queue, _, links)| {
            let inherit =
                |it: &Link<_>| queue.failures.inherit(&it.failures, it.tick, it.first - 1);
            links.values().map(inherit)
        });
        while all.clone().filter(|&is_news| is_news).count() > 0 {}
        // Only now, or another thread could find neither the link nor the failure.
        for (queue, finished, crossed) in visits.iter().filter(|visit| !visit.2.is_empty()) {
            let is_over = |id, link: &Link<_>| {
                crossed.get(&id).is_some_and(|it| it.tick == link.tick && it.latest <= *finished)
            };
            queue.links.lock().retain(|id, link| !is_over(id, link));
        }
        Ok(())
    }

    /// Waits until `tick` has finished, and reports the first failure that is known by then.
    pub(crate) fn wait_until(self: &Arc<Self>, tick: u64) -> Result<()> {
        self.inspect(tick)?;
        self.cross_links()?;
        self.failures.report()
    }

    /// Waits until `tick` has finished, for `Drop`. False means that the GPU no longer answers.
    pub(crate) fn drain(&self, tick: u64) -> bool {
        self.inspect(tick).or_else(|_| self.inspect(tick)).is_ok()
    }

    /// Whether `tick` has finished, and left nothing to report.
    pub(crate) fn is_settled(&self, tick: u64) -> bool {
        self.has_finished(tick)
            && !self.links.lock().any_before(tick)
            && !self.failures.affect(tick)
    }

    /// Whether what is submitted next is known to follow `tick` of a queue.
    pub(crate) fn follows(&self, other: &Self, tick: u64) -> bool {
        self.id == other.id || self.links.lock().cover(other.id, tick)
    }

    /// Notes that what is submitted from now on follows `tick` of a queue.
    pub(crate) fn follow(&self, other: &Arc<Self>, tick: u64) {
        if self.id != other.id {
            let (queue, failures, now) =
                (Arc::downgrade(other), other.failures.clone(), self.tick());
            self.links
                .lock()
                .add(other.id, Link { queue, failures, tick, first: now, latest: now });
        }
    }

    /// Makes this open queue's later work follow `tick` of another queue of the same back end.
    pub(crate) fn wait_for(&self, other: &Arc<Self>, tick: u64) -> Result<()> {
        if self.follows(other, tick) || other.is_settled(tick) {
            return Ok(());
        }
        let mut marker = other.marker.lock();
        if other.has_finished(tick) {
            // There is nothing to wait for, only failures to pass on.
            self.follow(other, tick);
            return Ok(());
        }
        let event = match &mut *marker {
            Some((event, _)) => *event,
            none => none.insert(Owned::event(&other.driver, false)?).0,
        };
        let end = other.end();
        // SAFETY: `other` has unfinished work, so it is open, and it cannot close under this lock.
        unsafe {
            other.submit(&Command::Record(event))?;
            self.submit(&Command::Wait(event))?;
        }
        self.follow(other, end);
        Ok(())
    }
}

impl OpenQueue {
    /// Waits for all work on the stream, ours or not, and reports the first failure.
    pub(crate) fn synchronize(&self) -> Result<()> {
        self.wait_until(u64::MAX)
    }
}

impl std::ops::Deref for OpenQueue {
    type Target = Arc<Queue>;

    fn deref(&self) -> &Arc<Queue> {
        &self.queue
    }
}

impl Drop for OpenQueue {
    fn drop(&mut self) {
        if !self.drain(self.end()) {
            // A GPU that does not answer may still be using them.
            return mem::forget(mem::take(&mut self.objects));
        }
        // Those that wait for this queue will not find it to ask.
        let _ = self.cross_links();
        // Let the threads that saw unfinished work get out of the driver.
        drop(self.inspecting.lock());
        drop(self.marker.lock().take());
    }
}
