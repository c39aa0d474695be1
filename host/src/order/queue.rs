//! A driver's stream, how far it has come, and what went wrong on it.

use crate::driver::{Command, Driver, Handle, Object, Owned, Target};
use crate::record::Record;
use crate::{Error, Result};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::io::{Write, stderr};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Weak};

pub(crate) struct Queue {
    driver: Arc<dyn Driver>,
    handle: Handle,
    record: Record,
    /// The tick of the latest work. It is taken after the work is submitted, so any wait that
    /// begins after reading a tick covers it.
    queued: AtomicU64,
    /// Work up to this tick has run, and any failure in it has been moved to `state`.
    finished: AtomicU64,
    launches: AtomicU64,
    /// The value of `launches` when the record was last read.
    inspected: AtomicU64,
    inspecting: Mutex<()>,
    /// The event through which other queues wait for this one.
    marker: Mutex<Option<(Handle, Owned)>>,
    state: Mutex<State>,
    _stream: Option<Owned>,
}

#[derive(Default)]
struct State {
    /// The first failure since the last report.
    failure: Option<Failure>,
    /// What this queue waits for, directly or not, each with the tick of the wait.
    upstream: Vec<(Mark, u64)>,
}

struct Failure {
    error: Error,
    /// Work up to this tick is not affected.
    after: u64,
    /// Whether some other queue has it too, so that it need not be printed if never reported here.
    shared: bool,
}

/// A point on a queue.
#[derive(Clone)]
pub(crate) struct Mark {
    queue: Weak<Queue>,
    tick: u64,
}

pub(crate) type Marks = SmallVec<[Mark; 8]>;

/// A queue that can be given work. Once this is dropped all its work has run, and those who still
/// hold the queue never touch the stream, which its lender may have destroyed.
pub(crate) struct OpenQueue(Arc<Queue>);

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
        Ok(OpenQueue(Arc::new(Self {
            driver: driver.clone(),
            handle,
            // SAFETY: the caller's contract.
            record: unsafe { Record::new(driver, handle)? },
            queued: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            launches: AtomicU64::new(0),
            inspected: AtomicU64::new(0),
            inspecting: Mutex::default(),
            marker: Mutex::default(),
            state: Mutex::default(),
            _stream: stream,
        })))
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

    fn fail(&self, error: Error) {
        let after = self.finished.load(SeqCst);
        self.state.lock().failure.get_or_insert(Failure { error, after, shared: false });
    }

    /// Waits until `tick` has finished.
    fn inspect(&self, tick: u64) -> Result<()> {
        if self.finished.load(SeqCst) >= tick {
            return Ok(());
        }
        let _alone = self.inspecting.lock();
        if self.finished.load(SeqCst) >= tick {
            return Ok(());
        }
        let (queued, launches) = (self.queued.load(SeqCst), self.launches.load(SeqCst));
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

    /// Notes that the host has seen `tick` finish. Later work is waited for only if a kernel
    /// has panicked or printed.
    fn reach(&self, tick: u64) -> Result<()> {
        let unread = self.launches.load(SeqCst) > self.inspected.load(SeqCst);
        if self.finished.load(SeqCst) < tick && unread && self.record.has_news()? {
            return self.inspect(tick);
        }
        self.finished.fetch_max(tick, SeqCst);
        Ok(())
    }

    /// Notes that the host has seen these marks finish, and takes on a failure before any of them.
    pub(crate) fn reach_marks(&self, marks: &[Mark]) -> Result<()> {
        for mark in marks {
            let Some(queue) = mark.queue.upgrade() else { continue };
            queue.reach(mark.tick)?;
            if std::ptr::eq(&*queue, self) {
                continue;
            }
            let inherited = queue.state.lock().failure.as_mut().and_then(|failure| {
                failure.shared |= failure.after < mark.tick;
                (failure.after < mark.tick).then(|| failure.error.clone())
            });
            let mut state = self.state.lock();
            state.upstream.retain(|(known, _)| !mark.covers(known));
            if let Some(error) = inherited {
                state.failure.get_or_insert(Failure { error, after: 0, shared: false });
            }
        }
        Ok(())
    }

    /// Waits until `tick` has finished, and reports the first failure that is known by then.
    pub(crate) fn wait_until(&self, tick: u64) -> Result<()> {
        self.inspect(tick)?;
        self.reach_marks(&self.upstream_of(self.finished.load(SeqCst)))?;
        self.state.lock().failure.take().map_or(Ok(()), |failure| Err(failure.error))
    }

    /// Waits until `tick` has finished, for `Drop`. False means that the GPU no longer answers.
    pub(crate) fn drain(&self, tick: u64) -> bool {
        self.inspect(tick).or_else(|_| self.inspect(tick)).is_ok()
    }

    /// Whether `tick` has finished, and left nothing to report.
    pub(crate) fn is_settled(&self, tick: u64) -> bool {
        self.finished.load(SeqCst) >= tick && {
            let state = self.state.lock();
            state.failure.as_ref().is_none_or(|failure| failure.after >= tick)
                && state.upstream.iter().all(|(mark, since)| *since > tick || mark.is_gone())
        }
    }

    /// What `tick` waits for on other queues, as far as that has not been checked for failures.
    fn upstream_of(&self, tick: u64) -> Marks {
        let upstream = &self.state.lock().upstream;
        upstream.iter().filter(|(_, since)| *since <= tick).map(|(mark, _)| mark.clone()).collect()
    }

    /// The end of this queue, and all that it waits for. Whatever is submitted next follows them.
    pub(crate) fn marks(self: &Arc<Self>) -> Marks {
        let mut marks = self.upstream_of(u64::MAX);
        marks.push(Mark { queue: Arc::downgrade(self), tick: self.queued.load(SeqCst) });
        marks
    }

    /// Notes that what is submitted from now on follows `marks`.
    pub(crate) fn follow(&self, marks: &[Mark]) {
        let since = self.tick();
        let upstream = &mut self.state.lock().upstream;
        for mark in marks.iter().filter(|mark| !std::ptr::eq(mark.queue.as_ptr(), self)) {
            upstream.retain(|(known, _)| !mark.covers(known) && !known.is_gone());
            if upstream.iter().all(|(known, _)| !known.covers(mark)) {
                upstream.push((mark.clone(), since));
            }
        }
    }

    /// Makes this open queue's later work follow `tick` of another queue of the same back end.
    pub(crate) fn wait_for(&self, other: &Arc<Self>, tick: u64) -> Result<()> {
        let needed = Mark { queue: Arc::downgrade(other), tick };
        let follows = self.state.lock().upstream.iter().any(|(known, _)| known.covers(&needed));
        if follows || other.is_settled(tick) {
            return Ok(());
        }
        let mut marker = other.marker.lock();
        if other.finished.load(SeqCst) >= tick {
            // There is nothing to wait for, only failures to pass on.
            self.follow(&other.upstream_of(tick));
            self.follow(&[needed]);
            return Ok(());
        }
        let event = match &mut *marker {
            Some((event, _)) => *event,
            none => none.insert(Owned::event(&other.driver, false)?).0,
        };
        let marks = other.marks();
        // SAFETY: `other` has unfinished work, so it is open, and it cannot close under this lock.
        unsafe {
            other.submit(&Command::Record(event))?;
            self.submit(&Command::Wait(event))?;
        }
        self.follow(&marks);
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Some(Failure { error, shared: false, .. }) = &self.state.get_mut().failure {
            let _ = writeln!(stderr(), "wavesmith: nothing waited for a failed kernel: {error}");
        }
    }
}

impl Mark {
    fn covers(&self, other: &Self) -> bool {
        self.queue.ptr_eq(&other.queue) && self.tick >= other.tick
    }

    fn is_gone(&self) -> bool {
        self.queue.strong_count() == 0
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
        &self.0
    }
}

impl Drop for OpenQueue {
    fn drop(&mut self) {
        if self.drain(self.queued.load(SeqCst)) {
            // Nobody will ask this queue again, and until it is settled its buffers keep it.
            let _ = self.reach_marks(&self.upstream_of(u64::MAX));
        }
        // Let the threads that saw unfinished work get out of the driver.
        drop(self.inspecting.lock());
        drop(self.marker.lock());
    }
}
