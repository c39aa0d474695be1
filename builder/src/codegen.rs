//! Generating machine code or PTX.

use crate::error::{Error, Result};
use crate::link::{Linked, Optimised};
use crate::report::{crash, our_fault};
use crate::sysroot::target;
use std::path::Path;
use std::{env, fs};
use wavesmith_codegen::{Cures, Job, LITERAL_ATTRIBUTE};
use wavesmith_object::{Arch, CodeObject};
use wavesmith_toolchain::Error::{Aborted, Llvm};
use wavesmith_toolchain::Toolchain;
use wavesmith_toolchain::llvm::{Import, Module};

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

    /// A lean object holds its bitcode only while it is being verified.
    pub(crate) fn new(is_literal: bool, cures_off: &str, is_lean: bool) -> Result<Self> {
        let variable = |name| env::var(name).unwrap_or_default();
        let cures = Cures::ALL
            .without(&variable(CURES_OFF))
            .map_err(|problem| Error::Setup(format!("{CURES_OFF}: {problem}")))?;
        let cures = cures.without(cures_off).map_err(Error::Setup)?;
        Ok(Self { is_literal, cures, keeps_bitcode: !is_lean || variable(VERIFY) == "1" })
    }
}

pub(crate) fn code_object(
    optimised: Optimised,
    Settings { is_literal, cures, keeps_bitcode }: Settings,
    arch: Arch,
    folder: &Path,
) -> Result<CodeObject> {
    let input = folder.join(Job::INPUT);
    // What an earlier build left must not pass for this one's.
    _ = fs::remove_file(&input);
    let made = if arch.is_nvidia() {
        optimised.into_ptx(cures, &input)
    } else {
        let Linked { module, manifest } = optimised.into_amdgpu(cures)?;
        for kernel in module.functions().into_iter().filter(|it| is_literal && it.is_kernel()) {
            kernel.set_option(LITERAL_ATTRIBUTE, Some(""));
        }
        Job { module, arch, manifest, cures, keeps_bitcode }.run(folder).map_err(Error::from)
    };
    made.or_else(|error| {
        let output = match &error {
            Error::Program { output, .. } => output.clone(),
            Error::Toolchain(Aborted(words) | Llvm(words)) if arch.is_nvidia() => {
                format!("error: {words}")
            }
            _ => return Err(error),
        };
        let Ok(bitcode) = fs::read(&input) else { return Err(error) };
        let mut module = Module::new(Toolchain::find()?, target(arch), arch.name())?;
        module.link_bitcode(&bitcode, Import::Everything)?;
        Error::of_all(crash::explain(&output, &module, arch))?;
        Err(Error::Fault { arch, problem: our_fault(error.to_string().trim()) })
    })
}
