//! `cargo xtask bench`.

mod arrays;
mod clock;
mod collectives;
mod counts;
mod products;
mod time;

use clap::Parser;
use std::process::ExitCode;

/// Measures Wavesmith beside its peers. Exits with 1 if a target is missed.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask bench",
    after_help = "`twins` counts the instructions of safe Rust kernels beside their twins in HIP C++.\n`estimates` compares estimated times with those that others measured.\n`llama` times or estimates a language model.\n`all-reduce` times two ranks beside PyTorch's."
)]
enum Benchmark {
    /// Instruction counts of wave and workgroup collectives beside rocPRIM, and of saxpy beside HIP
    Collectives(collectives::Options),
    /// Times of array operations on a real GPU, beside other libraries
    Time(time::Options),
    /// Array operations on drawn shapes: timed beside PyTorch on a real GPU, or else what would limit them
    Arrays(arrays::Options),
    /// Instruction and memory counts of array operations beside the reference HIP kernels
    Counts,
    /// Matrix products and attention: timed beside PyTorch on a real GPU, or else estimated beside Triton
    Products(products::Options),
}

fn main() -> ExitCode {
    let targets_met = match Benchmark::parse() {
        Benchmark::Collectives(options) => collectives::run(&options),
        Benchmark::Time(options) => time::run(&options).map_err(|error| error as _),
        Benchmark::Products(options) => products::run(&options).map_err(|error| error as _),
        Benchmark::Arrays(options) => arrays::run(&options).map_err(|error| error as _),
        Benchmark::Counts => counts::run(),
    };
    match targets_met {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
