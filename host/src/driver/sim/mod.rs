//! The simulator as a driver. Work runs during the call that queues it.

mod simulation;

pub use simulation::Simulation;

use super::{Command, Driver, Handle, MemoryKind, Object, Program, Shape, Target};
use crate::{Arch, Backend, CodeObject, Error, Properties, Result};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{collections::HashMap, ops::Range};
use wavesmith_sim::{self as sim, Options};

/// Few, so that grids sized by it stay cheap to simulate, but enough to spread work.
const COMPUTE_UNITS: u32 = 8;

pub(crate) struct Simulator {
    /// Locked while work runs, so that threads which share a stream see it in order.
    gpu: Mutex<sim::Gpu>,
    /// Set at the first need. Until then `gpu` has a provisional architecture.
    properties: OnceLock<Properties>,
    /// Whether the user has been told of that one.
    is_announced: bool,
    memory_bytes: u64,
    events: Mutex<HashMap<usize, Instant>>,
    next_event: AtomicUsize,
    pub(crate) simulation: Simulation,
}

impl From<sim::Error> for Error {
    fn from(error: sim::Error) -> Self {
        match error {
            sim::Error::Fault(finding) => Self::Fault(finding),
            sim::Error::Miscompiled(found) => Self::Miscompiled(found),
            sim::Error::OutOfMemory { requested: bytes, .. } => {
                Self::OutOfMemory { bytes, cause: Box::new(Self::Simulator(Box::new(error))) }
            }
            _ => Self::Simulator(Box::new(error)),
        }
    }
}

impl Simulator {
    pub(crate) fn open(arch: Arch, options: Options) -> Result<Arc<dyn Driver>> {
        Self::provisional(arch, options, false).inspect(|simulator| _ = simulator.properties())
    }

    /// One that takes another architecture if its first kernels need that, unless it has been
    /// asked for its own by then.
    pub(crate) fn provisional(
        arch: Arch,
        options: Options,
        is_announced: bool,
    ) -> Result<Arc<dyn Driver>> {
        if arch.is_nvidia() {
            return Err(Error::NoDevice(format!(
                "only AMD GPUs can be simulated, not {arch}; set WAVESMITH_DEVICE=cuda to use a real one"
            )));
        }
        Ok(Arc::new(Self {
            memory_bytes: options.memory_bytes,
            gpu: Mutex::new(sim::Gpu::new(arch, options)?),
            properties: OnceLock::new(),
            is_announced,
            events: Mutex::default(),
            next_event: AtomicUsize::new(0),
            simulation: Simulation::new(),
        }))
    }

    fn settle(&self, preferred: &[Arch]) -> &Properties {
        self.properties.get_or_init(|| {
            let gpu = &mut *self.gpu.lock();
            let fits = preferred.iter().any(|&code| gpu.arch().runs(code));
            if let Some(&arch) = preferred.iter().find(|arch| !fits && !arch.is_nvidia()) {
                if self.is_announced {
                    eprintln!("wavesmith: the kernels are for {arch}; simulating that instead");
                }
                gpu.set_arch(arch);
            }
            let arch = gpu.arch();
            Properties {
                backend: Backend::Simulator,
                index: 0,
                name: "Wavesmith simulator".into(),
                arch,
                target: arch.to_string(),
                compute_units: COMPUTE_UNITS,
                memory_bytes: gpu.options().memory_bytes,
                lds_bytes: arch.lds_bytes(),
                max_workgroup_size: arch.max_workgroup_size(),
            }
        })
    }
}

impl Driver for Simulator {
    fn properties(&self) -> &Properties {
        self.settle(&[])
    }

    fn backend(&self) -> Backend {
        Backend::Simulator
    }

    fn memory_bytes(&self) -> u64 {
        self.memory_bytes
    }

    fn prefer(&self, archs: &[Arch]) {
        self.settle(archs);
    }

    fn checks_bounds(&self) -> bool {
        true
    }

    #[cfg(feature = "communicator")]
    fn activity(&self) -> Option<u64> {
        (!self.gpu.is_locked()).then(|| self.simulation.launches())
    }

    fn free_bytes(&self) -> Result<u64> {
        Ok(self.gpu.lock().free_bytes())
    }

    fn allocate(&self, bytes: u64, kind: MemoryKind) -> Result<u64> {
        let kind = match kind {
            MemoryKind::Device => sim::MemoryKind::Device,
            MemoryKind::Pinned => sim::MemoryKind::Pinned,
            MemoryKind::Managed => sim::MemoryKind::Managed,
        };
        Ok(self.gpu.lock().allocate(bytes, kind)?)
    }

    fn create_stream(&self) -> Result<Handle> {
        Ok(Handle(0))
    }

    fn create_event(&self, _: bool) -> Result<Handle> {
        Ok(Handle(self.next_event.fetch_add(1, Relaxed)))
    }

    unsafe fn create_graph(&self, _: &[Command<'_>]) -> Result<Option<Handle>> {
        Ok(None)
    }

    unsafe fn destroy(&self, object: Object) -> Result<()> {
        match object {
            Object::Memory(address, _) => self.gpu.lock().free(address)?,
            Object::Event(event) => drop(self.events.lock().remove(&event.0)),
            Object::Stream(_) | Object::Graph(_) => {}
        }
        Ok(())
    }

    fn load(self: Arc<Self>, object: &Arc<CodeObject>) -> Result<Arc<dyn Program>> {
        let module = self.gpu.lock().load(object)?;
        Ok(Arc::new(Loaded { module, simulator: self }))
    }

    unsafe fn submit(&self, stream: Handle, command: &Command<'_>) -> Result<()> {
        match *command {
            Command::Copy { to, from, bytes } => self.gpu.lock().copy(to, from, bytes)?,
            Command::Fill { to, ref pattern, count } => self.gpu.lock().fill(to, pattern, count)?,
            Command::Launch { ref program, kernel, shape, ref arguments } => {
                // SAFETY: the caller's contract.
                unsafe { program.launch(stream, kernel, shape, arguments)? }
            }
            Command::Record(event) => drop(self.events.lock().insert(event.0, Instant::now())),
            Command::Wait(_) | Command::Replay(_) => {}
        }
        Ok(())
    }

    unsafe fn read(&self, _: Option<Handle>, from: u64, out: &mut [u8]) -> Result<()> {
        Ok(self.gpu.lock().read(from, out)?)
    }

    unsafe fn write(&self, _: Handle, to: u64, bytes: &[u8]) -> Result<()> {
        Ok(self.gpu.lock().write(to, bytes)?)
    }

    unsafe fn synchronize(&self, _: Target) -> Result<()> {
        Ok(())
    }

    unsafe fn is_complete(&self, _: Handle) -> Result<bool> {
        Ok(true)
    }

    unsafe fn elapsed(&self, start: Handle, end: Handle) -> Result<Duration> {
        let events = self.events.lock();
        Ok(events[&end.0].saturating_duration_since(events[&start.0]))
    }
}

struct Loaded {
    module: sim::Module,
    simulator: Arc<Simulator>,
}

impl Program for Loaded {
    fn global(&self, name: &str) -> Result<Range<u64>> {
        let missing = || Error::Invalid(format!("the module exports no static named `{name}`"));
        let global = self.module.global(name).ok_or_else(missing)?;
        Ok(global.address..global.address + global.bytes)
    }

    unsafe fn launch(
        &self,
        _: Handle,
        kernel: usize,
        shape: Shape,
        arguments: &[u8],
    ) -> Result<()> {
        let name = &self.module.object().kernels()[kernel].name;
        let launch = sim::Launch::new(name, shape.workgroups, shape.workgroup_size, arguments)
            .with_dynamic_lds(shape.dynamic_lds_bytes);
        let report = self.simulator.gpu.lock().launch(&self.module, &launch)?;
        self.simulator.simulation.add(report);
        Ok(())
    }
}
