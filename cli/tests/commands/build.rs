use crate::{expect, wavesmith};
use std::fs;
use wavesmith_tests::kernels::Scratch;

const KERNEL: &str = "#![no_std] #![feature(abi_gpu_kernel)]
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
