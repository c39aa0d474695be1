//! The array kernels of the `hanzo-rocm` 0.5.2 crate, in HIP C++: foreign code to compare with.
//!
//! The file is not part of this repository. `.ci/install` takes it from the crate, and
//! `WAVESMITH_REFERENCE_KERNELS` names another copy.

use crate::{clang::Clang, repository, tools};
use std::path::PathBuf;
use std::{env, fs};
use wavesmith_object::{Arch, CodeObject};

const VARIABLE: &str = "WAVESMITH_REFERENCE_KERNELS";

/// The file's text. Gives `None`, having reported the test as skipped, without it.
pub fn text() -> Option<String> {
    let path = match env::var_os(VARIABLE) {
        Some(path) => repository("").join(path),
        None => tools::file(tools::cache().join("rocarray-kernels.hip"))?,
    };
    Some(fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())))
}

/// The file takes a flat index apart from the wrong end, so its broadcasts are right only in their
/// first row. This turns that loop round.
pub fn mend_broadcast(text: &str) -> String {
    text.replacen("i = ndim - 1; i >= 0; i--", "i = 0; i < ndim; i++", 1)
}

/// The reference source and its compiler.
#[derive(Debug, Clone)]
pub struct Reference {
    clang: Clang,
    source: String,
}

impl Reference {
    /// Gives `None`, having reported the test as skipped, without the file or the compiler.
    pub fn find() -> Option<Self> {
        let text = text()?;
        // HIP 5.2 has no `atomicAdd` for `long long`, so that one sum cannot be compiled.
        let compiles = |line: &&str| !(line.contains("REDUCE_SUM(long") && line.ends_with(')'));
        let source = text.lines().filter(compiles).collect::<Vec<_>>().join("\n");
        Some(Self { clang: Clang::hip()?, source })
    }

    /// With [`mend_broadcast`].
    pub fn mended(self) -> Self {
        Self { source: mend_broadcast(&self.source), ..self }
    }

    /// All its kernels, for one architecture.
    pub fn compile(&self, arch: Arch) -> CodeObject {
        self.clang.compile(arch, &self.source)
    }

    /// Like [`Self::compile`], but gives the code object's file.
    pub fn compile_to_file(&self, arch: Arch) -> PathBuf {
        self.clang.compile_to_file(arch, &self.source)
    }
}
