//! Seeded samples of what `cargo xtask fuzz` checks, and that it can fail.

use std::process::Command;

fn fuzz(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavesmith-generator"));
    command.args(arguments.split(' ')).env("WAVESMITH_DEVICE", "sim");
    command
}

/// Checks the exit status, and gives all that was printed.
fn output(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[test]
fn random_rust_gives_what_the_host_does() {
    let size = if wavesmith_tests::full() {
        "--expressions=12000 --functions=600 --loops=300 --calls=60 --library=18"
    } else {
        "--expressions=1800 --functions=90 --loops=36 --calls=6"
    };
    output(&mut fuzz(&format!("--seed=1 --shrink=3 {size}")), 0);
}

#[test]
fn without_the_cures_a_fault_is_found_and_shrunk() {
    let mut command = fuzz("--seed=2 --expressions=300 --arch=gfx942 --shrink=1 --shrink-builds=5");
    let text = output(command.env("WAVESMITH_CURES_OFF", "all"), 1);
    let (_, shrunk) = text.split_once("#![no_std]").unwrap();
    assert!(shrunk.matches("    let v").count() <= 8, "{shrunk}");
    assert!(shrunk.contains("// expected") && !shrunk.contains("k0_1"), "{shrunk}");
}

/// The fault needs registers to be merged just so, and no short kernel has shown it.
#[test]
fn a_recursion_loses_an_argument_without_the_cure_for_memory_clauses() {
    let run = || fuzz("--arch=gfx942 --kernel=2799353972015 --shrink=0");
    output(&mut run(), 0);
    let text = output(run().env("WAVESMITH_CURES_OFF", "memory-clauses"), 1);
    assert!(text.contains("index 7 is out of bounds"), "{text}");
}

#[test]
fn a_replay_finds_what_the_run_does() {
    let folder = tempfile::tempdir().unwrap();
    let run = || {
        let mut command = fuzz("--seed=2 --expressions=300 --arch=gfx942 --shrink=0");
        command.env("WAVESMITH_CURES_OFF", "all");
        command
    };
    output(run().arg("--save").arg(folder.path()), 0);
    let replayed = output(fuzz("--replay").arg(folder.path()), 1);
    let comments = |text: &str| String::from_iter(text.lines().filter(|it| it.starts_with("//")));
    assert_eq!(comments(&replayed), comments(&output(&mut run(), 1)));

    let batch = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(batch, "not a batch").unwrap();
    assert!(output(fuzz("--replay").arg(folder.path()), 2).contains("cannot replay"));
}
