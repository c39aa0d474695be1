//! Queues of GPU work.

use crate::driver::Command;
use crate::order::{Access, OpenQueue, Queue};
use crate::{Device, Result, graph};
use std::{fmt, sync::Arc};

/// A queue of GPU work that runs in order. Clones are cheap and are the same stream.
///
/// Work on different streams may overlap, unless one writes memory that the other uses: then the
/// later call waits for the earlier on the GPU, without blocking the host. Dropping the last clone
/// waits for the stream.
///
/// ```
/// let gpu = wavesmith::Device::open()?;
/// let (first, second) = (gpu.create_stream()?, gpu.create_stream()?);
/// let (mut a, mut b) = (first.zeros::<u32>(4)?, second.zeros(4)?);
/// first.fill(&mut a, 7)?;
/// second.copy(&a, &mut b)?; // follows the fill
/// assert_eq!(b.download()?, [7; 4]);
/// # Ok::<(), wavesmith::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias("hipStream_t", "hipStreamDestroy"))]
pub struct Stream {
    queue: Arc<OpenQueue>,
    device: Device,
}

impl Stream {
    pub(crate) fn new(device: Device, queue: Arc<OpenQueue>) -> Self {
        Self { queue, device }
    }

    pub(crate) fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for the work queued so far. Reports, once, the first kernel that failed on this
    /// stream or on one that this stream had to wait for.
    #[doc(alias = "hipStreamSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        graph::refuse_capture("wait for a stream")?;
        self.queue.synchronize()
    }

    /// Queues a command after the work that conflicts with it, or adds it to the graph that this
    /// thread is capturing.
    ///
    /// # Safety
    /// As for [`Self::run`].
    pub(crate) unsafe fn enqueue<'a>(
        &self,
        command: Command<'_>,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
    ) -> Result<()> {
        if graph::is_capturing() {
            return graph::capture(self, command, accesses);
        }
        let _no_replay = graph::exclude_replays(accesses.clone());
        // SAFETY: the caller's contract.
        unsafe { self.run(&[command], accesses) }
    }

    /// Queues commands after the work that conflicts with them.
    ///
    /// # Safety
    /// `accesses` are on this back end and cover all that the commands touch, and no conflicting
    /// work is queued during the call.
    pub(crate) unsafe fn run<'a>(
        &self,
        commands: &[Command<'_>],
        accesses: impl Iterator<Item = Access<'a>> + Clone,
    ) -> Result<()> {
        self.order(accesses.clone())?;
        // SAFETY: earlier conflicts are waited for, and later ones will wait for what is noted.
        let result = commands.iter().try_for_each(|command| unsafe { self.queue.submit(command) });
        // Even a failure may have queued a part.
        self.note(accesses);
        result
    }

    /// Makes what is queued next follow the work that conflicts with `accesses`.
    pub(crate) fn order<'a>(&self, mut accesses: impl Iterator<Item = Access<'a>>) -> Result<()> {
        accesses.try_for_each(|access| access.order_on(&self.queue))
    }

    /// Notes that what was just queued makes `accesses`.
    pub(crate) fn note<'a>(&self, accesses: impl Iterator<Item = Access<'a>>) {
        let tick = self.queue.tick();
        accesses.for_each(|access| access.note(&self.queue, tick));
    }
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.queue, &other.queue)
    }
}

impl Eq for Stream {}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.device).finish_non_exhaustive()
    }
}
