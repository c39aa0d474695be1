//! The simulator's sanitizer, counters, estimates and scheduler.
//!
//! Each kernel with a planted fault takes a flag that turns it into a correct near twin.

mod bounds;
mod counters;
mod estimates;
mod execution;
mod hardware;
mod levels;
mod memory_forms;
mod mutation;
mod races;
mod rust;
mod scheduling;

use wavesmith_object::CodeObject;
use wavesmith_sim::{Error, Finding, FindingKind, Report};
use wavesmith_tests::clang::Clang;

/// Compiles OpenCL C, after a prelude of short names, for each tested architecture.
fn compile(source: &str) -> Vec<CodeObject> {
    let Some(clang) = Clang::opencl() else { return Vec::new() };
    let source = format!("{}\n#line 1 \"planted.cl\"\n{source}", include_str!("prelude.cl"));
    let clang = clang.flags(["-gline-tables-only"]);
    wavesmith_tests::archs().iter().map(|&arch| clang.compile(arch, &source)).collect()
}

type Outcome = Result<Report, Error>;

/// The fault that stopped a launch, which must be of this kind.
#[track_caller]
fn fault(outcome: Outcome, kind: FindingKind) -> Finding {
    match outcome {
        Err(Error::Fault(finding)) if finding.kind == kind => *finding,
        Err(error) => panic!("expected {kind}, found {error}"),
        Ok(report) => panic!("expected {kind} on {}, found {:#?}", report.arch, report.warnings),
    }
}

/// The first warning of this kind, from a launch that must have run to its end.
#[track_caller]
fn warning(outcome: Outcome, kind: FindingKind) -> Finding {
    let report = outcome.unwrap_or_else(|error| panic!("expected only a warning, found {error}"));
    let found = report.warnings.iter().find(|warning| warning.kind == kind).cloned();
    found.unwrap_or_else(|| panic!("no {kind} on {}: {:#?}", report.arch, report.warnings))
}

/// The report of a launch that must have had no fault and no warning.
#[track_caller]
fn clean(outcome: Outcome) -> Report {
    let report = outcome.unwrap_or_else(|error| panic!("{error}"));
    assert!(report.warnings.is_empty(), "on {}: {}", report.arch, report.warnings[0]);
    report
}

/// The number of the line of `source` that holds `text`.
#[track_caller]
fn line_of(source: &str, text: &str) -> Option<u32> {
    Some(1 + source.lines().position(|line| line.contains(text)).expect(text) as u32)
}
