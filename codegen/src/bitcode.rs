//! The optimised IR that a code object can carry, from which its kernels are compiled again.

use crate::error::{Error, Result};
use crate::{Cures, Job, TRIPLE, literal};
use std::env;
use wavesmith_object::{CodeObject, Frame};
use wavesmith_toolchain::Toolchain;
use wavesmith_toolchain::llvm::{Import, Instruction, Linkage, Module};

/// The IR of a code object's kernels, as it was before any cure.
#[derive(Debug, Clone)]
pub struct Bitcode {
    object: CodeObject,
    cures: Cures,
    /// Where the bitcode starts in the section.
    start: usize,
}

/// Where one operation of a kernel is: the innermost position in its author's own code.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Site {
    /// The source file, or nothing if it is unknown.
    pub file: String,
    /// The line, counted from 1; 0 if unknown.
    pub line: u32,
}

impl Site {
    /// That of an instruction, or the default if only libraries have a part in it.
    pub fn of(operation: Instruction<'_>) -> Self {
        let is_own = |(file, line): &(std::path::PathBuf, u32)| {
            *line != 0 && !file.starts_with(Frame::LIBRARY_PREFIX)
        };
        let own = operation.frames().into_iter().find(is_own);
        own.map_or_else(Self::default, |(file, line)| Self {
            file: file.display().to_string(),
            line,
        })
    }
}

impl Bitcode {
    /// A line with the Rust release, a line that names the cures which were off, then bitcode.
    pub(crate) const SECTION: &str = ".wavesmith.bitcode";

    pub(crate) fn section(module: &mut Module, cures: Cures) -> Result<Vec<u8>> {
        let header = format!("{}\n{}\n", Toolchain::RELEASE, cures.names_of_those_off());
        Ok([header.into_bytes(), module.to_bitcode()?].concat())
    }

    /// That of a code object, if it has any that this toolchain wrote.
    pub fn of(object: &CodeObject) -> Option<Self> {
        let mut parts = object.section(Self::SECTION)?.splitn(3, |&byte| byte == b'\n');
        let (release, off) = (parts.next()?, str::from_utf8(parts.next()?).ok()?);
        parts.next().filter(|_| release == Toolchain::RELEASE.as_bytes())?;
        object.manifest()?;
        let cures = Cures::ALL.without(off).ok()?;
        Some(Self { object: object.clone(), cures, start: release.len() + off.len() + 2 })
    }

    /// The same, to be compiled without `all` cures, or without those named between commas.
    pub fn without_cures(self, list: &str) -> std::result::Result<Self, String> {
        Ok(Self { cures: self.cures.without(list)?, ..self })
    }

    /// The module with no other kernel than this one.
    fn module(&self, kernel: &str) -> Result<Module> {
        self.object.kernel(kernel)?;
        let section = self.object.section(Self::SECTION).unwrap_or_default();
        let mut module = Module::new(Toolchain::find()?, TRIPLE, self.object.arch().name())?;
        module.link_bitcode(&section[self.start..], Import::Everything)?;
        for other in module.functions().into_iter().filter(|f| f.is_kernel() && f.name() != kernel)
        {
            other.set_linkage(Linkage::Internal);
        }
        module.run_passes("globaldce")?;
        Ok(module)
    }

    /// The operations of a kernel, last first.
    pub fn sites(&self, kernel: &str) -> Result<Vec<Site>> {
        let module = self.module(kernel)?;
        let operations = literal::operations(module.function(kernel));
        Ok(operations.into_iter().map(Site::of).collect())
    }

    /// A code object with just this kernel, whose first `count` [sites](Self::sites) are literal, or all
    /// of them if it has no more.
    pub fn literal(&self, kernel: &str, count: usize) -> Result<CodeObject> {
        let module = self.module(kernel)?;
        let operations = literal::operations(module.function(kernel));
        literal::apply(&module, &operations[..count.min(operations.len())]);

        let mut manifest = self.object.manifest().expect("`of` has seen it").clone();
        manifest.signatures.retain(|signature| signature.name == kernel);
        let folder =
            tempfile::tempdir().map_err(|cause| Error::Io { path: env::temp_dir(), cause })?;
        let (arch, cures) = (self.object.arch(), self.cures);
        Job { module, arch, manifest, cures, keeps_bitcode: false }.run(folder.path())
    }
}
