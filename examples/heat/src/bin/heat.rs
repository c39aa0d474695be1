//! The ranks as threads of one process.

use clap::Parser;
use std::process::ExitCode;
use wavesmith::{Communicator, Device};

/// Lets heat spread through a block on this machine's GPUs, or on simulated ones, and draws a slice.
#[derive(Parser)]
struct Arguments {
    /// How many GPUs share the block
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    ranks: u16,
    #[command(flatten)]
    options: heat::Options,
}

fn run(Arguments { ranks, options }: Arguments) -> anyhow::Result<()> {
    let devices = (0..ranks.into()).map(Device::for_rank).collect::<Result<Vec<_>, _>>()?;
    Communicator::run(&devices, |ranks| heat::run(ranks, &options))?;
    Ok(())
}

fn main() -> ExitCode {
    let result = run(Arguments::parse());
    result.inspect_err(|error| eprintln!("error: {error:#}")).map_or(1, |()| 0).into()
}
