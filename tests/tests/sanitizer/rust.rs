//! Rust kernels, whose order comes from the builder's record.

use crate::{Outcome, clean, fault, line_of};
use wavesmith_object::Arch;
use wavesmith_sim::{Finding, FindingKind, Options, Space};
use wavesmith_tests::rig::Rig;
use wavesmith_tests::{full, kernels};

const SOURCE: &str = include_str!("../../kernels/sanitizer/src/lib.rs");

fn archs() -> &'static [Arch] {
    if full() { Arch::TESTED } else { &[Arch::GFX942, Arch::GFX1100] }
}

/// Runs a kernel of the crate, and gives its first argument's contents too.
fn run_with(
    options: Options,
    arch: Arch,
    kernel: &str,
    groups: u32,
    plant: u32,
) -> (Outcome, Vec<u32>) {
    let rig = Rig::with_options(&kernels::object("sanitizer", arch), options);
    let len = 128 * u64::from(groups);
    let [record, out, flags] = [(); 3].map(|()| rig.upload(&vec![0u32; len as usize]));
    let [context, first, second] = [[record.address, 0], [out.address, len], [flags.address, len]];
    (rig.try_run(kernel, [groups], [128], &[&context, &first, &second, &plant]), rig.download(&out))
}

fn run(arch: Arch, kernel: &str, groups: u32, plant: u32) -> Outcome {
    run_with(Options::default(), arch, kernel, groups, plant).0
}

/// Checks that a report names these two lines of the crate, in either order.
#[track_caller]
fn assert_lines(finding: &Finding, comments: [&str; 2]) {
    let origins = [&finding.origin, finding.other.as_ref().unwrap()];
    let (mut found, mut expected) = (origins.map(|o| o.line), comments.map(|c| line_of(SOURCE, c)));
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "{finding}");
    assert!(origins.iter().all(|o| o.file.as_ref().unwrap().ends_with("src/lib.rs")), "{finding}");
}

#[test]
fn a_missing_barrier_is_a_race_in_lds() {
    for &arch in archs() {
        clean(run(arch, "lds_race", 1, 0));
        let race = fault(run(arch, "lds_race", 1, 1), FindingKind::Race);
        assert_lines(&race, ["// lds write", "// lds read"]);
        // The first wave has read the last one's cells by the time that they are written.
        let (writer, reader) = (race.origin.work_item[0], race.other.as_ref().unwrap());
        assert!(
            reader.is_wave
                && reader.work_item[0] / arch.wave_size() == (127 - writer) / arch.wave_size()
        );
        assert_eq!(race.address, Some((Space::Lds, 4 * u64::from(writer))));
    }
}

#[test]
fn races_are_told_by_the_byte() {
    for &arch in archs() {
        clean(run(arch, "byte_race", 1, 0));
        assert_lines(&fault(run(arch, "byte_race", 1, 1), FindingKind::Race), ["// byte write"; 2]);
    }
}

#[test]
fn data_passed_between_workgroups_needs_its_release_and_its_acquire() {
    for &arch in archs() {
        let (outcome, out) = run_with(Options::default(), arch, "chain", 600, 0);
        clean(outcome);
        assert!(out.into_iter().eq((0..600 * 128).map(|i| i / 128 + 1)));
        for plant in [1, 2] {
            let race = fault(run(arch, "chain", 2, plant), FindingKind::Race);
            assert_lines(&race, ["// chain read", "// chain write"]);
            assert_eq!(race.allocation.unwrap().bytes, 2 * 128 * 4);
        }
    }
}

#[test]
fn a_poll_of_workgroup_scope_would_not_see_another_workgroup() {
    for &arch in archs() {
        let poll = fault(run(arch, "chain", 2, 3), FindingKind::CachedPoll);
        assert_eq!(
            (poll.origin.line, poll.origin.workgroup[0]),
            (line_of(SOURCE, "// narrow poll"), 1)
        );
    }
}

#[test]
fn a_counter_carries_every_earlier_release() {
    for &arch in archs() {
        let (outcome, out) = run_with(Options::default(), arch, "last_sums", 1000, 0);
        clean(outcome);
        assert_eq!(out[1000], 999 * 1000 / 2);
        let race = fault(run(arch, "last_sums", 2, 1), FindingKind::Race);
        assert_lines(&race, ["// partial write", "// partial read"]);
    }
}

#[test]
fn a_fence_that_emits_no_code_still_orders() {
    for &arch in archs() {
        clean(run(arch, "handshake", 1, 0));
        let race = fault(run(arch, "handshake", 1, 1), FindingKind::Race);
        assert_lines(&race, ["// handshake write", "// handshake read"]);
    }
}

#[test]
fn atomics_race_outside_their_scope() {
    for &arch in archs() {
        clean(run(arch, "narrow_atomic", 2, 0));
        clean(run(arch, "narrow_atomic", 1, 1));
        assert_lines(
            &fault(run(arch, "narrow_atomic", 2, 1), FindingKind::Race),
            ["// narrow add"; 2],
        );
    }
}

#[test]
fn with_checks_off_only_bounds_are_checked() {
    let mut options = Options::default();
    options.checks = false;
    for &arch in archs() {
        clean(run_with(options.clone(), arch, "lds_race", 1, 1).0);
        clean(run_with(options.clone(), arch, "overrun", 1, 0).0);
        let finding =
            fault(run_with(options.clone(), arch, "overrun", 1, 1).0, FindingKind::OutOfBounds);
        let (text, line) = (finding.to_string(), line_of(SOURCE, "// overrun").unwrap());
        let place = format!("src/lib.rs:{line}");
        for part in
            ["`overrun`", "work-item [127, 0, 0]", &place, "offset 512 of the 512-byte device"]
        {
            assert!(text.contains(part), "{part} is not in: {text}");
        }
    }
}
