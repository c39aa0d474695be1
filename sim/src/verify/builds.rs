//! The literal builds of a module's kernels, each made and loaded once.

use super::Verifiable;
use crate::Module;
use std::fmt::Display;
use std::sync::{Arc, PoisonError};
use wavesmith_codegen::{Bitcode, Site};

/// More operations than any kernel has. Counting them would mean reading the IR twice.
pub(super) const ALL: usize = usize::MAX;

pub(super) fn unverifiable(kernel: &str, cause: impl Display) -> String {
    format!("kernel `{kernel}` cannot be verified, for want of a literal build that runs: {cause}")
}

fn bitcode(module: &Module) -> Verifiable<Bitcode> {
    Bitcode::of(module.object()).ok_or_else(|| {
        let first = module.object().kernels().first().map_or("", |kernel| &kernel.name);
        format!(
            "the code object with kernel `{first}` cannot be verified, as it cannot be compiled \
             again; build it from Rust with this release, and with WAVESMITH_VERIFY=1 set"
        )
    })
}

/// A kernel's operations, in the order in which they are made literal.
pub(super) fn sites(module: &Module, kernel: &str) -> Verifiable<Vec<Site>> {
    bitcode(module)?.sites(kernel).map_err(|cause| unverifiable(kernel, cause))
}

/// The build in which the first `count` operations are literal.
pub(super) fn literal(module: &Module, kernel: &str, count: usize) -> Verifiable<Arc<Module>> {
    let build = || {
        let object = bitcode(module)?.literal(kernel, count);
        let object = object.map_err(|cause| unverifiable(kernel, cause))?;
        Module::load(&object, module.program.numerics, module.heap.clone())
            .map(Arc::new)
            .map_err(|cause| unverifiable(kernel, cause))
    };
    let mut built = module.literals.lock().unwrap_or_else(PoisonError::into_inner);
    built.entry((kernel.into(), count)).or_insert_with(build).clone()
}
