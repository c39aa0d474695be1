//! The command line, run as a user runs it.

mod build;
mod caches;
mod doctor;
mod exec;
mod inspect;
mod new;
mod outside;
mod profile;
mod publishing;
mod run;

use std::path::Path;
use std::process::Command;
use wavesmith::Arch;

/// `cargo wavesmith` in a folder, on a machine with no GPU.
fn wavesmith(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-wavesmith"));
    command.arg("wavesmith").current_dir(folder).env("WAVESMITH_SYSFS", folder);
    command.env_remove("WAVESMITH_DEVICE").env_remove("WAVESMITH_ARCH");
    command.env_remove("WAVESMITH_HIP_LIBRARY").env_remove("HSA_OVERRIDE_GFX_VERSION");
    command
}

/// Runs a command, checks its exit status and that it says each of `expected`, and gives all it said.
#[track_caller]
fn expect(command: &mut Command, status: i32, expected: &[&str]) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{said}");
    for part in expected {
        assert!(said.contains(part), "{command:?} did not say `{part}`:\n{said}");
    }
    said
}

/// A new folder that holds the demo's kernels as `demo.hsaco`.
fn folder_with_demo(arch: Arch) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let demo = wavesmith_tests::kernels::artifact("examples/demo/kernels", arch);
    std::fs::write(folder.path().join("demo.hsaco"), demo.object.bytes()).unwrap();
    folder
}
