//! What a build is made from, and when it is made again.

use std::path::Path;
use std::{fs, thread};
use wavesmith_builder::Builder;
use wavesmith_object::{Arch, CodeObject};
use wavesmith_tests::kernels::Scratch;
use wavesmith_tests::rig::Rig;

fn storing(expression: &str) -> String {
    format!(
        "#![no_std] #![feature(abi_gpu_kernel)]
         #[unsafe(no_mangle)] extern \"gpu-kernel\" fn store(out: &mut u32) {{ *out = {expression} }}"
    )
}

fn stored(object: &CodeObject) -> u32 {
    let rig = Rig::new(object);
    let out = rig.allocate(1);
    rig.run("store", [1], [1], &[&out]);
    rig.download(&out)[0]
}

#[test]
fn an_edit_is_built_and_no_edit_touches_nothing() {
    let kernels = Scratch::with_manifest(&storing("1"), "");
    let written =
        || kernels.path().join("scratch.gfx942.hsaco").metadata().unwrap().modified().unwrap();
    assert_eq!(stored(&kernels.build(Arch::GFX942).unwrap()), 1);
    let first = written();
    kernels.build(Arch::GFX942).unwrap();
    assert_eq!(written(), first);
    fs::write(kernels.path().join("src/lib.rs"), storing("2")).unwrap();
    assert_eq!(stored(&kernels.build(Arch::GFX942).unwrap()), 2);
}

#[test]
fn concurrent_builds_each_get_their_own_architecture() {
    let kernels =
        Scratch::with_manifest(&storing("if cfg!(wavesmith_wave = \"32\") { 32 } else { 64 }"), "");
    thread::scope(|scope| {
        for arch in [Arch::GFX942, Arch::GFX1100, Arch::GFX942, Arch::GFX1100] {
            let kernels = &kernels;
            scope
                .spawn(move || assert_eq!(stored(&kernels.build(arch).unwrap()), arch.wave_size()));
        }
    });
}

#[test]
fn features_and_patched_dependencies_are_used() {
    let tables = "[features]\ntwice = []\n[dependencies]\nitoa = \"1\"\n[patch.crates-io]\nitoa.path = \"our itoa\"";
    let kernels = Scratch::with_manifest(
        &storing("itoa::SEVEN * (1 + cfg!(feature = \"twice\") as u32)"),
        tables,
    );
    let patch = kernels.path().join("our itoa");
    fs::create_dir_all(patch.join("src")).unwrap();
    fs::write(
        patch.join("Cargo.toml"),
        "[package]\nname = \"itoa\"\nversion = \"1.99.0\"\nedition = \"2024\"",
    )
    .unwrap();
    fs::write(patch.join("src/lib.rs"), "#![no_std] pub const SEVEN: u32 = 7;").unwrap();
    fs::remove_file(kernels.path().join("Cargo.lock")).unwrap();
    assert_eq!(stored(&kernels.build(Arch::GFX942).unwrap()), 7);
    let twice = Builder::for_crate(kernels.path()).features(["twice"]).archs([Arch::GFX942]);
    assert_eq!(stored(&twice.build().unwrap()[0].object), 14);
}

/// Writes a crate `placed`, whose `FILE` is the path that rustc records for it.
fn write_placed(folder: &Path) {
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::write(folder.join("Cargo.toml"), "[package]\nname = \"placed\"\nedition = \"2024\"")
        .unwrap();
    fs::write(folder.join("src/lib.rs"), "#![no_std] pub const FILE: &str = file!();").unwrap();
}

#[test]
fn workspaces_with_one_target_folder_share_their_dependencies() {
    let folder = tempfile::tempdir().unwrap();
    let (placed, target) = (folder.path().join("placed"), folder.path().join("target"));
    write_placed(&placed);
    for _ in 0..2 {
        let tables = format!("[dependencies]\nplaced.path = {placed:?}");
        let kernels = Scratch::with_manifest(&storing("file!().len() as u32"), &tables);
        let built = kernels.builder(Arch::GFX942).target_dir(&target).build().unwrap();
        assert_eq!(stored(&built[0].object) as usize, "src/lib.rs".len());
    }
    let compiled = fs::read_dir(target.join("wavesmith/cargo/amdgcn-amd-amdhsa/device/deps"));
    let names = compiled.unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|it| it.starts_with("libplaced") && it.ends_with(".rlib")).count(), 1);
}

#[test]
fn a_dependency_in_the_workspace_has_relative_paths() {
    let source = storing("placed::FILE.len() as u32");
    let kernels = Scratch::with_manifest(&source, "[dependencies]\nplaced.path = \"placed\"");
    write_placed(&kernels.path().join("placed"));
    assert_eq!(stored(&kernels.build(Arch::GFX942).unwrap()) as usize, "placed/src/lib.rs".len());
}
