//! The simulator as a driver. Work runs during the call that queues it.

use super::{Command, Driver, Handle, MemoryKind, Object, Program, Shape, Target};
use crate::sim::{Options, Simulation};
use crate::{Arch, Backend, CodeObject, Error, Properties, Result};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{collections::HashMap, ops::Range, sync::Arc};
use wavesmith_sim as sim;

/// Few, so that grids sized by it stay cheap to simulate, but enough to spread work.
const COMPUTE_UNITS: u32 = 8;

pub(crate) struct Simulator {
    /// Locked while work runs, so that threads which share a stream see it in order.
    gpu: Mutex<sim::Gpu>,
    properties: Properties,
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
        if arch.is_nvidia() {
            return Err(Error::NoDevice(format!(
                "only AMD GPUs can be simulated, not {arch}; set WAVESMITH_DEVICE=cuda to use a real one"
            )));
        }
        let properties = Properties {
            backend: Backend::Simulator,
            index: 0,
            name: "Wavesmith simulator".into(),
            arch,
            target: arch.to_string(),
            compute_units: COMPUTE_UNITS,
            memory_bytes: options.memory_bytes,
            lds_bytes: arch.lds_bytes(),
            max_workgroup_size: arch.max_workgroup_size(),
        };
        Ok(Arc::new(Self {
            gpu: Mutex::new(sim::Gpu::new(arch, options)?),
            properties,
            events: Mutex::default(),
            next_event: AtomicUsize::new(0),
            simulation: Simulation::new(),
        }))
    }
}

impl Driver for Simulator {
    fn properties(&self) -> &Properties {
        &self.properties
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

    fn has_pools(&self) -> bool {
        true
    }

    unsafe fn allocate_on(&self, _: Handle, bytes: u64) -> Result<u64> {
        self.allocate(bytes, MemoryKind::Device)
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
            Command::Free(address) => self.gpu.lock().free(address)?,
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
