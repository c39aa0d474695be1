use crate::Toolchain;
use std::path::PathBuf;

/// Why the toolchain could not be found or used.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No compiler of the tested release was found.
    #[error(
        "Wavesmith needs Rust {release} to build and simulate kernels, and found none (tried: {tried}); \
         run `rustup toolchain install {release}`, or set WAVESMITH_RUSTC to its `rustc`",
        release = Toolchain::RELEASE
    )]
    NoCompiler {
        /// Each candidate, and what was wrong with it.
        tried: String,
    },
    /// The toolchain lacks its LLVM library or its linker.
    #[error(
        "cannot use {path}: {cause}; Wavesmith needs the toolchain as rustup installs it on Linux"
    )]
    Incomplete {
        /// What was looked for.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// LLVM refused its input.
    #[error("LLVM: {0}")]
    Llvm(String),
    /// LLVM aborted or crashed, with these last words.
    #[error("LLVM gave up: {0}")]
    Aborted(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
