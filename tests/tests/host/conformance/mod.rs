//! What must hold on every back end. It runs on the simulator, or on the real GPU under
//! `cargo xtask test --device hip`; `hip` runs it again through each release of the stand-in, which
//! holds work back so that a missing wait gives a wrong answer.

mod devices;
mod foreign;
mod graphs;
mod launches;
mod memory;
mod panics;
mod streams;

use wavesmith::{Arch, Buffer, Device, Grid, Module, Result, storage::Writable};
use wavesmith_tests::kernels;

/// A device with a default stream that no other test uses.
fn device() -> Device {
    kernels::device(Arch::DEFAULT)
}

fn loaded() -> (Device, Module) {
    let module = kernels::module("host", Arch::DEFAULT);
    (module.device().clone(), module)
}

pub(crate) fn add(
    module: &Module,
    amount: u32,
    values: &mut Buffer<u32, impl Writable>,
) -> Result<()> {
    host_kernels::add(module, Grid::covering(values.len()), amount, values)
}

/// Queues a kernel that panics with "index 7 is out of bounds for length 5" while writing `out`.
pub(crate) fn doomed(module: &Module, out: &mut Buffer<u32, impl Writable>) -> Result<()> {
    let (mut indices, table) = (module.stream().zeros(out.len())?, module.stream().zeros(5)?);
    indices.slice_mut(out.len() - 1..)?.fill(7)?;
    host_kernels::gather(module, Grid::covering(out.len()), &indices, &table, out)
}
