//! The stream and the kernels that arrays share.

use crate::bounds::Checker;
use crate::element::takes_any_bytes;
use crate::{Result, Storable, family};
use bytemuck::Pod;
use parking_lot::Mutex;
use std::{fmt, sync::Arc};
use wavesmith::{Arch, Buffer, Device, Kernels, Module, Stream};

/// Where arrays live: a stream, and the kernels loaded so far. Clones are cheap and share both.
///
/// An operation runs in the context of the array that it is called on. Its other operands may
/// come from any context of the same device.
///
/// ```
/// use wavesmith_array::{Array, Context};
///
/// let gpu = Context::open()?;
/// let side = Context::new(&gpu.device().create_stream()?);
/// let mut a = Array::<u8>::zeros(&side, [2])?;
/// a.assign(&Array::full(&gpu, [2], 7)?)?;
/// assert_eq!(a.to_vec()?, [7, 7]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    stream: Stream,
    modules: Mutex<Vec<(&'static Kernels, Module)>>,
    checker: Mutex<Option<Checker>>,
}

impl Context {
    /// A context on the default stream of [`Device::open`].
    pub fn open() -> Result<Self> {
        Ok(Self::new(&Device::open()?.default_stream()))
    }

    /// A context that queues its work on `stream`.
    pub fn new(stream: &Stream) -> Self {
        let (modules, checker) = Default::default();
        Self(Arc::new(Shared { stream: stream.clone(), modules, checker }))
    }

    /// The architectures that the library was built for. `WAVESMITH_ARCH` chooses them.
    pub fn archs() -> Result<Vec<Arch>> {
        Ok(family::movement()?.archs()?)
    }

    /// The stream that its work is queued on.
    pub fn stream(&self) -> &Stream {
        &self.0.stream
    }

    /// The device that it is on.
    pub fn device(&self) -> &Device {
        self.stream().device()
    }

    /// Waits for the work queued so far, and reports the first kernel that failed.
    pub fn synchronize(&self) -> Result<()> {
        Ok(self.stream().synchronize()?)
    }

    /// Frees the memory that dropped arrays left for reuse, and gives its size in bytes. It is
    /// [`Stream::trim`].
    pub fn trim(&self) -> u64 {
        self.stream().trim()
    }

    /// A kernel crate's module, launching on this context's stream. It is loaded once.
    pub fn module(&self, kernels: &'static Kernels) -> Result<Module> {
        let mut modules = self.0.modules.lock();
        if let Some((_, module)) = modules.iter().find(|(it, _)| std::ptr::eq(*it, kernels)) {
            return Ok(module.clone());
        }
        let module = self.device().load(kernels)?.on(self.stream());
        modules.push((kernels, module.clone()));
        Ok(module)
    }

    pub(crate) fn checker(&self) -> &Mutex<Option<Checker>> {
        &self.0.checker
    }

    /// Memory that holds anything. Write it before reading it.
    pub(crate) fn scratch<T: wavesmith::Element + Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: any bytes are a `T`.
        Ok(unsafe { self.stream().uninit(len)? })
    }

    /// Like [`Self::scratch`], for an array's elements.
    pub(crate) fn elements<T: Storable>(&self, len: usize) -> Result<Buffer<T>> {
        Ok(match takes_any_bytes::<T>() {
            // The kernel that should write them may fail.
            false => self.stream().recycled(len)?,
            // SAFETY: any bytes are a `T`.
            true => unsafe { self.stream().uninit(len)? },
        })
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Context({})", self.device())
    }
}
