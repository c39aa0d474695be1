//! A seeded sample of what `cargo xtask fuzz` checks.

use std::process::Command;

#[test]
fn random_rust_gives_what_the_host_does() {
    let (expressions, functions) =
        if wavesmith_tests::full() { ("12000", "600") } else { ("2400", "120") };
    let status = Command::new(env!("CARGO_BIN_EXE_wavesmith-generator"))
        .args(["--seed=1", "--shrink=3", "--expressions", expressions, "--functions", functions])
        .status();
    assert!(status.unwrap().success(), "see the differences above");
}
