//! Running tests in processes of their own.

use std::ffi::OsStr;
use std::process::{Command, Output};
use std::{env, thread};

const CHILD: &str = "WAVESMITH_TEST_CHILD";

/// This test program again, with none of the variables that choose a device.
pub fn this_program() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    for name in ["DEVICE", "ARCH", "CHECK", "SEED", "HIP_LIBRARY"] {
        command.env_remove(format!("WAVESMITH_{name}"));
    }
    command
}

/// Runs a child to its end, which must be that some tests passed, and gives its standard error.
pub fn expect_pass(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    let passed = status.success() && !stdout.contains(" 0 passed");
    assert!(passed, "{command:?} ended with {status}:\n{stdout}\n{stderr}");
    stderr.into_owned()
}

/// Whether this process is a [`this_test`].
pub fn is_child() -> bool {
    env::var_os(CHILD).is_some()
}

/// The calling test again, in a process of its own where [`is_child`] holds.
pub fn this_test() -> Command {
    let (mut command, test) = (this_program(), thread::current());
    command.args(["--exact", "--nocapture", test.name().unwrap()]).env(CHILD, "1");
    command
}

/// Runs [`this_test`], since a process loads only one HIP library. Gives its standard error.
pub fn run_child<V: AsRef<OsStr>>(
    variables: impl IntoIterator<Item = (&'static str, V)>,
) -> String {
    expect_pass(this_test().envs(variables))
}
