//! From optimised IR to a code object with its manifest.
//!
//! `rust-lld` generates the machine code. LLVM aborts on an intrinsic that the processor lacks,
//! and in another process that is only an error to explain.

use crate::error::{Error, Result};
use crate::{Bitcode, Cures, literal, sync, veil};
use std::fs;
use std::path::Path;
use wavesmith_object::{Arch, CodeObject, Manifest};
use wavesmith_toolchain::Toolchain;
use wavesmith_toolchain::llvm::Module;

const LLVM_OPTIONS: [&str; 4] = [
    // What only a panic needs stays out of the loops around it.
    "-disable-hoisting-to-hotter-blocks=all",
    // Dynamic LDS starts where the static LDS that the kernel declared ends.
    "-disable-promote-alloca-to-lds",
    // An atomic is found by its debug location, so none may be merged with or inherit another's.
    "-enable-tail-merge=false",
    "-use-unknown-locations=Enable",
];

/// What a code object is made from.
pub struct Job {
    /// The optimised kernels.
    pub module: Module,
    /// The architecture that they were optimised for.
    pub arch: Arch,
    /// Their manifest, whose synchronisation points are yet to be found.
    pub manifest: Manifest,
    /// The cures to apply.
    pub cures: Cures,
    /// Whether the object holds its [`Bitcode`].
    pub keeps_bitcode: bool,
}

impl Job {
    /// The file in the folder that holds what LLVM was given.
    pub const INPUT: &str = "kernels.bc";

    /// Makes the code object, leaving intermediate files in `folder`.
    pub fn run(self, folder: &Path) -> Result<CodeObject> {
        let Self { mut module, arch, mut manifest, cures, keeps_bitcode } = self;
        let kept = keeps_bitcode.then(|| Bitcode::section(&mut module, cures)).transpose()?;
        literal::apply_where_asked(&module);
        cures.apply(&mut module, arch)?;
        veil::lift_in_whole_wave_mode(&module);

        let folder = Folder(folder);
        folder.write(Self::INPUT, &module.to_bitcode()?)?;
        let mut arguments = Vec::from(
            ["-flavor", "gnu", "-shared", "--no-undefined", Self::INPUT, "-o", OBJECT]
                .map(String::from),
        );
        arguments.extend(
            ["--lto-newpm-passes=verify", "--lto-CGO3", "--error-limit=0"].map(String::from),
        );
        arguments.push(format!("-plugin-opt=mcpu={arch}"));
        let options = LLVM_OPTIONS.into_iter().chain(cures.llvm_options(arch));
        arguments.extend(options.flat_map(|option| ["-mllvm", option]).map(String::from));
        folder.run("rust-lld", &arguments)?;

        // The manifest holds addresses. These sections are not loaded, so adding them moves nothing.
        manifest.sync = sync::points(&folder.object()?);
        let sections = [(Manifest::SECTION, Some(manifest.to_bytes())), (Bitcode::SECTION, kept)];
        let mut arguments = vec![OBJECT.to_owned()];
        for (name, contents) in sections {
            if let Some(contents) = contents {
                folder.write(name, &contents)?;
                arguments.push(format!("--add-section={name}={name}"));
            }
        }
        folder.run("rust-objcopy", &arguments)?;
        folder.object()
    }
}

const OBJECT: &str = "linked.hsaco";

struct Folder<'a>(&'a Path);

impl Folder<'_> {
    fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.0.join(name);
        fs::write(&path, contents).map_err(|cause| Error::Io { path, cause })
    }

    fn object(&self) -> Result<CodeObject> {
        let path = self.0.join(OBJECT);
        Ok(CodeObject::parse(&fs::read(&path).map_err(|cause| Error::Io { path, cause })?)?)
    }

    fn run(&self, program: &'static str, arguments: &[String]) -> Result<()> {
        let mut command = Toolchain::find()?.binutil(program);
        command.args(arguments).env("LLVM_DISABLE_SYMBOLIZATION", "1").current_dir(self.0);
        let output = match command.output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            Err(cause) => cause.to_string(),
        };
        Err(Error::Program { program, output })
    }
}
