//! What the tests that span crates share.

pub mod cases;
pub mod children;
pub mod clang;
pub mod code;
mod devices;
mod edges;
pub mod headers;
pub mod kernels;
pub mod ranks;
pub mod reference;
pub mod rig;
pub mod stand_in;
pub mod tools;

pub use devices::{on_each_device, on_hardware};

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use wavesmith_object::Arch;

/// Whether `cargo xtask test --full` asked for the whole matrix in place of a sample.
pub fn full() -> bool {
    std::env::var_os("WAVESMITH_TEST_FULL").is_some()
}

/// The architectures that a suite goes through: those of `all`, and in a full run one of Vega and
/// one of RDNA 1 too, which have the fewest instructions.
pub fn archs() -> &'static [Arch] {
    static ARCHS: LazyLock<Vec<Arch>> = LazyLock::new(|| {
        Arch::parse_list(if full() { "all,gfx90c,gfx1010" } else { "all" }).unwrap()
    });
    &ARCHS
}

/// A path below the repository's root.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Checks that `result` is an error whose message has all of `parts`.
#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: wavesmith::Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
