use std::{io, path::PathBuf};

/// Why no machine code could be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The Rust toolchain is missing or unusable, or LLVM refused the IR.
    #[error(transparent)]
    Toolchain(#[from] wavesmith_toolchain::Error),
    /// The code object cannot be read, or lacks the kernel.
    #[error(transparent)]
    Object(#[from] wavesmith_object::Error),
    /// One of the toolchain's programs failed.
    #[error("`{program}` failed: {output}")]
    Program {
        /// Its name.
        program: &'static str,
        /// What it said.
        output: String,
    },
    /// A file could not be read or written.
    #[error("cannot use {path}: {cause}")]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
