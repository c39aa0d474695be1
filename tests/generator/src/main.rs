//! `cargo xtask fuzz`.

use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    match wavesmith_generator::Fuzz::parse().run() {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
