//! What the builder tells an author about their kernels: refusals and warnings, each with a line.

pub(crate) mod crash;
mod scratch;
pub(crate) mod verify;
pub(crate) mod warning;

use wavesmith_codegen::Site;
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::Instruction;

/// The innermost line of the author's own that an instruction comes from, as `file:line`.
pub(crate) fn place_of(instruction: Instruction<'_>) -> Option<String> {
    let Site { file, line } = Site::of(instruction);
    (line != 0).then(|| format!("{file}:{line}"))
}

/// For an intrinsic that the author asked for by name.
pub(crate) fn lacking(what: &str, arch: Arch) -> String {
    format!(
        "it uses {what}, which {arch} lacks; use the portable functions of `wavesmith-device`, \
         or put it behind `#[cfg(wavesmith_family = \"...\")]`"
    )
}

/// For a failure that the kernel's code does not account for.
pub(crate) fn our_fault(cause: &str) -> String {
    format!(
        "{cause}. Unless that comes from a raw intrinsic or from IR of your own, the fault is \
         Wavesmith's or LLVM's; please report it, and meanwhile try `#[kernel(literal)]`"
    )
}
