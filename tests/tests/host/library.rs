//! Which copy of HIP is loaded.

use crate::{GPUS, is_child, run_child};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};
use wavesmith::HipRuntime;
use wavesmith_tests::stand_in::{Release, StandIn};

/// In the child, prints the library that it gets, and the copies that stay in the process.
fn child_loads() -> bool {
    if is_child() {
        // SAFETY: it is the stand-in.
        let _theirs =
            env::var_os("LOADED").map(|it| unsafe { libloading::Library::new(it) }.unwrap());
        match HipRuntime::load() {
            Ok(hip) => eprintln!("loaded {};", hip.library().display()),
            Err(error) => eprintln!("error: {error}"),
        }
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        maps.lines()
            .filter(|it| it.contains("libamdhip64"))
            .for_each(|it| eprintln!("mapped {it}"));
    }
    is_child()
}

fn copy(machine: &StandIn, to: &str) -> PathBuf {
    let path = machine.folder().join(to);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::copy(machine.library(), &path).unwrap();
    path
}

fn said_with(machine: &StandIn, folders: &[(&'static str, &str)]) -> String {
    let folders = folders.iter().map(|&(name, path)| (name, machine.folder().join(path).into()));
    let unset = [("WAVESMITH_HIP_LIBRARY", OsString::new()), ("ROCM_PATH", OsString::new())];
    run_child(machine.env().into_iter().chain(unset).chain(folders))
}

#[track_caller]
fn assert_loaded(said: &str, library: &Path) {
    assert!(said.contains(&format!("loaded {};", library.display())), "{said}");
}

#[test]
fn one_in_the_process_comes_first_then_rocm_path_then_the_newest() {
    if child_loads() {
        return;
    }
    // Later than any that this machine may have.
    let machine = StandIn::new(Release(110_100_000), GPUS);
    let on_path = copy(&machine, "libs/libamdhip64.so.10.2.1");
    let by_pip =
        copy(&machine, "env/lib/python3.13/site-packages/_rocm_sdk_core/lib/libamdhip64.so.11");
    let chosen = copy(&machine, "rocm/lib/libamdhip64.so.6");
    let theirs = copy(&machine, "torch/libamdhip64.so");
    let settings = [
        ("LD_LIBRARY_PATH", "libs"),
        ("VIRTUAL_ENV", "env"),
        ("ROCM_PATH", "rocm"),
        ("LOADED", "torch/libamdhip64.so"),
    ];
    for (count, expected) in (1..).zip([on_path, by_pip, chosen, theirs]) {
        assert_loaded(&said_with(&machine, &settings[..count]), &expected);
    }
}

#[test]
fn a_broken_one_is_passed_over() {
    if child_loads() {
        return;
    }
    let machine = StandIn::new(Release::HIP_7, GPUS);
    let good = copy(&machine, "libs/libamdhip64.so.11");
    fs::write(copy(&machine, "rocm/lib/libamdhip64.so.7"), "").unwrap();
    assert_loaded(
        &said_with(&machine, &[("ROCM_PATH", "rocm"), ("LD_LIBRARY_PATH", "libs")]),
        &good,
    );
}

#[test]
fn a_rejected_one_is_named_and_does_not_stay() {
    if child_loads() {
        return;
    }
    let machine = StandIn::new(Release(50_400_000), GPUS);
    let old = copy(&machine, "old/libamdhip64.so");
    let said = said_with(&machine, &[("WAVESMITH_HIP_LIBRARY", "old/libamdhip64.so")]);
    assert!(said.contains(&format!("{}: it is HIP 5.4", old.display())), "{said}");
    assert!(said.contains("install ROCm") && !said.contains("mapped"), "{said}");
}
