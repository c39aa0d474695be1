//! What the tests that span crates share.

pub mod cases;
pub mod clang;
pub mod code;
mod edges;
pub mod kernels;
pub mod reference;
pub mod rig;
pub mod stand_in;
pub mod tools;

use std::path::{Path, PathBuf};

/// Whether `cargo xtask test --full` asked for the whole matrix in place of a sample.
pub fn full() -> bool {
    std::env::var_os("WAVESMITH_TEST_FULL").is_some()
}

/// A path below the repository's root.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
