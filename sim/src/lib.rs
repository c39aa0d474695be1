//! Runs AMD GPU code objects on the CPU, checks them and counts what they do.
//!
//! ```no_run
//! use wavesmith_object::CodeObject;
//! use wavesmith_sim::{Gpu, Launch, MemoryKind, Options};
//!
//! let object = CodeObject::parse(&std::fs::read("kernels.gfx942.hsaco")?)?;
//! let gpu = Gpu::new(object.arch(), Options::default())?;
//! let module = gpu.load(&object)?;
//! let out = gpu.allocate(1024, MemoryKind::Device)?;
//! let report =
//!     gpu.launch(&module, &Launch::new("iota", [1, 1, 1], [256, 1, 1], &out.to_le_bytes()))?;
//! let mut bytes = [0; 1024];
//! gpu.read(out, &mut bytes)?;
//! println!("{} wave instructions", report.counters.instructions.total());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod code;
mod counters;
mod dispatch;
mod error;
mod estimate;
mod exec;
mod finding;
mod gpu;
mod hardware;
mod isa;
mod launch;
mod levels;
mod memory;
mod miscompilation;
mod module;
mod options;
mod sample;
mod services;
mod simd;
mod verify;

pub use counters::{Counters, InstructionCounts, Report, Resources, Traffic};
pub use error::Error;
pub use estimate::{
    Cost, Estimate, InstructionCost, LineCost, Resource, ResourceTime, Roofline, Sample,
};
pub use finding::{Finding, FindingKind, Origin, Space};
pub use gpu::Gpu;
pub use hardware::GpuModel;
pub use launch::Launch;
pub use levels::{Level, Rule};
pub use memory::{AllocationInfo, MemoryKind};
pub use miscompilation::Miscompilation;
pub use module::{Global, Module};
pub use options::Options;
