//! Queues of GPU work.

use crate::capturing::refuse_capture;
use crate::order::{OpenQueue, Queue};
use crate::{Device, Result};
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
    pub(crate) fn open(device: &Device, queue: impl FnMut() -> Result<OpenQueue>) -> Result<Self> {
        Ok(Self { queue: device.adopt(device.cache().with_room(queue)?), device: device.clone() })
    }

    pub(crate) fn queue(&self) -> &Arc<OpenQueue> {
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
        refuse_capture("wait for a stream")?;
        self.queue.synchronize()
    }

    /// Frees the memory that it keeps for its next buffers, as [`Device::trim`] does for all
    /// streams, and gives its size in bytes.
    pub fn trim(&self) -> u64 {
        self.device.cache().trim(Some(&self.queue))
    }

    /// Runs `work`, waits for the stream, and gives what its kernels printed meanwhile instead of
    /// writing that to standard output. The text comes back even if a kernel failed.
    ///
    /// ```
    /// let stream = wavesmith::Device::open()?.default_stream();
    /// let (result, text) = stream.collect_output(|| Ok(/* launch kernels */ ()));
    /// assert_eq!((result?, text.as_str()), ((), ""));
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn collect_output<T>(&self, work: impl FnOnce() -> Result<T>) -> (Result<T>, String) {
        if let Err(earlier) = self.synchronize() {
            return (Err(earlier), String::new());
        }
        self.queue.record().output().collect(|| {
            let result = work();
            self.synchronize().and(result)
        })
    }
}

impl Device {
    /// The stream that is used where a call names none. It is not HIP's null stream.
    pub fn default_stream(&self) -> Stream {
        Stream { queue: self.default_queue().clone(), device: self.clone() }
    }

    /// A new stream, whose work may overlap that of the others.
    #[doc(alias("hipStreamCreate", "hipStreamCreateWithFlags"))]
    pub fn create_stream(&self) -> Result<Stream> {
        Stream::open(self, || Queue::create(self.driver()))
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
