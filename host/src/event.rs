//! Points on a stream, to wait for and to time.

use crate::capturing::refuse_capture;
use crate::driver::{Command, Handle, Owned, Target};
use crate::order::Queue;
use crate::{Error, Result, Stream};
use std::{fmt, sync::Arc, time::Duration};

/// A point on a stream, made by [`Stream::record_event`].
///
/// ```
/// let stream = wavesmith::Device::open()?.default_stream();
/// let start = stream.record_event()?;
/// let _zeros = stream.zeros::<f32>(1024)?;
/// let took = stream.record_event()?.elapsed_since(&start)?;
/// println!("{took:?}");
/// # Ok::<(), wavesmith::Error>(())
/// ```
#[doc(alias("hipEvent_t", "hipEventDestroy"))]
pub struct Event {
    handle: Handle,
    _event: Owned,
    queue: Arc<Queue>,
    /// The last work that comes before it.
    tick: u64,
}

impl Stream {
    /// Marks the end of the work queued so far.
    #[doc(alias("hipEventCreate", "hipEventRecord"))]
    pub fn record_event(&self) -> Result<Event> {
        refuse_capture("record an event")?;
        let queue = Arc::<Queue>::clone(self.queue());
        let (handle, _event) = Owned::event(queue.driver(), true)?;
        let tick = queue.end();
        // SAFETY: the stream is open, and the event is its driver's.
        unsafe { queue.submit(&Command::Record(handle))? };
        Ok(Event { handle, _event, queue, tick })
    }

    /// Makes later work on this stream follow `event`, without blocking the host.
    ///
    /// Buffers order streams by themselves, but by waiting for all that the other stream has been
    /// given so far. An event recorded earlier lets the rest of that work overlap.
    #[doc(alias = "hipStreamWaitEvent")]
    pub fn wait(&self, event: &Event) -> Result<()> {
        refuse_capture("wait for an event")?;
        if event.queue.driver().backend() != self.device().driver().backend() {
            return Err(Error::Invalid(
                "a stream cannot wait for an event of another back end; synchronize the event"
                    .into(),
            ));
        }
        // SAFETY: the stream is open, and the event is of its back end.
        unsafe { self.queue().submit(&Command::Wait(event.handle))? };
        self.queue().follow(&event.queue, event.tick);
        Ok(())
    }
}

impl Event {
    /// Waits for the work before the event, and reports a failure as [`Stream::synchronize`] does.
    #[doc(alias = "hipEventSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        refuse_capture("wait for an event")?;
        // SAFETY: the event is live, and this driver's.
        unsafe { self.queue.driver().synchronize(Target::Event(self.handle))? };
        self.queue.reach(self.tick)?;
        self.queue.wait_until(0)
    }

    /// Whether the work before the event has run. It neither waits nor reports panics.
    #[doc(alias("hipEventQuery", "hipStreamQuery"))]
    pub fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event is live, and this driver's.
        unsafe { self.queue.driver().is_complete(self.handle) }
    }

    /// Waits for both events, and gives the time from `start` to this one, or zero if this one
    /// came first. On the simulator that is the time spent simulating, which says nothing of a GPU.
    #[doc(alias = "hipEventElapsedTime")]
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        let driver = self.queue.driver();
        if !Arc::ptr_eq(driver, start.queue.driver()) {
            return Err(Error::Invalid(
                "two devices do not share a clock; record both events on one device".into(),
            ));
        }
        start.synchronize()?;
        self.synchronize()?;
        // SAFETY: both events are live, complete, and this driver's.
        unsafe { driver.elapsed(start.handle, self.handle) }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
