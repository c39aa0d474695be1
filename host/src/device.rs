//! A GPU, real or simulated.

use crate::cache::Cache;
use crate::capturing::refuse_capture;
use crate::driver::{Driver, Target};
use crate::order::{OpenQueue, Queue};
use crate::{Arch, Backend, Properties, Result};
use parking_lot::Mutex;
use std::fmt;
use std::sync::{Arc, Weak};

/// A GPU, real or simulated, with a default stream. Clones are cheap and share that stream.
///
/// There is no current device: every buffer, stream and module knows its own, on any thread.
///
/// ```
/// let gpu = wavesmith::Device::open()?;
/// println!("{gpu}: {} of {} bytes free", gpu.free_bytes()?, gpu.properties().memory_bytes);
/// assert_eq!(gpu.upload(&[1, 2, 3])?.download()?, [1, 2, 3]);
/// # Ok::<(), wavesmith::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Streams>);

struct Streams {
    default: Arc<OpenQueue>,
    others: Mutex<Vec<Weak<OpenQueue>>>,
    /// Shared by all devices that are the same GPU.
    cache: Arc<Cache>,
}

impl Device {
    pub(crate) fn new(cache: Arc<Cache>) -> Result<Self> {
        let default = Arc::new(cache.with_room(|| Queue::create(cache.driver()))?);
        Ok(Self(Arc::new(Streams { default, others: Mutex::default(), cache })))
    }

    pub(crate) fn driver(&self) -> &Arc<dyn Driver> {
        self.0.cache.driver()
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.0.cache
    }

    pub(crate) fn default_queue(&self) -> &Arc<OpenQueue> {
        &self.0.default
    }

    /// Makes a queue one of those that [`Self::synchronize`] asks.
    pub(crate) fn adopt(&self, queue: OpenQueue) -> Arc<OpenQueue> {
        let (queue, others) = (Arc::new(queue), &mut *self.0.others.lock());
        if others.len() == others.capacity() {
            others.retain(|other| other.strong_count() > 0);
            others.reserve(others.len());
        }
        others.push(Arc::downgrade(&queue));
        queue
    }

    /// Its name, size and limits.
    #[doc(alias = "hipGetDeviceProperties")]
    pub fn properties(&self) -> &Properties {
        self.driver().properties()
    }

    /// Its architecture.
    pub fn arch(&self) -> Arch {
        self.properties().arch
    }

    /// How much of its memory is free, not counting what [`Self::trim`] would free.
    #[doc(alias = "hipMemGetInfo")]
    pub fn free_bytes(&self) -> Result<u64> {
        self.driver().free_bytes()
    }

    /// Frees the memory that the GPU's streams keep for their next buffers, for other code to
    /// have, and gives its size in bytes. It waits for the GPU, as `hipFree` does.
    #[doc(alias = "hipMemPoolTrimTo")]
    pub fn trim(&self) -> u64 {
        self.cache().trim(None)
    }

    /// Waits for all work on the GPU, then reports the first failure on this device's streams.
    #[doc(alias = "hipDeviceSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        refuse_capture("wait for the device")?;
        let others: Vec<_> = self.0.others.lock().iter().filter_map(Weak::upgrade).collect();
        // Every stream is asked, so that a failure passed on between them is reported once.
        let queues = others.iter().chain([&self.0.default]);
        let reported = queues.map(|queue| queue.synchronize()).fold(Ok(()), Result::and);
        // Only now, since it holds up every thread's captures, and a stream may be waiting for a
        // rank on such a thread.
        // SAFETY: it names no handle.
        let waited = unsafe { self.driver().synchronize(Target::Device) };
        reported.and(waited.map(|()| self.cache().shed()))
    }
}

/// Devices are equal if they are the same GPU, so that they can use each other's buffers.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.driver(), other.driver())
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Properties { backend, index, name, arch, .. } = self.properties();
        match backend {
            Backend::Hip => write!(f, "{name} ({arch}, HIP device {index})"),
            Backend::Cuda => write!(f, "{name} ({arch}, CUDA device {index})"),
            Backend::Simulator => write!(f, "{name} ({arch})"),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
