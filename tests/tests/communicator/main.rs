//! The communicator: in the simulator, on real GPUs, through a stand-in for RCCL, and against the
//! headers.

mod binding;
mod conformance;
#[path = "../../../host/src/declare.rs"]
mod declare;
mod mistakes;
mod stand_in;

use wavesmith::{Arch, Device};

fn simulators(count: usize) -> Vec<Device> {
    Vec::from_iter((0..count).map(|_| Device::simulator(Arch::DEFAULT).unwrap()))
}
