//! The demo, run as a user runs it.

use std::process::{Command, Output};
use wavesmith::{Arch, Kernels};
use wavesmith_tests::stand_in::{Release, StandIn};

static KERNELS: Kernels = wavesmith::include_kernels!("demo-kernels");

/// Runs the demo on `len` random bytes, and checks its figures against counts made here.
fn check(demo: &mut Command, len: usize) -> String {
    let mut random = fastrand::Rng::with_seed(len as u64);
    let bytes: Vec<u8> =
        (0..len).map(|_| if random.u8(..9) == 0 { b'\n' } else { random.u8(..) }).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &bytes).unwrap();
    let Output { status, stdout, stderr } = demo.arg(file.path()).output().unwrap();
    let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
    assert!(status.success() && stderr.is_empty(), "{len} bytes:\n{stdout}{stderr}");
    let lines = bytes.iter().filter(|&&byte| byte == b'\n').count();
    assert!(stdout.contains(&format!("lines      {lines} (")), "{stdout}");
    assert_eq!(stdout.matches("matches the CPU").count(), 4, "{stdout}");
    stdout
}

fn demo() -> Command {
    Command::new(env!("CARGO_BIN_EXE_demo"))
}

#[test]
fn right_for_empty_odd_and_large_files() {
    for arch in KERNELS.archs().unwrap() {
        let large = wavesmith_tests::full() || [Arch::GFX942, Arch::GFX1100].contains(&arch);
        for len in [0, 1, 17, 4099, 70_001].into_iter().chain(large.then_some(10_000_019)) {
            let stdout = check(demo().env("WAVESMITH_DEVICE", format!("sim:{arch}")), len);
            assert!(stdout.contains(arch.name()), "{stdout}");
        }
    }
}

#[test]
fn runs_through_dlopen_and_the_hip_binding() {
    for arch in KERNELS.archs().unwrap() {
        let hip = StandIn::new(Release::HIP_6_2, &[arch.name()]);
        let stdout = check(demo().env_remove("WAVESMITH_DEVICE").envs(hip.env()), 4099);
        assert!(stdout.contains("HIP device 0"), "{stdout}");
    }
}

#[test]
fn a_missing_file_is_named() {
    let output = demo().arg("no such file").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot read no such file"));
}
