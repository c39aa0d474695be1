//! The host runtime: on the simulator, through the stand-in HIP library, and against AMD's own.

mod binding;
mod cache;
mod conformance;
mod discovery;
mod failures;
mod hip;
mod library;
mod simulator;

use std::ffi::OsStr;
use std::process::{Command, Output};
use std::{env, fmt::Debug, thread};
use wavesmith_tests::stand_in::{Release, StandIn};

/// Two GPUs that differ in wave size.
const GPUS: &[&str] = &["gfx942:sramecc+:xnack-", "gfx1100"];
const CHILD: &str = "WAVESMITH_TEST_CHILD";

type Outcome = wavesmith::Result<()>;

/// This test program again, with none of the variables that choose a device.
fn this_program() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    for name in ["DEVICE", "ARCH", "CHECK", "SEED", "HIP_LIBRARY"] {
        command.env_remove(format!("WAVESMITH_{name}"));
    }
    command
}

/// Runs a child to its end, which must be that some tests passed, and gives its standard error.
fn expect_pass(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    let passed = status.success() && !stdout.contains(" 0 passed");
    assert!(passed, "{command:?} ended with {status}:\n{stdout}\n{stderr}");
    stderr.into_owned()
}

fn is_child() -> bool {
    env::var_os(CHILD).is_some()
}

/// Runs the calling test again in a process of its own, where [`is_child`] holds, since a process
/// loads only one HIP library. Gives its standard error.
fn run_child<V: AsRef<OsStr>>(variables: impl IntoIterator<Item = (&'static str, V)>) -> String {
    let test = thread::current();
    let arguments = ["--exact", "--nocapture", test.name().unwrap()];
    expect_pass(this_program().args(arguments).env(CHILD, "1").envs(variables))
}

/// Runs `test` on a machine with the stand-in.
fn on_stand_in(release: Release, gpus: &[&str], test: impl FnOnce() -> Outcome) {
    if is_child() {
        test().unwrap();
    } else {
        let machine = StandIn::new(release, gpus);
        run_child(machine.env());
    }
}

/// Checks that `result` is an error whose message has all of `parts`.
#[track_caller]
fn assert_refused<T: Debug>(result: wavesmith::Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
