//! The features that cargo gives a kernel crate reach its device build, from wherever they come.

use std::process::Command;
use std::{env, fs};
use wavesmith_tests::repository;

const KERNELS: &str = r#"#![cfg_attr(not(feature = "std"), no_std)]
use wavesmith_device::prelude::*;
#[cfg(feature = "wide")] mod wide;
#[cfg(feature = "wide")] pub use wide::Value;
#[cfg(not(feature = "wide"))] pub type Value = i32;
#[kernel] pub fn double(x: Disjoint<Value>) { for (_, x) in x { *x += *x } }"#;

const PROGRAM: &str = r#"static KERNELS: wavesmith::Kernels = wavesmith::include_kernels!("my-kernels");
fn main() {
    let object = KERNELS.object_for(wavesmith::Arch::GFX942).unwrap();
    let device = object.signature("double").unwrap().parameters[0].element.as_ref().unwrap();
    println!("host {}, device {}", std::any::type_name::<my_kernels::Value>(), device.name);
}"#;

const SCRIPT: &str =
    r#"fn main() { wavesmith_builder::Builder::for_dependency("my-kernels").build().unwrap(); }"#;

#[test]
fn from_the_command_line_and_from_other_crates() {
    let project = tempfile::TempDir::with_prefix("features é ").unwrap();
    let write = |file: &str, text: &str| {
        let path = project.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let package = |name| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    let [host, builder, device] = ["host", "builder", "device"].map(repository);
    let tables = format!(
        "[workspace]\n[profile.dev]\ndebug = false
         [dependencies]\nmy-kernels.path = \"kernels\"\nother = {{ path = \"other\", optional = true }}
         wavesmith = {{ path = {host:?}, default-features = false }}
         [build-dependencies]\nwavesmith-builder.path = {builder:?}"
    );
    write("Cargo.toml", &(package("features-test") + &tables));
    write("Cargo.lock", &fs::read_to_string(repository("Cargo.lock")).unwrap());
    write("build.rs", SCRIPT);
    write("src/main.rs", PROGRAM);
    let tables = format!(
        "[features]\nwide = []\nstd = []\n[dependencies]\nwavesmith-device.path = {device:?}"
    );
    write("kernels/Cargo.toml", &(package("my-kernels") + &tables));
    write("kernels/src/lib.rs", KERNELS);
    write("kernels/src/wide.rs", "pub type Value = f32;");
    let tables =
        "[dependencies]\nmy-kernels = { path = \"../kernels\", features = [\"std\", \"wide\"] }";
    write("other/Cargo.toml", &(package("other") + tables));
    write("other/src/lib.rs", "");

    let target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| repository("target"), Into::into);
    let cargo = |line: &str, expected: &str| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(line.split(' ')).current_dir(project.path());
        cargo.env("CARGO_TARGET_DIR", &target).env("WAVESMITH_ARCH", "gfx942");
        let output = cargo.env("CARGO_TERM_COLOR", "never").output().unwrap();
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        assert!(output.status.success() && said.contains(expected), "cargo {line}:\n{said}");
        said
    };
    let wide = "run --features my-kernels/wide";
    cargo("run", "host i32, device i32");
    cargo(wide, "host f32, device f32");
    let again = cargo(wide, "host f32, device f32");
    assert!(!again.contains("Compiling"), "{again}");
    cargo("run", "host i32, device i32");

    // The build script has never seen this file.
    write("kernels/src/wide.rs", "pub type Value = u64;");
    cargo(wide, "host u64, device u64");

    let said = cargo("run --features other", "host u64, device u64");
    assert!(said.contains("does not compile for the GPU with its feature `std`"), "{said}");
}
