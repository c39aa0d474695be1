//! `cargo xtask bench twins`.

mod cases;
mod pair;

use clap::Parser;
use pair::{Pair, Result};
use std::process::ExitCode;
use wavesmith::Arch;
use wavesmith_tests::clang::Clang;

const MEAN_TARGET: f64 = 1.10;
const WORST_TARGET: f64 = 1.25;

/// Counts the instructions of safe Rust kernels beside those of their twins in HIP C++. Exits
/// with 1 if a target is missed.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench twins")]
struct Options {
    /// The architectures, separated by commas, or `all`
    #[arg(long, default_value = "gfx942,gfx1100")]
    arch: String,
}

/// Prints one architecture's table, and says whether its targets were met.
fn compare(clang: &Clang, arch: Arch) -> Result<bool> {
    let (pair, mut ratios) = (Pair::new(clang, arch)?, Vec::new());
    for (kernel, case) in cases::ALL {
        let [rust, hip] = case(&pair).map_err(|error| format!("{kernel} on {arch}: {error}"))?;
        println!("{arch:8} {kernel:15} {rust:9.1} {hip:9.1} {:6.2}", rust / hip);
        ratios.push(rust / hip);
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let worst = ratios.into_iter().fold(0.0, f64::max);
    let results = [("geometric mean", mean, MEAN_TARGET), ("worst", worst, WORST_TARGET)];
    for (name, ratio, target) in results {
        let verdict = if ratio <= target { "met" } else { "MISSED" };
        println!("{arch:8} {name:35} {ratio:6.2}  <= {target:.2}: {verdict}");
    }
    Ok(results.iter().all(|(_, ratio, target)| ratio <= target))
}

fn run(options: &Options) -> Result<bool> {
    let archs = Arch::parse_list(&options.arch)?;
    let clang = Clang::hip().ok_or("this benchmark needs clang and HIP; run .ci/install")?;
    println!("Instructions that the average wave runs in the simulator. They are not times.");
    println!("{:8} {:15} {:>9} {:>9} {:>6}", "arch", "kernel", "Rust", "HIP", "ratio");
    archs.into_iter().try_fold(true, |met, arch| Ok(compare(&clang, arch)? && met))
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

#[test]
fn the_twins_are_right() {
    if Clang::hip().is_some() {
        let arch = if wavesmith_tests::full() { "gfx942,gfx1100" } else { "gfx942" };
        run(&Options { arch: arch.into() }).unwrap();
    }
}
