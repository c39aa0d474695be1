//! `core` for the GPU, built once per machine as unoptimised bitcode.

use crate::error::{At, Result};
use crate::progress::status;
use crate::{files, process, rust_src, seal};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};
use wavesmith_object::{Arch, Frame};
use wavesmith_toolchain::Toolchain;

/// The target triple.
pub(crate) fn target(arch: Arch) -> &'static str {
    if arch.is_nvidia() { "nvptx64-nvidia-cuda" } else { wavesmith_codegen::TRIPLE }
}

/// How all device code is compiled. rustc must leave it alone until the link stage has marked it
/// `convergent`: both its own jump threading and LLVM's copy barriers and votes into branches.
const CODEGEN_FLAGS: &[&str] = &[
    "-Zmir-enable-passes=-JumpThreading",
    "-Cno-prepopulate-passes",
    // Bitcode only, with no machine code beside it.
    "-Clinker-plugin-lto",
    // Merged kernels lose their descriptors.
    "-Zmerge-functions=disabled",
    ANY_AMD_PROCESSOR,
    "-Copt-level=3",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
    "-Csymbol-mangling-version=v0",
    // Parameter names show which of a bare kernel's arguments rustc split in two.
    "-Zfewer-names=no",
];

// The link stage sets the real processor, so one `core` serves all of a vendor's.
const ANY_AMD_PROCESSOR: &str = "-Ctarget-cpu=gfx900";
const ANY_NVIDIA_PROCESSOR: &str = "-Ctarget-cpu=sm_80";

pub(crate) fn codegen_flags(arch: Arch) -> Vec<&'static str> {
    let for_arch = |&flag| match flag {
        ANY_AMD_PROCESSOR if arch.is_nvidia() => ANY_NVIDIA_PROCESSOR,
        _ => flag,
    };
    CODEGEN_FLAGS.iter().map(for_arch).collect()
}

/// rustc wants this crate to exist, but GPU code needs none of the real one.
const BUILTINS: &str = "#![no_std] #![feature(compiler_builtins)] #![compiler_builtins]";

pub(crate) struct Sysroot {
    pub(crate) path: PathBuf,
    arch: Arch,
}

impl Sysroot {
    /// Where it is or will be.
    pub(crate) fn locate(toolchain: &Toolchain, arch: Arch) -> Result<Self> {
        let digest = files::digest((toolchain.commit(), codegen_flags(arch), BUILTINS));
        Ok(Self { path: files::cache()?.join(format!("core-{digest}")), arch })
    }

    pub(crate) fn get(toolchain: &Toolchain, arch: Arch) -> Result<Self> {
        let (cache, sysroot) = (files::cache()?, Self::locate(toolchain, arch)?);
        if seal::damage(&sysroot.path).is_none() && sysroot.core().is_file() {
            return Ok(sysroot);
        }
        let _lock = files::lock(&cache)?;
        seal::discard_if_damaged(&sysroot.path)?;
        if !sysroot.path.is_dir() {
            let source = rust_src::find_or_install(toolchain)?;
            status("Compiling", "`core` for the GPU (once per machine, under a minute)");
            let staging = tempfile::tempdir_in(&cache).at(&cache)?;
            let built = Self { path: staging.path().join("sysroot"), arch };
            built.build(toolchain, &source)?;
            seal::close(&built.path)?;
            fs::rename(&built.path, &sysroot.path).at(&sysroot.path)?;
        }
        Ok(sysroot)
    }

    fn folder(&self) -> PathBuf {
        self.path.join("lib/rustlib").join(target(self.arch)).join("lib")
    }

    pub(crate) fn core(&self) -> PathBuf {
        self.folder().join("libcore.rlib")
    }

    fn build(&self, toolchain: &Toolchain, library: &Path) -> Result<()> {
        let builtins = self.path.join("compiler_builtins.rs");
        files::write(&builtins, BUILTINS.as_bytes())?;
        for (name, root) in
            [("core", library.join("core/src/lib.rs")), ("compiler_builtins", builtins)]
        {
            let mut rustc = Command::new(toolchain.program("rustc"));
            rustc.env("RUSTC_BOOTSTRAP", "1").current_dir(&self.path).arg(root);
            rustc.args(codegen_flags(self.arch)).args(["--target", target(self.arch)]);
            rustc.args(["--crate-name", name, "--crate-type=rlib", "--edition=2024"]);
            rustc.args(["--cap-lints=allow", "-Zforce-unstable-if-unmarked"]);
            rustc
                .arg(remap(library, Frame::LIBRARY_PREFIX))
                .arg(remap(&self.path, Frame::LIBRARY_PREFIX));
            process::run(
                rustc.arg("--sysroot").arg(&self.path).arg("--out-dir").arg(self.folder()),
            )?;
        }
        Ok(())
    }
}

/// The flag that makes rustc write `to` wherever a path starts with `from`.
pub(crate) fn remap(from: &Path, to: &str) -> OsString {
    let mut flag = OsString::from("--remap-path-prefix=");
    flag.extend([from.as_os_str(), "=".as_ref(), to.as_ref()]);
    flag
}
