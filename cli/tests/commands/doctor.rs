use crate::{expect, wavesmith};
use wavesmith_tests::stand_in::{Release, StandIn};

#[test]
fn a_machine_with_no_gpu_is_well() {
    let folder = tempfile::tempdir().unwrap();
    expect(
        wavesmith(folder.path()).arg("doctor"),
        0,
        &["Rust 1.95.0", "kernels run in the simulator"],
    );
}

#[test]
fn each_problem_comes_with_its_fix() {
    let (folder, hip) = (tempfile::tempdir().unwrap(), StandIn::new(Release::HIP_6_2, &["gfx942"]));
    let doctor = || {
        let mut command = wavesmith(folder.path());
        command.arg("doctor");
        command
    };
    expect(doctor().env("WAVESMITH_RUSTC", "no-such-rustc"), 1, &["rustup toolchain install"]);
    let report = String::from_utf8(doctor().envs(hip.env()).output().unwrap().stdout).unwrap();
    assert!(report.contains("HIP        6.2") && report.contains("AMD GPU    gfx942"), "{report}");
    assert_eq!(report.contains("usermod"), std::fs::File::open("/dev/kfd").is_err(), "{report}");
    let no_library = doctor().envs(hip.env()).env("WAVESMITH_HIP_LIBRARY", "no-such.so").output();
    assert!(String::from_utf8(no_library.unwrap().stdout).unwrap().contains("install ROCm"));
}
