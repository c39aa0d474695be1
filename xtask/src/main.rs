//! `cargo xtask`: this repository's chores. Any other command goes to `cargo wavesmith`.

mod lint;
mod pack;
mod suites;
mod test;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    about = "Wavesmith's chores",
    after_help = "`new`, `build`, `run`, `inspect` and `doctor` work as in `cargo wavesmith`."
)]
enum Task {
    /// Run saxpy, a sum, and the line count and byte histogram of FILE, and check them
    Demo {
        /// The file to count [default: this repository's Cargo.lock]
        file: Option<OsString>,
    },
    /// Run every test
    Test(test::Test),
    /// Check formatting, and run clippy (on host and device code) and rustdoc with warnings denied
    Lint,
    /// Run a benchmark; see `bench --help`
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Try the tile sizes of the library's kernels, and write the best; see `tune --help`
    #[command(disable_help_flag = true)]
    Tune {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Compare random Rust kernels with the same Rust on the host; see `fuzz --help`
    #[command(disable_help_flag = true)]
    Fuzz {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Gather the GPU tests and the benchmarks in a folder, for a machine with no Rust
    Pack(pack::Pack),
    #[command(external_subcommand)]
    Other(Vec<OsString>),
}

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// A cargo that works on this repository, whatever the current folder.
fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments).arg("--manifest-path").arg(root().join("Cargo.toml"));
    forget_own_package(&mut cargo);
    cargo
}

/// What `cargo run` says of this package would look like a change to every build script.
fn forget_own_package(command: &mut Command) {
    for (name, _) in std::env::vars_os() {
        let is = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        if is("CARGO_PKG_") || is("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
}

fn must_pass(what: &str, command: &mut Command) -> Result<()> {
    ensure!(
        command.status().with_context(|| format!("cannot run {what}"))?.success(),
        "{what} failed"
    );
    Ok(())
}

/// Builds `core` for the GPU here, because cargo would hide the progress of a build script.
fn prepare_core() -> Result<()> {
    wavesmith_builder::device_rustc_flags(wavesmith_builder::Arch::DEFAULT)?;
    Ok(())
}

/// Runs one of the workspace's programs, and ends as it does.
fn run(mut cargo_run: Command, arguments: impl IntoIterator<Item = OsString>) -> Result<ExitCode> {
    let status = cargo_run.arg("--").args(arguments).status().context("cannot run cargo")?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

fn demo(file: Option<OsString>) -> Result<ExitCode> {
    prepare_core()?;
    let mut demo = cargo(&["run", "--package", "demo"]);
    let device = std::env::var("WAVESMITH_DEVICE").unwrap_or_default();
    if let (Some(arch), None) = (device.strip_prefix("sim:"), std::env::var_os("WAVESMITH_ARCH")) {
        demo.env("WAVESMITH_ARCH", arch);
    }
    run(demo, file)
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo { file } => demo(file),
        Task::Test(test) => test.run().map(|()| ExitCode::SUCCESS),
        Task::Pack(pack) => pack.run().map(|()| ExitCode::SUCCESS),
        Task::Lint => lint::run().map(|()| ExitCode::SUCCESS),
        Task::Bench { arguments }
            if arguments.first().is_some_and(|it| it == "llama" || it == "all-reduce") =>
        {
            let package = format!("wavesmith-{}", arguments[0].display());
            run(cargo(&["run", "--release", "--package", &package]), arguments.into_iter().skip(1))
        }
        // Programs of their own, which need not wait for the array library to build.
        Task::Bench { arguments }
            if arguments.first().is_some_and(|it| it == "twins" || it == "estimates") =>
        {
            let package = format!("wavesmith-{}", arguments[0].display());
            run(cargo(&["run", "--package", &package]), arguments.into_iter().skip(1))
        }
        Task::Bench { arguments } => {
            // A short operation takes as long as the host needs to queue it.
            let mut bench = cargo(&["run", "--release", "--package", "wavesmith-bench"]);
            let counts = arguments.first().is_some_and(|name| name == "counts");
            if counts && std::env::var_os("WAVESMITH_ARCH").is_none() {
                bench.env("WAVESMITH_ARCH", "gfx942,gfx1100");
            }
            run(bench, arguments)
        }
        Task::Tune { arguments } => run(cargo(&["run", "--package", "wavesmith-tune"]), arguments),
        Task::Fuzz { arguments } => prepare_core()
            .and_then(|()| run(cargo(&["run", "--package", "wavesmith-generator"]), arguments)),
        Task::Other(arguments) => {
            run(cargo(&["run", "--quiet", "--package", "cargo-wavesmith"]), arguments)
        }
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
