//! Estimates how long a launch would take on a real GPU.
//!
//! While workgroups run, a [`Recorder`] adds up what each instruction asks of each resource, and
//! follows each wave on a clock of its own as if nothing else wanted them. `traffic` then finds what
//! gets past the L2, and `times` turns it all into seconds. Nothing here knows which kernel it is.

mod cache;
mod coalescing;
mod cost;
mod lines;
mod plan;
mod recorder;
mod recording;
mod result;
mod summary;
mod timeline;
mod times;
mod traffic;

pub use lines::LineCost;
pub use result::{Cost, Estimate, InstructionCost, Resource, ResourceTime, Roofline, Sample};

pub(crate) use plan::Plan;
pub(crate) use recorder::{Place, Recorder};
pub(crate) use recording::Recording;
pub(crate) use summary::add_to_summary;
pub(crate) use timeline::Timeline;
pub(crate) use times::estimate;
