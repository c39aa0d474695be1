//! Running test programs side by side, as each spends much of its time waiting for one kernel build.

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;

pub(crate) struct Suite {
    pub(crate) name: String,
    pub(crate) command: Command,
}

/// Builds the programs that a `cargo test` would run.
pub(crate) fn build(mut cargo_test: Command) -> Result<Vec<Suite>> {
    cargo_test.args(["--no-run", "--message-format=json-render-diagnostics"]);
    let output = cargo_test.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "the tests do not build");
    let mut artifacts = Vec::new();
    for message in Message::parse_stream(output.stdout.as_slice()) {
        if let Message::CompilerArtifact(artifact) = message?
            && artifact.profile.test
        {
            artifacts.push(artifact);
        }
    }
    // Unit tests are quick, so they fill the gaps at the end.
    artifacts.sort_by_key(|it| (!it.target.is_test(), it.target.name.clone()));
    let suites = artifacts.into_iter().filter_map(|artifact| {
        let mut command = Command::new(artifact.executable?);
        command.current_dir(artifact.manifest_path.parent()?);
        Some(Suite { name: artifact.target.name, command })
    });
    Ok(suites.collect())
}

/// Runs them all, so many at a time, and fails if any does.
pub(crate) fn run(suites: Vec<Suite>, workers: usize) -> Result<()> {
    let pending = Mutex::new(suites.into_iter());
    let next = || pending.lock().ok()?.next();
    let work = || Vec::from_iter(std::iter::from_fn(next).filter_map(|it| it.run().err()));
    let failures = thread::scope(|scope| {
        let workers = Vec::from_iter((0..workers).map(|_| scope.spawn(work)));
        let failures = workers.into_iter().flat_map(|it| it.join().expect("it does not panic"));
        Vec::from_iter(failures.map(|error| format!("{error:#}")))
    });
    ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(())
}

impl Suite {
    /// Prints its output in one piece, at its end.
    fn run(self) -> Result<()> {
        let (Self { name, mut command }, (mut reader, writer)) = (self, io::pipe()?);
        eprintln!("{:>12} {name}", "Running");
        let spawned = command.stdout(writer.try_clone()?).stderr(writer).spawn();
        // It holds the pipe open.
        drop(command);
        let mut child = spawned.with_context(|| format!("cannot run the tests of `{name}`"))?;
        let mut output = format!("{:>12} {name}\n", "Results of").into_bytes();
        io::copy(&mut reader, &mut output)?;
        let status = child.wait()?;
        io::stdout().write_all(&output)?;
        ensure!(status.success(), "the tests of `{name}` failed");
        Ok(())
    }
}
