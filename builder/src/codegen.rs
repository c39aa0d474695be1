//! From optimised bitcode to a code object with its manifest.
//!
//! `rust-lld` generates the machine code. LLVM aborts on an intrinsic that the processor lacks,
//! and in another process that is only an error to explain.

use crate::error::{At, Error, Result};
use crate::link::{self, Linked};
use crate::{files, process};
use std::fs;
use std::path::Path;
use wavesmith_object::{Arch, CodeObject, Frame, Manifest};
use wavesmith_toolchain::Toolchain;

const LLVM_OPTIONS: [&str; 5] = [
    // What only a panic needs stays out of the loops around it.
    "-disable-hoisting-to-hotter-blocks=all",
    // Dynamic LDS starts where the static LDS that the kernel declared ends.
    "-disable-promote-alloca-to-lds",
    // An atomic is found by its debug location, so none may be merged with or inherit another's.
    "-enable-tail-merge=false",
    "-use-unknown-locations=Enable",
    // With it, LLVM 22 drops the masks from a 64-bit `(a & 0xff_ffff) * (b & 0xff_ffff) + c`.
    "-amdgpu-codegenprepare-mul24=false",
];

pub(crate) fn code_object(
    toolchain: &Toolchain,
    linked: Linked,
    arch: Arch,
    folder: &Path,
) -> Result<CodeObject> {
    let path = folder.join("linked.hsaco");
    let read = || Ok::<_, Error>(CodeObject::parse(&fs::read(&path).at(&path)?)?);
    files::write(&folder.join("kernels.bc"), &linked.bitcode)?;
    let mut lld = toolchain.binutil("rust-lld");
    lld.args(["-flavor", "gnu", "-shared", "--no-undefined", "kernels.bc", "-o"]).arg(&path);
    lld.args(["--lto-newpm-passes=verify", "--lto-CGO3"]).arg(format!("-plugin-opt=mcpu={arch}"));
    lld.args(LLVM_OPTIONS.iter().flat_map(|option| ["-mllvm", option]));
    lld.env("LLVM_DISABLE_SYMBOLIZATION", "1").current_dir(folder);
    process::run(&mut lld).map_err(|error| explain(error, &linked.kernels, arch))?;

    // The manifest holds addresses. Its section is not loaded, so adding it moves nothing.
    let manifest = Manifest::new(linked.signatures, link::sync_points(&read()?));
    files::write(&folder.join("manifest"), &manifest.to_bytes())?;
    let mut objcopy = toolchain.binutil("rust-objcopy");
    objcopy.arg(format!("--add-section={}=manifest", Manifest::SECTION)).arg(&path);
    process::run(objcopy.current_dir(folder))?;
    read()
}

/// Turns what LLVM said as it gave up into the kernel's name and a remedy.
fn explain(error: Error, kernels: &[String], arch: Arch) -> Error {
    let Error::Program { output, .. } = &error else { return error };
    let is_named = |kernel: &&String| {
        let outermost_frame = format!("{}/{kernel}:0", Frame::LIBRARY_PREFIX);
        let mentions = [
            format!("'@{kernel}'"),
            format!("'{kernel}'"),
            format!("function {kernel} "),
            outermost_frame,
        ];
        mentions.iter().any(|mention| output.contains(mention))
    };
    let Some(kernel) =
        kernels.iter().find(is_named).or(kernels.first().filter(|_| kernels.len() == 1))
    else {
        return error;
    };
    let complaint =
        output.lines().find_map(|line| line.split_once("error: ").or(line.split_once("ERROR: ")));
    let complaint = complaint.map_or("it crashed", |(_, complaint)| complaint);
    let problem = if let Some((_, intrinsic)) = complaint.split_once("intrinsic %") {
        lacking(&format!("`{}`", intrinsic.trim()), arch)
    } else if complaint.contains("local memory") {
        let bytes = complaint.split(['(', ')']).nth(1).unwrap_or("too many");
        crate::verify::too_much_lds(bytes, arch)
    } else if complaint.contains("stack frame size") {
        crate::verify::too_much_scratch(complaint.split(['(', ')']).nth(1).unwrap_or("too many"))
    } else {
        // An instruction is printed with its inlined frames; the kernel's own line is last but one.
        let place = output.rsplit("@[ ").nth(1).map(|place| format!(", at {}", place.trim()));
        lacking(&format!("something (LLVM says: {complaint}{})", place.unwrap_or_default()), arch)
    };
    Error::kernel(kernel, arch, problem)
}

pub(crate) fn lacking(what: &str, arch: Arch) -> String {
    format!(
        "it uses {what} that {arch} lacks; use the portable functions of `wavesmith-device`, \
         or put it behind `#[cfg(wavesmith_family = \"...\")]`"
    )
    .replace("` that ", "`, which ")
}
