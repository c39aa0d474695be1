//! Rust aimed at the faults reported in LLVM, against the same functions on the CPU.

use wavesmith_object::Arch;
use wavesmith_tests::cases::Runner;
use wavesmith_tests::{full, kernels};

#[test]
fn every_case_agrees_with_the_host() {
    let archs = if full() { Arch::TESTED } else { &[Arch::GFX950, Arch::GFX1030, Arch::GFX1201] };
    let mut failures = Vec::new();
    for arch in kernels::archs(archs) {
        let mut runner = Runner::new(kernels::object("reports", arch));
        failures.extend(reports_kernels::all().flat_map(|case| runner.failures(case)));
    }
    failures.sort_by_key(|failure| failure.case);
    let lines: Vec<_> = failures.iter().map(ToString::to_string).collect();
    assert!(lines.is_empty(), "{} kernels are wrong:\n{}", lines.len(), lines.join("\n"));
}
