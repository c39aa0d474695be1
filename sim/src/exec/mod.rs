//! Runs a launch: workers take workgroups, and run their waves in turn.

mod address;
mod forms;
mod machine;
mod part;
mod sandbox;
mod scheduler;
mod scratch;
mod segment;
mod tally;
mod transfer;
mod wave;
mod worker;
mod workgroup;

pub(crate) use part::Part;
pub(crate) use sandbox::{Alias, Sandbox};
pub(crate) use scheduler::{Rehearsal, rehearse, report, run};
