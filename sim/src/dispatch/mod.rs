//! A launch in progress, as both the executor and the sanitizer see it: how it was set up, the
//! accesses that it makes, and the faults that it raises.

mod access;
mod banks;
mod event;
mod global;
mod setup;

pub(crate) use access::{Access, Run};
pub(crate) use banks::{LdsPasses, lds_passes};
pub(crate) use event::{Event, Site, Step};
pub(crate) use global::{Allocations, is_allocated, stray};
pub(crate) use setup::{Dispatch, SCRATCH_BUFFER, position};
