//! What verifying reports.

use std::fmt;

/// A launch that did not do what a literal build of its kernel does.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miscompilation {
    /// The kernel's name.
    pub kernel: String,
    /// The source file of the operation at fault, if one was found.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// The first thing that differs, as each build leaves it.
    pub difference: String,
}

impl fmt::Display for Miscompilation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}` is miscompiled", self.kernel)?;
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, " at {file}:{line}")?;
        }
        write!(
            f,
            ": {}\n  build it literally, with `#[kernel(literal)]`, or for a whole crate with \
             `Builder::literal()` or `cargo wavesmith build --literal`; and please report this to \
             Wavesmith",
            self.difference
        )
    }
}

impl std::error::Error for Miscompilation {}
