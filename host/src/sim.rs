//! Simulated devices, and what they find and count.
//!
//! ```
//! use wavesmith::{Arch, Device, sim::Options};
//!
//! let mut options = Options::default();
//! options.shuffle = Some(7);
//! let gpu = Device::simulator_with(Arch::GFX1100, options)?;
//! // ...launch kernels...
//! let simulation = gpu.simulation().unwrap();
//! assert!(simulation.take_warnings().is_empty());
//! println!("{} wave instructions", simulation.take_counters().instructions.total());
//! # Ok::<(), wavesmith::Error>(())
//! ```

use crate::cache::Cache;
use crate::driver::sim::Simulator;
use crate::{Arch, Device, Result};
use std::{any::Any, sync::Arc};

pub use crate::driver::sim::Simulation;
pub use wavesmith_object::{Limiter, Occupancy};
pub use wavesmith_sim::{
    AllocationInfo, Cost, Counters, Error, Estimate, Finding, FindingKind, GpuModel,
    InstructionCost, InstructionCounts, Level, LineCost, MemoryKind, Miscompilation, Options,
    Origin, Report, Resource, ResourceTime, Resources, Roofline, Rule, Sample, Space, Traffic,
};

/// The default options, as changed by the variables that [`Options::from_env`] lists.
pub fn options_from_env() -> Result<Options> {
    Options::from_env().map_err(|cause| crate::Error::Invalid(cause.to_string()))
}

impl Device {
    /// A new simulated GPU, with [`options_from_env`].
    pub fn simulator(arch: Arch) -> Result<Self> {
        Self::simulator_with(arch, options_from_env()?)
    }

    /// A new simulated GPU with exactly these options.
    pub fn simulator_with(arch: Arch, options: Options) -> Result<Self> {
        Self::new(Arc::new(Cache::new(Simulator::open(arch, options)?)))
    }

    /// What the simulator has found and counted, or `None` on a real GPU.
    pub fn simulation(&self) -> Option<&Simulation> {
        let driver: &dyn Any = &**self.driver();
        driver.downcast_ref().map(|simulator: &Simulator| &simulator.simulation)
    }
}
