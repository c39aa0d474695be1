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

use crate::driver::sim::Simulator;
use crate::select::{switch, variable, verifies};
use crate::{Arch, Device, Result};
use parking_lot::Mutex;
use std::{any::Any, collections::HashSet, mem};

pub use wavesmith_sim::{Counters, Error, Finding, FindingKind, Miscompilation, Options, Report};

/// The default options, with the sanitizer off if `WAVESMITH_CHECK` is `0`, the order of waves
/// shuffled if `WAVESMITH_SEED` is a number, and the compiler checked if `WAVESMITH_VERIFY` is `1`.
pub fn options_from_env() -> Result<Options> {
    let mut options = Options::default();
    options.checks = switch("WAVESMITH_CHECK")?.unwrap_or(options.checks);
    options.verify = verifies()?;
    options.shuffle = variable("WAVESMITH_SEED", "a whole number", |value| value.parse().ok())?;
    Ok(options)
}

impl Device {
    /// A new simulated GPU, with [`options_from_env`].
    pub fn simulator(arch: Arch) -> Result<Self> {
        Self::simulator_with(arch, options_from_env()?)
    }

    /// A new simulated GPU with exactly these options.
    pub fn simulator_with(arch: Arch, options: Options) -> Result<Self> {
        Self::new(Simulator::open(arch, options)?)
    }

    /// What the simulator has found and counted, or `None` on a real GPU.
    pub fn simulation(&self) -> Option<&Simulation> {
        let driver: &dyn Any = &**self.driver();
        driver.downcast_ref().map(|simulator: &Simulator| &simulator.simulation)
    }
}

/// The results of a simulated device's launches. Each is here as soon as its launch returns.
#[derive(Debug)]
pub struct Simulation(Mutex<Totals>);

#[derive(Debug, Default)]
struct Totals {
    launches: u64,
    last: Option<Report>,
    counters: Counters,
    warnings: Vec<Finding>,
    printed: HashSet<Site>,
}

/// What makes two warnings the same.
type Site = (FindingKind, String, u64);

fn site(warning: &Finding) -> Site {
    (warning.kind, warning.kernel.clone(), warning.origin.pc)
}

impl Simulation {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    pub(crate) fn add(&self, report: Report) {
        let totals = &mut *self.0.lock();
        totals.launches += 1;
        totals.counters += report.counters;
        for warning in &report.warnings {
            if totals.printed.insert(site(warning)) {
                eprintln!("wavesmith: warning: {warning}");
            }
            if totals.warnings.iter().all(|known| site(known) != site(warning)) {
                totals.warnings.push(warning.clone());
            }
        }
        totals.last = Some(report);
    }

    /// How many launches have run to their end.
    pub fn launches(&self) -> u64 {
        self.0.lock().launches
    }

    /// The counters, resources and warnings of the latest launch that ran to its end.
    pub fn last_report(&self) -> Option<Report> {
        self.0.lock().last.clone()
    }

    /// The counters summed over the launches since this was last called.
    pub fn take_counters(&self) -> Counters {
        mem::take(&mut self.0.lock().counters)
    }

    /// The warnings since this was last called, one for each kind and instruction.
    pub fn take_warnings(&self) -> Vec<Finding> {
        mem::take(&mut self.0.lock().warnings)
    }
}
