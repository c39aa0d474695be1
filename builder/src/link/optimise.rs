//! Running LLVM's optimiser on the inlined kernels.

use crate::error::Result;
use wavesmith_toolchain::llvm::Module;

pub(super) fn run(module: &mut Module) -> Result<()> {
    Ok(module
        .run_passes("function(infer-address-spaces),default<O3>,function(infer-address-spaces)")?)
}
