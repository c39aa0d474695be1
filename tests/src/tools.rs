//! Finds the foreign programs, headers and libraries that some tests compare against.
//!
//! A test that lacks one says so and returns, so that the suite passes on a machine with only
//! Rust. Where `CI` is set it fails instead.
//!
//! ```no_run
//! let Some(readelf) = wavesmith_tests::tools::program("llvm-readelf-22") else { return };
//! ```

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, thread};

const INSTALL: &str = "run `sudo -E .ci/install` (Debian; needs micromamba) to install it";

/// Where `.ci/install` and the tests keep what outlives a checkout.
pub fn cache() -> PathBuf {
    env::home_dir().expect("HOME is set").join(".cache/wavesmith-ci")
}

/// Reports the running test as skipped and gives `None`, or fails it if `CI` is set.
pub fn skip<T>(missing: &str, remedy: &str) -> Option<T> {
    assert!(env::var_os("CI").is_none(), "{missing} is missing: {remedy}");
    let test = thread::current();
    let test = test.name().unwrap_or("a test");
    // Unlike `eprintln!`, this is not captured, and so shows for a test that passes.
    writeln!(io::stderr(), "SKIPPED {test}: {missing} is missing: {remedy}").ok();
    None
}

/// A program on `PATH` that `.ci/install` provides.
pub fn program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).map(|folder| folder.join(name)).find(|p| p.is_file());
    found.or_else(|| skip(name, INSTALL))
}

/// A header, folder or other file that `.ci/install` provides.
pub fn file(path: impl AsRef<Path>) -> Option<PathBuf> {
    let path = path.as_ref();
    if path.exists() { Some(path.to_owned()) } else { skip(&path.display().to_string(), INSTALL) }
}

/// The Python that `.ci/install` has given this package to.
pub fn python_with(package: &str) -> Option<PathBuf> {
    file(cache().join(format!("triton/has-{package}")))
        .map(|mark| mark.with_file_name("bin/python"))
}

/// A system library that `.ci/install` provides, such as `libamd_comgr.so`.
pub fn library(name: &str) -> Option<PathBuf> {
    file(format!("/usr/lib/{}-linux-gnu/{name}", env::consts::ARCH))
}

/// Runs a command and gives what it printed. Panics with its error output if it fails.
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} ended with {}:\n{errors}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}
