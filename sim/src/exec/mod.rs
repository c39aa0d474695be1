//! Runs a launch: workers take workgroups, and run their waves in turn.

mod access;
mod address;
mod dispatch;
mod event;
mod global;
mod machine;
mod sandbox;
mod scheduler;
mod scratch;
mod segment;
mod tally;
mod transfer;
mod wave;
mod worker;
mod workgroup;

pub(crate) use access::{Access, Run};
pub(crate) use dispatch::Dispatch;
pub(crate) use event::{Event, Site};
pub(crate) use global::Allocations;
pub(crate) use sandbox::{Alias, Sandbox};
pub(crate) use scheduler::{Rehearsal, rehearse, run};
