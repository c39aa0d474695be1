//! `cargo wavesmith`.

use cargo_wavesmith::Command;
use clap::Parser;
use std::process::ExitCode;

/// Create, build, run and inspect AMD GPU kernels written in Rust.
#[derive(Parser)]
#[command(name = "cargo-wavesmith", bin_name = "cargo wavesmith", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's own name first.
    let arguments =
        std::env::args_os().enumerate().filter(|(i, word)| *i != 1 || word != "wavesmith");
    Arguments::parse_from(arguments.map(|(_, word)| word)).command.run()
}
