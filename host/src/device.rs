//! A GPU, real or simulated.

use crate::driver::{Driver, Target};
use crate::order::{OpenQueue, Queue};
use crate::{Arch, Result, Stream, graph};
use parking_lot::Mutex;
use std::fmt;
use std::sync::{Arc, Weak};

/// What runs a device's kernels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// An AMD GPU, through the HIP runtime.
    Hip,
    /// The CPU, through the simulator.
    Simulator,
    /// An NVIDIA GPU, through its driver. It takes the `cuda` feature.
    Cuda,
}

/// The facts about a device that never change.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "hipDeviceProp_t")]
pub struct Properties {
    /// What runs its kernels.
    pub backend: Backend,
    /// The runtime's number for it.
    #[doc(alias = "hipGetDevice")]
    pub index: usize,
    /// Its product name.
    pub name: String,
    /// Its architecture, which also gives the wave size.
    pub arch: Arch,
    /// The architecture with its feature settings, such as `gfx90a:sramecc+:xnack-`.
    #[doc(alias = "gcnArchName")]
    pub target: String,
    /// Its compute units. On RDNA, HIP counts workgroup processors, which are pairs of them.
    #[doc(alias = "multiProcessorCount")]
    pub compute_units: u32,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// The most LDS that one workgroup can have.
    pub lds_bytes: u32,
    /// The most work-items in one workgroup.
    pub max_workgroup_size: u32,
}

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
}

impl Device {
    pub(crate) fn new(driver: Arc<dyn Driver>) -> Result<Self> {
        let default = Arc::new(Queue::create(&driver)?);
        Ok(Self(Arc::new(Streams { default, others: Mutex::default() })))
    }

    pub(crate) fn driver(&self) -> &Arc<dyn Driver> {
        self.0.default.driver()
    }

    pub(crate) fn adopt(&self, queue: OpenQueue) -> Stream {
        let queue = Arc::new(queue);
        let mut others = self.0.others.lock();
        others.retain(|other| other.strong_count() > 0);
        others.push(Arc::downgrade(&queue));
        Stream::new(self.clone(), queue)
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

    /// How much of its memory is free.
    #[doc(alias = "hipMemGetInfo")]
    pub fn free_bytes(&self) -> Result<u64> {
        self.driver().free_bytes()
    }

    /// The stream that is used where a call names none. It is not HIP's null stream.
    pub fn default_stream(&self) -> Stream {
        Stream::new(self.clone(), self.0.default.clone())
    }

    /// A new stream, whose work may overlap that of the others.
    #[doc(alias("hipStreamCreate", "hipStreamCreateWithFlags"))]
    pub fn create_stream(&self) -> Result<Stream> {
        Ok(self.adopt(Queue::create(self.driver())?))
    }

    /// Waits for all work on the GPU, then reports the first failure on this device's streams.
    #[doc(alias = "hipDeviceSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        graph::refuse_capture("wait for the device")?;
        // SAFETY: it names no handle.
        unsafe { self.driver().synchronize(Target::Device)? };
        let others: Vec<_> = self.0.others.lock().iter().filter_map(Weak::upgrade).collect();
        // Every stream is asked, so that a failure passed on between them is reported once.
        let queues = others.iter().chain([&self.0.default]);
        queues.map(|queue| queue.synchronize()).fold(Ok(()), Result::and)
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
