use crate::{expect, wavesmith};
use std::{fs, process::Command};
use wavesmith::CodeObject;
use wavesmith_tests::{code::disassemble, kernels::Scratch, tools};

pub(crate) const KERNEL: &str = "#![no_std] #![feature(abi_gpu_kernel)]
#[unsafe(no_mangle)] extern \"gpu-kernel\" fn one(out: &mut u32) { *out = 1 }";

#[test]
fn the_architecture_comes_from_the_flag_the_variable_the_machine_or_the_default() {
    let kernels = Scratch::with_manifest(KERNEL, "");
    let build = || {
        let mut command = wavesmith(kernels.path());
        command.args(["build", "."]).env_remove("CARGO_TARGET_DIR");
        command
    };
    expect(
        &mut build(),
        0,
        &["built for gfx942, as there is no AMD GPU", "target/gpu/scratch.gfx942.hsaco"],
    );

    let node = kernels.path().join("class/kfd/kfd/topology/nodes/0");
    fs::create_dir_all(&node).unwrap();
    fs::write(node.join("properties"), "gfx_target_version 110002\n").unwrap();
    expect(&mut build(), 0, &["this machine has", "scratch.gfx1102.hsaco"]);
    let overridden = ["HSA_OVERRIDE_GFX_VERSION says so", "scratch.gfx1100.hsaco"];
    expect(build().env("HSA_OVERRIDE_GFX_VERSION", "11.0.0"), 0, &overridden);
    expect(build().env("WAVESMITH_ARCH", "gfx90a"), 0, &["scratch.gfx90a.hsaco"]);
    expect(
        build().env("WAVESMITH_ARCH", "gfx90a").args([
            "--arch",
            "gfx950,gfx1201",
            "--out",
            "my gpu",
        ]),
        0,
        &[],
    );
    assert_eq!(fs::read_dir(kernels.path().join("my gpu")).unwrap().count(), 2);
    assert!(kernels.path().join("my gpu/scratch.gfx1201.hsaco").is_file());
}

#[test]
fn the_note_about_the_architecture_is_printed_once() {
    let kernels = Scratch::with_manifest(KERNEL, "[workspace]\nmembers = [\"a\", \"b\"]");
    for name in ["a", "b", "device"] {
        let (package, dependency) = match name {
            "device" => ("wavesmith-device", ""),
            _ => (name, "wavesmith-device.path = \"../device\""),
        };
        let manifest = format!(
            "[package]\nname = {package:?}\nedition = \"2024\"\n[dependencies]\n{dependency}"
        );
        fs::create_dir_all(kernels.path().join(name).join("src")).unwrap();
        fs::write(kernels.path().join(name).join("Cargo.toml"), manifest).unwrap();
        let source = if name == "device" { "#![no_std]" } else { KERNEL };
        fs::write(kernels.path().join(name).join("src/lib.rs"), source).unwrap();
    }
    let said = expect(wavesmith(kernels.path()).arg("build"), 0, &["a.gfx942", "b.gfx942"]);
    assert_eq!(said.matches("kernels are built for").count(), 1, "{said}");
}

#[test]
fn no_profile_in_cargos_configuration_reaches_device_code() {
    let source = KERNEL.replace("*out = 1", "debug_assert!(*out > 1); *out += 1");
    let kernels = Scratch::with_manifest(&source, "");
    let built = |folder: &str| {
        let mut build = wavesmith(kernels.path());
        expect(build.args(["build", "."]).env("CARGO_TARGET_DIR", folder), 0, &[]);
        let bytes = fs::read(kernels.path().join(folder).join("gpu/scratch.gfx942.hsaco"));
        disassemble(&CodeObject::parse(&bytes.unwrap()).unwrap(), "one")
    };
    let plain = built("first");
    let settings = "opt-level = 0\ndebug-assertions = true\noverflow-checks = true\nstrip = true";
    let configuration = format!(
        "build.incremental = true\n[profile.release]\n{settings}\nlto = true\n\
         [profile.release.package.\"*\"]\n{settings}"
    );
    fs::create_dir(kernels.path().join(".cargo")).unwrap();
    fs::write(kernels.path().join(".cargo/config.toml"), configuration).unwrap();
    assert_eq!(built("second"), plain);
}

#[test]
fn vendored_sources_serve_a_target_folder_outside_the_project() {
    let source = KERNEL.replace("*out = 1", "*out = libm::ilogbf(*out as f32) as u32");
    let kernels = Scratch::with_manifest(&source, "[dependencies]\nlibm = \"0.2\"");
    let mut vendor = Command::new(env!("CARGO"));
    let configuration = tools::output(vendor.arg("vendor").current_dir(kernels.path()));
    fs::create_dir(kernels.path().join(".cargo")).unwrap();
    fs::write(kernels.path().join(".cargo/config.toml"), configuration).unwrap();
    let outside = tempfile::tempdir().unwrap();
    let mut build = wavesmith(kernels.path());
    build.env("CARGO_HOME", outside.path().join("home")).env("CARGO_NET_OFFLINE", "true");
    expect(build.env("CARGO_TARGET_DIR", outside.path()).args(["build", "."]), 0, &[".hsaco"]);
}

#[test]
fn rustcs_diagnostics_pass_through() {
    let kernels = Scratch::with_manifest(&KERNEL.replace("= 1", "= 1.5"), "");
    let expected = [
        "error[E0308]: mismatched types",
        "--> src/lib.rs:2:",
        "*out = 1.5",
        "does not compile for gfx942",
    ];
    expect(wavesmith(kernels.path()).args(["build", "."]), 2, &expected);
}

#[test]
fn bad_input_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let build = |arguments: &[&str], expected: &[&str]| {
        expect(wavesmith(folder.path()).arg("build").args(arguments), 2, expected);
    };
    build(&[".", "--arch", "gfx9000"], &["unknown GPU architecture `gfx9000`", "gfx1100"]);
    build(&["nowhere"], &["nowhere is not a crate"]);
    build(&[], &["is not a crate"]);
}

#[test]
fn a_missing_toolchain_or_source_names_its_remedy() {
    let kernels = Scratch::with_manifest(KERNEL, "");
    let build = || {
        let mut command = wavesmith(kernels.path());
        command.args(["build", "."]).env("WAVESMITH_CACHE", kernels.path().join("cache"));
        command
    };
    expect(build().env("WAVESMITH_RUSTC", "/bin/true"), 2, &["rustup toolchain install 1.95.0"]);
    expect(build().env("WAVESMITH_RUST_SRC", "src"), 2, &["has no `core/src/lib.rs`"]);
}
