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

#[test]
fn an_unsupported_gpu_is_a_problem_only_if_it_is_alone() {
    let report = |gpus: &[&str], variables: &[(&str, &str)]| {
        let hip = StandIn::new(Release::HIP_6_2, gpus);
        let mut doctor = wavesmith(hip.folder());
        doctor.arg("doctor").envs(hip.env()).envs(variables.iter().copied());
        String::from_utf8(doctor.output().unwrap().stdout).unwrap()
    };
    for (said, expected) in [
        (report(&["gfx902", "gfx1100"], &[]), "note    AMD GPU    gfx902 is not supported"),
        (report(&["gfx902"], &[]), "PROBLEM AMD GPU"),
        (
            report(&["gfx1013"], &[("HSA_OVERRIDE_GFX_VERSION", "10.1.0")]),
            "ok      AMD GPU    gfx1013, as gfx1010",
        ),
    ] {
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn wsl2_is_not_taken_for_a_machine_with_no_gpu() {
    let hip = StandIn::new(Release::HIP_7, &[]);
    std::fs::create_dir_all(hip.folder().join("class/misc/dxg")).unwrap();
    let mut doctor = wavesmith(hip.folder());
    doctor.arg("doctor").envs(hip.env()).env("HIP_STAND_IN_GPUS", "gfx1100");
    expect(&mut doctor, 0, &["this is WSL2", "(gfx1100, HIP device 0)"]);
}

#[test]
fn rccl_is_reported_and_its_absence_is_no_problem() {
    let hip = StandIn::new(Release::HIP_7, &["gfx942", "gfx942"]);
    let report = || {
        let mut doctor = wavesmith(hip.folder());
        String::from_utf8(doctor.arg("doctor").envs(hip.env()).output().unwrap().stdout).unwrap()
    };
    let without = report();
    let remedy =
        "note    RCCL       cannot load RCCL, which several GPUs need to communicate; install";
    assert!(without.contains(remedy), "{without}");
    let library = hip.add_rccl(22_707);
    let with = report();
    assert!(
        with.contains(&format!("ok      RCCL       2.27 from {}", library.display())),
        "{with}"
    );
}
