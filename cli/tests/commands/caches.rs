//! Damage to the machine's cache and to a project's.

use crate::build::KERNEL;
use crate::{expect, wavesmith};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use wavesmith::Arch;
use wavesmith_tests::kernels::Scratch;
use wavesmith_tests::tools;

/// A pattern for a file's path, and what is done to the file.
type Harm = (&'static str, fn(&Path));

/// The files under `folder` whose paths match.
fn files(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let found =
        tools::output(Command::new("find").arg(folder).args(["-type", "f", "-path", pattern]));
    assert!(!found.is_empty(), "no {pattern} in {}", folder.display());
    found.lines().map(PathBuf::from).collect()
}

/// Builds, harms each file in turn, and expects the same code object after each.
fn heals(kernels: &Scratch, cache: Option<&Path>, harms: &[Harm]) {
    let command = |arguments: &[&str]| {
        let mut command = wavesmith(kernels.path());
        command.args(arguments).env_remove("CARGO_TARGET_DIR");
        command.envs(cache.map(|cache| ("WAVESMITH_CACHE", cache)));
        command
    };
    let object = || fs::read(kernels.path().join("target/gpu/scratch.gfx942.hsaco")).unwrap();
    expect(&mut command(&["build", "."]), 0, &[]);
    let right = object();
    for (pattern, harm) in harms {
        let file = files(kernels.path(), pattern).remove(0);
        harm(&file);
        expect(&mut command(&["doctor"]), 1, &["is damaged or missing"]);
        expect(&mut command(&["build", "."]), 0, &["Repairing"]);
        assert!(object() == right, "after harming {}", file.display());
        expect(&mut command(&["doctor"]), 0, &["caches     whole"]);
    }
}

fn delete(file: &Path) {
    fs::remove_file(file).unwrap();
}

fn truncate(file: &Path) {
    fs::write(file, "").unwrap();
}

/// Keeps the size and the time.
fn flip_a_bit(file: &Path) {
    let (mut bytes, time) = (fs::read(file).unwrap(), file.metadata().unwrap().modified().unwrap());
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(file, bytes).unwrap();
    fs::File::open(file).unwrap().set_modified(time).unwrap();
}

#[test]
fn a_projects_cache_heals() {
    let harms: [Harm; 7] = [
        ("*/result/object", flip_a_bit),
        ("*/result/object", delete),
        ("*/result/warnings.json", truncate),
        ("*/deps/libscratch-*.rlib", flip_a_bit),
        ("*/deps/libscratch-*.rlib", truncate),
        ("*/wavesmith/scratch-*/Cargo.lock", flip_a_bit),
        ("*/wavesmith/cargo/.seal", truncate),
    ];
    heals(&Scratch::with_manifest(KERNEL, ""), None, &harms);
}

#[test]
fn the_machines_cache_heals() {
    let kernels = Scratch::with_manifest(KERNEL, "");
    // A copy spares one build of `core`, and shows that a restored cache counts as whole.
    let flags = wavesmith_builder::device_rustc_flags(Arch::GFX942).unwrap();
    let sysroot = Path::new(flags.iter().skip_while(|flag| *flag != "--sysroot").nth(1).unwrap());
    let cache = kernels.path().join("cache");
    fs::create_dir(&cache).unwrap();
    tools::output(Command::new("cp").arg("-r").arg(sysroot).arg(&cache));
    let source = wavesmith_builder::find_rust_src().unwrap().unwrap();
    if let Some(installed) = source.ancestors().find(|it| it.parent() == sysroot.parent()) {
        std::os::unix::fs::symlink(installed, cache.join(installed.file_name().unwrap())).unwrap();
    }
    heals(&kernels, Some(&cache), &[("*/libcore.rlib", flip_a_bit)]);
}

#[test]
fn shared_kernels_are_built_again_only_if_they_change() {
    let kernels = Scratch::with_manifest(KERNEL, "");
    // Each build is another project's, and says whether it had to link.
    let build = || {
        let target = tempfile::tempdir().unwrap();
        let builder = kernels.builder(Arch::GFX942).target_dir(target.path()).shared();
        let object = builder.build().unwrap().remove(0).object;
        (object.kernels()[0].name.clone(), target.path().join("wavesmith/linked").exists())
    };
    assert_eq!([build(), build()], [("one".into(), true), ("one".into(), false)]);
    fs::write(kernels.path().join("src/lib.rs"), KERNEL.replace("fn one", "fn two")).unwrap();
    assert_eq!([build(), build()], [("two".into(), true), ("two".into(), false)]);
}
