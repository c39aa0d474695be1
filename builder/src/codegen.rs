//! Generating AMD machine code, and explaining why that failed.

use crate::error::{Error, Result};
use crate::link::Linked;
use std::env;
use std::path::Path;
use wavesmith_codegen::{Cures, Job, LITERAL_ATTRIBUTE};
use wavesmith_object::{Arch, CodeObject, Frame};

const CURES_OFF: &str = "WAVESMITH_CURES_OFF";
const VERIFY: &str = "WAVESMITH_VERIFY";

/// How machine code is generated.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct Settings {
    is_literal: bool,
    pub(crate) cures: Cures,
    keeps_bitcode: bool,
}

impl Settings {
    /// The variables that they depend on.
    pub(crate) const VARIABLES: [&str; 2] = [CURES_OFF, VERIFY];

    /// What a program embeds holds its bitcode only while it is being verified.
    pub(crate) fn new(is_literal: bool, cures_off: &str, is_embedded: bool) -> Result<Self> {
        let variable = |name| env::var(name).unwrap_or_default();
        let cures = Cures::ALL
            .without(&variable(CURES_OFF))
            .map_err(|problem| Error::Setup(format!("{CURES_OFF}: {problem}")))?;
        let cures = cures.without(cures_off).map_err(Error::Setup)?;
        Ok(Self { is_literal, cures, keeps_bitcode: !is_embedded || variable(VERIFY) == "1" })
    }
}

pub(crate) fn code_object(
    Linked { module, kernels, manifest }: Linked,
    Settings { is_literal, cures, keeps_bitcode }: Settings,
    arch: Arch,
    folder: &Path,
) -> Result<CodeObject> {
    for kernel in module.functions().into_iter().filter(|it| is_literal && it.is_kernel()) {
        kernel.set_option(LITERAL_ATTRIBUTE, Some(""));
    }
    let job = Job { module, arch, manifest, cures, keeps_bitcode };
    job.run(folder).map_err(|error| explain(error.into(), &kernels, arch))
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
