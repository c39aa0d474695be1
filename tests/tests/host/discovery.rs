//! Finding the library and choosing the device.

use crate::{GPUS, assert_refused, is_child, on_stand_in, run_child};
use std::{env, ffi::OsString};
use wavesmith::{Arch, Backend, Device, Error};
use wavesmith_tests::stand_in::{Release, StandIn};

/// In the child, prints what `Device::open` gives.
fn child_opens() -> bool {
    if is_child() {
        for _ in 0..2 {
            eprintln!(
                "{}",
                Device::open()
                    .map_or_else(|e| format!("error: {e}"), |gpu| format!("opened {gpu}"))
            );
        }
    }
    is_child()
}

#[track_caller]
fn expect(machine: &StandIn, variables: &[(&'static str, &str)], parts: &[&str]) -> String {
    let variables = variables.iter().map(|&(name, value)| (name, OsString::from(value)));
    let said = run_child(machine.env().into_iter().chain(variables));
    assert!(parts.iter().all(|part| said.contains(part)), "{said:?} lacks one of {parts:?}");
    said
}

#[test]
fn with_no_gpu_the_simulator_is_used_and_that_is_said_once() {
    if child_opens() {
        return;
    }
    let machine = StandIn::new(Release::HIP_6_2, &[]);
    let said = expect(&machine, &[], &["opened Wavesmith simulator (gfx942)"]);
    assert_eq!(said.matches("no AMD GPU found; simulating gfx942").count(), 1, "{said}");
    expect(&machine, &[("WAVESMITH_ARCH", "gfx1201,gfx90a")], &["simulator (gfx1201)"]);
    expect(&machine, &[("WAVESMITH_DEVICE", "hip")], &["error: hipInit", "hipErrorNoDevice (100)"]);
}

#[test]
fn variables_override_the_choice_or_are_refused_by_name() {
    if child_opens() {
        return;
    }
    let machine = StandIn::new(Release::HIP_7, GPUS);
    let choosing = |value, parts| expect(&machine, &[("WAVESMITH_DEVICE", value)], parts);
    choosing("", &["opened Stand-in GPU (gfx942, HIP device 0)"]);
    choosing("hip:1", &["(gfx1100, HIP device 1)"]);
    choosing("hip:2", &["no HIP device 2", "has 2"]);
    assert!(!choosing("sim:gfx1030", &["simulator (gfx1030)"]).contains("wavesmith:"));
    choosing("sim:gfx803", &["`gfx803`", "gfx942"]);
    choosing("gpu", &["WAVESMITH_DEVICE is \"gpu\"", "hip:INDEX"]);
    expect(&machine, &[("WAVESMITH_VERIFY", "1")], &["error: ", "set WAVESMITH_DEVICE=sim"]);
    for name in ["WAVESMITH_ARCH", "WAVESMITH_CHECK", "WAVESMITH_SEED", "WAVESMITH_VERIFY"] {
        expect(
            &machine,
            &[("WAVESMITH_DEVICE", "sim"), (name, "x")],
            &[&format!("error: {name} is")],
        );
    }
}

#[test]
fn a_gpu_that_cannot_be_used_is_never_hidden_by_the_simulator() {
    if child_opens() {
        return;
    }
    let machine = StandIn::new(Release::HIP_6_2, GPUS);
    expect(&machine, &[("HIP_STAND_IN_GPUS", "")], &["error: hipInit", "/dev/kfd"]);
    let missing = machine.folder().join("missing.so").display().to_string();
    expect(&machine, &[("WAVESMITH_HIP_LIBRARY", &missing)], &["install ROCm", &missing]);
    expect(&StandIn::new(Release(50_400_000), GPUS), &[], &["error: cannot load", "HIP 5.4"]);
    expect(&StandIn::new(Release::HIP_6_2, &["gfx803"]), &[], &["error:", "is a gfx803", "gfx942"]);
}

#[test]
fn an_unknown_gpu_is_passed_over_for_a_known_one() {
    on_stand_in(Release::HIP_6_2, &["gfx90c:xnack-", "gfx1100"], || {
        assert_eq!(Device::all()?, [Device::open()?]);
        assert_eq!(Device::open()?.properties().index, 1);
        assert_refused(Device::hip(0), &["gfx90c"]);
        Ok(())
    });
}

#[test]
fn a_versioned_name_is_enough() {
    if child_opens() {
        return;
    }
    let machine = StandIn::new(Release::HIP_7, GPUS);
    let (folder, unset) = (machine.folder().to_str().unwrap(), ("WAVESMITH_HIP_LIBRARY", ""));
    expect(&machine, &[unset, ("LD_LIBRARY_PATH", folder)], &["opened Stand-in GPU"]);
}

#[test]
fn a_missing_library_lists_what_was_tried() {
    if !is_child() {
        let empty = tempfile::tempdir().unwrap();
        // Shadow any HIP that this machine has.
        for name in ["libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"] {
            std::fs::write(empty.path().join(name), "").unwrap();
        }
        run_child([("LD_LIBRARY_PATH", empty.path()), ("ROCM_PATH", empty.path())]);
        return;
    }
    let Err(Error::NoLibrary { tried, .. }) = Device::hip(0) else { panic!("it loaded") };
    assert_eq!(tried.len(), 8, "{tried:#?}");
    assert!(tried[0].starts_with("libamdhip64.so.7: "), "{tried:#?}");
    assert!(tried[7].starts_with(&format!("{}/lib/", env::var("ROCM_PATH").unwrap())));
}

#[test]
fn properties_are_read_in_both_layouts() {
    for release in [Release::HIP_5_7, Release::HIP_6_2] {
        on_stand_in(release, &["gfx1100", "gfx90a:sramecc+:xnack-"], || {
            let devices = Device::all()?;
            let it = devices[1].properties();
            assert_eq!((it.backend, it.index, &*it.name), (Backend::Hip, 1, "Stand-in GPU"));
            assert_eq!((it.arch, &*it.target), (Arch::GFX90A, "gfx90a:sramecc+:xnack-"));
            assert_eq!((it.compute_units, it.memory_bytes), (7, 256 << 20));
            assert_eq!(devices, [Device::hip(0)?, Device::hip(1)?]);
            Ok(())
        });
    }
}
