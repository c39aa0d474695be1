//! Finding the library and choosing the device.

use crate::conformance::add;
use crate::{GPUS, assert_refused, is_child, on_stand_in, run_child};
use std::ffi::OsString;
use wavesmith::{Arch, Backend, Device, Kernels};
use wavesmith_tests::kernels;
use wavesmith_tests::stand_in::{Release, StandIn};

/// In the child, prints what `Device::open` gives.
pub(crate) fn child_opens() -> bool {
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
    on_stand_in(Release::HIP_6_2, &["gfx902:xnack-", "gfx1100"], || {
        assert_eq!(Device::all()?, [Device::open()?]);
        assert_eq!(Device::open()?.properties().index, 1);
        assert_refused(Device::hip(0), &["gfx902"]);
        Ok(())
    });
}

#[test]
fn a_card_comes_before_the_gpu_in_the_processor() {
    on_stand_in(Release::HIP_6_2, &["gfx1036", "gfx1100"], || {
        let archs = Vec::from_iter(Device::all()?.iter().map(Device::arch));
        assert_eq!(archs[0], Arch::GFX1100);
        Ok(())
    });
}

#[test]
fn an_overridden_version_is_the_gpus() {
    if child_opens() {
        return;
    }
    let machine = StandIn::new(Release::HIP_6_2, &["gfx1013"]);
    expect(&machine, &[], &["error:", "is a gfx1013"]);
    expect(&machine, &[("HSA_OVERRIDE_GFX_VERSION", "10.1.0")], &["(gfx1010, HIP device 0)"]);
}

#[test]
fn on_wsl2_hip_is_asked() {
    if child_opens() {
        return;
    }
    let machine = StandIn::new(Release::HIP_7, &[]);
    std::fs::create_dir_all(machine.folder().join("class/misc/dxg")).unwrap();
    expect(&machine, &[("HIP_STAND_IN_GPUS", "gfx1100")], &["(gfx1100, HIP device 0)"]);
    expect(&machine, &[], &["this is WSL2", "opened Wavesmith simulator"]);
}

/// Code objects of the tests' kernels, as if they were embedded.
fn built_for(archs: &str) -> &'static Kernels {
    let bytes = |arch| &*kernels::object("host", arch).bytes().to_vec().leak();
    let objects = Vec::from_iter(Arch::parse_list(archs).unwrap().into_iter().map(bytes));
    // SAFETY: the builder has just made them.
    Box::leak(Box::new(unsafe { Kernels::from_code_objects("host", objects.leak()) }))
}

fn adds(gpu: &Device, kernels: &'static Kernels) -> wavesmith::Result<Arch> {
    let (module, mut x) = (gpu.load(kernels)?, gpu.upload(&[1])?);
    add(&module, 2, &mut x)?;
    assert_eq!(x.download()?, [3]);
    Ok(module.object().arch())
}

#[test]
fn generic_code_serves_a_gpu_that_has_none_of_its_own() {
    on_stand_in(Release::HIP_7, &["gfx1152", "gfx1100", "gfx1030"], || {
        let kernels = built_for("gfx11-generic,gfx1100");
        assert_eq!(adds(&Device::hip(0)?, kernels)?.name(), "gfx11-generic");
        assert_eq!(adds(&Device::hip(1)?, kernels)?, Arch::GFX1100);
        assert_refused(adds(&Device::hip(2)?, kernels), &["gfx1030", "WAVESMITH_ARCH="]);
        Ok(())
    });
}

#[test]
fn a_hip_that_is_too_old_for_generic_code_is_named() {
    on_stand_in(Release::HIP_6_2, &["gfx1152"], || {
        assert_refused(adds(&Device::open()?, built_for("gfx11-generic")), &["6.4", "gfx1152"]);
        Ok(())
    });
}

#[test]
fn the_simulator_takes_an_architecture_that_the_program_has() {
    if is_child() {
        assert_eq!(adds(&Device::open().unwrap(), built_for("gfx1100")).unwrap(), Arch::GFX1100);
    } else {
        run_child([("WAVESMITH_DEVICE", "sim")]);
    }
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
