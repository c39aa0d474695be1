//! Misuse fails to compile, with a helpful message. Each file of `tests/compile-fail` marks the
//! errors that it expects with `//~ ERROR`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};
use wavesmith_tests::{repository, tools};

/// `--extern` flags for the very builds of our crates that this test was linked with. The folder
/// may hold several of each, and they do not mix.
fn externs(deps: &Path) -> String {
    let is_support =
        |name: &str| name.starts_with("libwavesmith_tests-") && name.ends_with(".rlib");
    let files = fs::read_dir(deps)
        .unwrap()
        .flatten()
        .filter(|f| is_support(&f.file_name().to_string_lossy()));
    let support = files.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap();
    let listing = tools::output(
        Command::new("rustc").env("RUSTC_BOOTSTRAP", "1").arg("-Zls=root").arg(support.path()),
    );
    let flag = |name: &str| {
        let build =
            listing.split_whitespace().find(|word| word.starts_with(&format!("{name}-"))).unwrap();
        format!("--extern {name}=lib{build}.rlib ")
    };
    ["wavesmith", "wavesmith_device", "bytemuck"].map(flag).concat()
}

#[test]
fn misuse_does_not_compile() {
    let deps = env::current_exe().unwrap().parent().unwrap().to_owned();
    // compiletest splits its flags at spaces, so they must not hold the checkout's path.
    env::set_current_dir(&deps).unwrap();
    compiletest_rs::run_tests(&compiletest_rs::Config {
        mode: compiletest_rs::common::Mode::CompileFail,
        src_base: repository("tests/compile-fail"),
        build_base: env!("CARGO_TARGET_TMPDIR").into(),
        target_rustcflags: Some(format!(
            "--edition 2024 --crate-type lib -L dependency=. {}",
            externs(&deps)
        )),
        ..Default::default()
    });
}
