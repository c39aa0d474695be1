//! The commands of `cargo wavesmith`. The command line is the stable interface, not this library.

mod build;
mod doctor;
mod exec;
mod inspect;
mod new;
mod objects;
mod output;
mod profile;
mod run;
mod simulation;
mod sources;

use anyhow::Context;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

/// One command, with its arguments.
#[derive(clap::Subcommand)]
#[doc(hidden)]
#[non_exhaustive]
pub enum Command {
    /// Create a program with a kernel crate and a test, ready to run
    New(new::New),
    /// Build kernel crates into code objects
    Build(build::Build),
    /// Launch a kernel of any code object on .npy files
    Run(run::Run),
    /// Run a HIP program, unchanged, on the simulator
    Exec(exec::Exec),
    /// Show each kernel's arguments, resources and occupancy
    Inspect(inspect::Inspect),
    /// Check the toolchain, HIP and the GPUs, and say how to fix what is wrong
    Doctor,
}

/// The kernel went wrong, or `doctor` found a problem.
const FAULT: u8 = 1;
const BAD_INPUT: u8 = 2;

impl Command {
    /// Runs it, and reports any error on standard error.
    pub fn run(self) -> ExitCode {
        let out = &mut io::stdout();
        let result = match self {
            Self::New(new) => new.run(out),
            Self::Build(build) => build.run(out),
            Self::Run(run) => run.run(out),
            Self::Exec(exec) => match exec.run() {
                Ok(status) => return ExitCode::from(status),
                Err(error) => Err(error),
            },
            Self::Inspect(inspect) => inspect.run(out),
            Self::Doctor => doctor::run(out),
        };
        let Err(error) = result else { return ExitCode::SUCCESS };
        // The reader, such as `head`, has had all that it wants.
        if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let _ = writeln!(io::stderr(), "error: {error:#}");
        let in_kernel = error.downcast_ref().is_some_and(wavesmith::Error::is_kernel_failure);
        ExitCode::from(if in_kernel || error.is::<doctor::Unwell>() { FAULT } else { BAD_INPUT })
    }
}

/// A whole regular file. A device or a pipe might never end.
fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let context = || format!("cannot read {}", path.display());
    let is_file = path.metadata().with_context(context)?.is_file();
    anyhow::ensure!(is_file, "{} is not a file", path.display());
    std::fs::read(path).with_context(context)
}
