//! The array kernels of the `hanzo-rocm` 0.5.2 crate, in HIP C++: foreign code to compare with.
//!
//! The file is not part of this repository. `WAVESMITH_REFERENCE_KERNELS` gives its path, absolute
//! or from the repository's root.

use crate::{clang::Clang, repository, tools};
use std::path::PathBuf;
use std::{env, fs};
use wavesmith_object::{Arch, CodeObject};

const VARIABLE: &str = "WAVESMITH_REFERENCE_KERNELS";

/// The reference source and its compiler.
#[derive(Debug, Clone)]
pub struct Reference {
    clang: Clang,
    source: String,
}

impl Reference {
    /// Gives `None`, having reported the test as skipped, without the file or the compiler.
    pub fn find() -> Option<Self> {
        let remedy = "set it to the path of `src/rocarray/kernels.hip` from hanzo-rocm 0.5.2";
        let path = env::var(VARIABLE).ok().or_else(|| tools::skip(VARIABLE, remedy))?;
        let text = fs::read_to_string(repository("").join(&path))
            .unwrap_or_else(|error| panic!("{VARIABLE} is {path}: {error}"));
        // HIP 5.2 has no `atomicAdd` for `long long`, so that one sum cannot be compiled.
        let compiles = |line: &&str| !(line.contains("REDUCE_SUM(long") && line.ends_with(')'));
        let source = text.lines().filter(compiles).collect::<Vec<_>>().join("\n");
        Some(Self { clang: Clang::hip()?, source })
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
