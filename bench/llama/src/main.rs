//! `cargo xtask bench llama`.

mod estimated;
mod random;
mod simulated;
mod timed;

use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;
use wavesmith::{Backend, Device};

/// Times random weights in the shape of Llama-3-8B beside PyTorch on a real GPU, or else estimates their
/// speed. Exits with 1 if a target is missed.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench llama")]
struct Options {
    /// In place of that, count and time the simulator's work for a token of this model
    #[arg(long)]
    simulate: Option<PathBuf>,
}

fn main() -> anyhow::Result<ExitCode> {
    let targets_met = match (Options::parse().simulate, Device::open()?) {
        (Some(model), _) => simulated::run(&model)?,
        (None, device) if device.properties().backend == Backend::Simulator => estimated::run()?,
        (None, device) => timed::run(&device)?,
    };
    Ok(if targets_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
