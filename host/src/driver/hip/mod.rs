//! HIP as a driver: `sys` has the raw symbols, `call` makes `Result`s of them, and this uses them.

mod call;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod fill;
mod library;
mod program;
mod properties;
pub(crate) mod search;
mod sys;

use super::{Command, Driver, Handle, MemoryKind, Object, Program, Target};
use crate::{Arch, CodeObject, Error, Properties, Result};
pub(crate) use call::Current;
use call::call;
pub use library::HipRuntime;
use library::{Library, Runtime};
use parking_lot::{Mutex, RwLock};
use std::{ffi::c_void, ptr::null_mut, sync::Arc, time::Duration};
use sys::*;

/// HIP refuses `hipDeviceSynchronize` while any stream is being captured, and spoils the capture.
static CAPTURES: RwLock<()> = RwLock::new(());

const FIRST_WITH_GENERIC_TARGETS: [u32; 2] = [6, 4];

pub(crate) struct Hip {
    library: &'static Library,
    properties: Properties,
    /// A stream for reads that must not wait. The null stream would wait for other code's streams.
    side_stream: Mutex<Option<Handle>>,
}

fn pointer(address: u64) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

fn raw(handle: Handle) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(handle.0)
}

fn handle(raw: *mut c_void) -> Handle {
    Handle(raw.expose_provenance())
}

/// The address that `allocate` stores, with a failure for want of memory told apart.
fn allocation(bytes: u64, allocate: impl FnOnce(&mut *mut c_void) -> Result<()>) -> Result<u64> {
    let mut start = null_mut();
    match allocate(&mut start) {
        Ok(()) => Ok(start.expose_provenance() as u64),
        Err(Error::Driver(cause)) if cause.code == hipErrorOutOfMemory => {
            Err(Error::OutOfMemory { bytes, cause: Box::new(Error::Driver(cause)) })
        }
        Err(error) => Err(error),
    }
}

impl Hip {
    /// The number of GPUs, which is at least one.
    pub(crate) fn count() -> Result<usize> {
        let (library, mut count) = (&Runtime::get()?.library, 0);
        // SAFETY: the pointer is to a local.
        unsafe {
            call!(library, hipInit(0))?;
            call!(library, hipGetDeviceCount(&mut count))?;
        }
        library
            .check("hipGetDeviceCount", if count > 0 { hipSuccess } else { hipErrorNoDevice })?;
        Ok(count as usize)
    }

    pub(crate) fn open(index: usize) -> Result<Arc<dyn Driver>> {
        let (count, runtime) = (Self::count()?, Runtime::get()?);
        if index >= count {
            return Err(Error::NoDevice(format!(
                "there is no HIP device {index}; this machine has {count}, numbered from 0"
            )));
        }
        Ok(Self::driver(&runtime.library, properties::read(runtime, index)?))
    }

    /// The architecture of a GPU, which is not opened.
    pub(crate) fn arch(index: usize) -> Result<Arch> {
        Ok(properties::read(Runtime::get()?, index)?.arch)
    }

    fn driver(library: &'static Library, properties: Properties) -> Arc<dyn Driver> {
        Arc::new(Self { library, properties, side_stream: Mutex::default() })
    }

    #[inline]
    pub(crate) fn enter(&self) -> Result<Current> {
        self.library.enter(self.properties.index as _)
    }

    /// HIP finds an object's device by itself when it releases it, so a failure here stops nothing.
    fn enter_to_release(&self) -> Option<Current> {
        self.enter().ok()
    }

    fn side_stream(&self) -> Result<Handle> {
        match &mut *self.side_stream.lock() {
            Some(stream) => Ok(*stream),
            none => Ok(*none.insert(self.create_stream()?)),
        }
    }

    /// # Safety
    /// As for [`Driver::create_graph`]; and `stream` is idle, and its device current.
    unsafe fn capture(&self, stream: Handle, commands: &[Command<'_>]) -> Result<Handle> {
        let (library, mut graph, mut executable) = (self.library, null_mut(), null_mut());
        // SAFETY: the caller's contract. The capture is ended, and its graph destroyed, on every path.
        unsafe {
            let capturing = CAPTURES.write();
            call!(library, hipStreamBeginCapture(raw(stream), hipStreamCaptureModeRelaxed))?;
            let submitted = commands.iter().try_for_each(|command| self.submit(stream, command));
            let ended = call!(library, hipStreamEndCapture(raw(stream), &mut graph));
            drop(capturing);
            let instantiated = submitted.and(ended).and_then(|()| {
                call!(
                    library,
                    hipGraphInstantiate(&mut executable, graph, null_mut(), null_mut(), 0)
                )
            });
            if !graph.is_null() {
                let _ = call!(library, hipGraphDestroy(graph));
            }
            instantiated.map(|()| handle(executable))
        }
    }
}

impl Drop for Hip {
    fn drop(&mut self) {
        if let Some(stream) = self.side_stream.get_mut().take() {
            // SAFETY: the stream is ours, and every read on it has returned.
            let _ = unsafe { self.destroy(Object::Stream(stream)) };
        }
    }
}

impl Driver for Hip {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn free_bytes(&self) -> Result<u64> {
        let (_current, mut free, mut total) = (self.enter()?, 0, 0);
        // SAFETY: the pointers are to locals.
        unsafe { call!(self.library, hipMemGetInfo(&mut free, &mut total))? };
        Ok(free as u64)
    }

    fn allocate(&self, bytes: u64, kind: MemoryKind) -> Result<u64> {
        let (_current, library, size) = (self.enter()?, self.library, bytes as usize);
        // SAFETY: the pointer is to a local.
        allocation(bytes, |out| unsafe {
            match kind {
                MemoryKind::Device => call!(library, hipMalloc(out, size)),
                MemoryKind::Pinned => {
                    call!(library, hipHostMalloc(out, size, hipHostMallocDefault))
                }
                MemoryKind::Managed => {
                    call!(library, hipMallocManaged(out, size, hipMemAttachGlobal))
                }
            }
        })
    }

    fn create_stream(&self) -> Result<Handle> {
        let (_current, mut stream) = (self.enter()?, null_mut());
        // SAFETY: the pointer is to a local.
        unsafe {
            call!(self.library, hipStreamCreateWithFlags(&mut stream, hipStreamNonBlocking))?
        };
        Ok(handle(stream))
    }

    fn create_event(&self, timed: bool) -> Result<Handle> {
        let (_current, mut event) = (self.enter()?, null_mut());
        let flags = if timed { hipEventDefault } else { hipEventDisableTiming };
        // SAFETY: the pointer is to a local.
        unsafe { call!(self.library, hipEventCreateWithFlags(&mut event, flags))? };
        Ok(handle(event))
    }

    unsafe fn create_graph(&self, commands: &[Command<'_>]) -> Result<Option<Handle>> {
        // A stream of its own, so that other threads' work on the real one is not captured.
        let (_current, stream) = (self.enter()?, self.create_stream()?);
        // SAFETY: the stream is new, and captured work does not run on it.
        unsafe {
            let graph = self.capture(stream, commands);
            let _ = self.destroy(Object::Stream(stream));
            graph.map(Some)
        }
    }

    unsafe fn destroy(&self, object: Object) -> Result<()> {
        let (_current, library) = (self.enter_to_release(), self.library);
        // SAFETY: the caller's contract.
        unsafe {
            match object {
                Object::Memory(at, MemoryKind::Pinned) => call!(library, hipHostFree(pointer(at))),
                Object::Memory(at, _) => call!(library, hipFree(pointer(at))),
                Object::Stream(stream) => call!(library, hipStreamDestroy(raw(stream))),
                Object::Event(event) => call!(library, hipEventDestroy(raw(event))),
                Object::Graph(graph) => call!(library, hipGraphExecDestroy(raw(graph))),
            }
        }
    }

    fn load(self: Arc<Self>, object: &Arc<CodeObject>) -> Result<Arc<dyn Program>> {
        let version = self.library.version;
        if object.arch().is_generic() && version < FIRST_WITH_GENERIC_TARGETS {
            let (code, needed, [major, minor]) = (object.arch(), self.properties.arch, version);
            return Err(Error::NoCodeObject {
                name: format!("a program on HIP {major}.{minor}, which loads no generic target,"),
                needed,
                available: vec![code.to_string()],
                remedy: format!("WAVESMITH_ARCH={needed}, or install ROCm 6.4 or later"),
            });
        }
        Ok(Arc::new(program::Module::load(self, object)?))
    }

    unsafe fn submit(&self, handle: Handle, command: &Command<'_>) -> Result<()> {
        let (library, stream) = (self.library, raw(handle));
        // A program enters its device itself.
        let launches = matches!(command, Command::Launch { .. });
        let _current = if launches { None } else { Some(self.enter()?) };
        // SAFETY: the caller's contract.
        unsafe {
            match *command {
                Command::Launch { ref program, kernel, shape, ref arguments } => {
                    program.launch(handle, kernel, shape, arguments)
                }
                Command::Copy { to, from, bytes } => {
                    let (to, from, bytes) = (pointer(to), pointer(from), bytes as usize);
                    call!(library, hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream))
                }
                Command::Fill { to, ref pattern, count } => {
                    fill::fill(library, stream, to, pattern, count)
                }
                Command::Record(event) => call!(library, hipEventRecord(raw(event), stream)),
                Command::Wait(event) => call!(library, hipStreamWaitEvent(stream, raw(event), 0)),
                Command::Replay(graph) => call!(library, hipGraphLaunch(raw(graph), stream)),
            }
        }
    }

    unsafe fn read(&self, stream: Option<Handle>, from: u64, out: &mut [u8]) -> Result<()> {
        let (_current, stream) =
            (self.enter()?, raw(stream.map_or_else(|| self.side_stream(), Ok)?));
        let (to, from, bytes) = (out.as_mut_ptr().cast(), pointer(from), out.len());
        // SAFETY: the caller's contract. Unlike `hipMemcpyAsync`, this call always blocks.
        unsafe {
            call!(self.library, hipMemcpyWithStream(to, from, bytes, hipMemcpyDefault, stream))
        }
    }

    unsafe fn write(&self, stream: Handle, to: u64, bytes: &[u8]) -> Result<()> {
        let (_current, stream) = (self.enter()?, raw(stream));
        let (to, from, bytes) = (pointer(to), bytes.as_ptr().cast(), bytes.len());
        // SAFETY: as in `read`.
        unsafe {
            call!(self.library, hipMemcpyWithStream(to, from, bytes, hipMemcpyDefault, stream))
        }
    }

    unsafe fn synchronize(&self, target: Target) -> Result<()> {
        let (_current, library) = (self.enter()?, self.library);
        // SAFETY: the caller's contract.
        unsafe {
            match target {
                Target::Device => {
                    let _no_capture = CAPTURES.read();
                    call!(library, hipDeviceSynchronize())
                }
                Target::Stream(stream) => call!(library, hipStreamSynchronize(raw(stream))),
                Target::Event(event) => call!(library, hipEventSynchronize(raw(event))),
            }
        }
    }

    unsafe fn is_complete(&self, event: Handle) -> Result<bool> {
        let _current = self.enter()?;
        // SAFETY: the caller's contract.
        match unsafe { call!(self.library, hipEventQuery(raw(event))) } {
            Err(Error::Driver(error)) if error.code == hipErrorNotReady => Ok(false),
            other => other.map(|()| true),
        }
    }

    unsafe fn elapsed(&self, start: Handle, end: Handle) -> Result<Duration> {
        let (_current, mut millis) = (self.enter()?, 0.0);
        // SAFETY: the caller's contract.
        unsafe { call!(self.library, hipEventElapsedTime(&mut millis, raw(start), raw(end)))? };
        Ok(Duration::try_from_secs_f64(f64::from(millis) / 1e3).unwrap_or_default())
    }
}
