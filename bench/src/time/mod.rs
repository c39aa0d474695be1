//! `bench time`: the array library on a real GPU, beside other libraries on the same data.

mod chart;
mod inputs;
mod operation;
mod ours;
pub(crate) mod peers;
mod reference;
mod report;
mod verify;

use crate::clock::{self, Result, Times};
use clap::ValueEnum;
use inputs::Inputs;
use operation::Operation;
use report::Report;
use std::path::PathBuf;
use std::{fs, thread};
use wavesmith::{Backend, Device};

const OURS: &str = "Wavesmith";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The operations to time [default: all]
    operations: Vec<Operation>,
    /// The side of the square that the inputs fill
    #[arg(long, default_value_t = 16_384, value_parser = clap::value_parser!(u16).range(64..=32_768))]
    side: u16,
    /// The peers to run; name none for none [default: all, or on an AMD GPU only PyTorch]
    #[arg(long, value_delimiter = ',', num_args = 0..=1)]
    peers: Option<Vec<Peer>>,
    /// Also draw the results, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Peer {
    /// CUB and cuBLAS; needs nvcc
    Cub,
    /// Needs python3 with torch
    Pytorch,
    /// The file WAVESMITH_REFERENCE_KERNELS; needs nvcc, or clang-22 on an AMD GPU
    Reference,
}

struct Measurement {
    by: String,
    operation: Operation,
    times: Times,
}

/// Says whether no target was missed.
pub(crate) fn run(options: &Options) -> Result<bool> {
    let device = Device::open()?;
    let usual_peers = match device.properties().backend {
        Backend::Simulator => {
            return Err("the simulator gives counts, not times; run this on a GPU".into());
        }
        Backend::Cuda => Peer::value_variants(),
        _ => &[Peer::Pytorch],
    };
    let wants = |peer| options.peers.as_deref().unwrap_or(usual_peers).contains(&peer);
    let all = options.operations.is_empty().then(Operation::value_variants);
    let (operations, folder) = (all.unwrap_or(&options.operations), tempfile::tempdir()?);
    let (folder, arch) = (folder.path(), device.arch());

    // Compiling takes longest, and must be over before anything is timed.
    let (inputs, reference, cub) = thread::scope(|scope| -> Result<_> {
        let cub = scope.spawn(|| wants(Peer::Cub).then(|| peers::cub(folder)).transpose());
        let reference = wants(Peer::Reference).then(|| reference::compile(arch, folder));
        let inputs = Inputs::new(options.side.into());
        if wants(Peer::Cub) || wants(Peer::Pytorch) {
            inputs.write(folder)?;
        }
        Ok((inputs, reference.transpose()?, cub.join().map_err(|_| "compiling a peer panicked")??))
    })?;

    let mut measurements = ours::time(&device, &inputs, operations)?;
    let script = include_str!("../../peers/pytorch.py");
    let pytorch = wants(Peer::Pytorch).then(|| peers::pytorch(folder, script)).transpose()?;
    for program in cub.into_iter().chain(pytorch) {
        measurements.extend(peers::time(program, folder, &inputs, operations)?);
    }
    if let Some(object) = reference {
        measurements.extend(reference::time(object, &device, &inputs, operations)?);
    }

    let report = Report { inputs: &inputs, measurements };
    println!("{device}, {0} × {0} elements\n", inputs.side);
    let targets_met = report.print();
    if let Some(path) = &options.chart {
        fs::write(path, chart::svg(&report, &device.properties().name))
            .map_err(|cause| format!("cannot write {}: {cause}", path.display()))?;
    }
    Ok(targets_met)
}
