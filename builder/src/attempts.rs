//! From gathered kernels to a checked code object, or else to every kernel that is refused.
//!
//! A stage cannot go on past a kernel that it refuses, and LLVM stops at its first fatal error. So
//! the build starts again without those kernels, for the sake of what is wrong with the others.

use crate::codegen::{self, Settings};
use crate::error::{Error, Result};
use crate::link::Gathered;
use crate::report::warning::Warning;
use crate::report::{our_fault, verify};
use std::path::Path;
use wavesmith_object::{Arch, CodeObject};

/// An attempt finds all the kernels that one stage refuses, or that share one fatal error.
const MOST_ATTEMPTS: usize = 16;

pub(crate) struct Built {
    pub(crate) object: CodeObject,
    pub(crate) warnings: Vec<Warning>,
}

/// `gather_without` gives the kernels again, but for those of some names.
pub(crate) fn build(
    all: Gathered,
    gather_without: impl Fn(&[String]) -> Result<Gathered>,
    (arch, settings, folder): (Arch, Settings, &Path),
) -> Result<Built> {
    let places = all.places();
    let mut refusals = match attempt(all, arch, settings, folder) {
        Err(error @ Error::Kernel { .. }) => error.into_parts(),
        done => return done,
    };
    for _ in 1..MOST_ATTEMPTS {
        let refused = Vec::from_iter(refusals.iter().filter_map(Error::kernel_name).cloned());
        let rest = gather_without(&refused).ok().filter(|rest| !rest.is_empty());
        let Some(Err(error)) = rest.map(|rest| attempt(rest, arch, settings, folder)) else {
            break;
        };
        let mut more = error.into_parts();
        more.retain(|it| it.kernel_name().is_some_and(|name| !refused.contains(name)));
        if more.is_empty() {
            break;
        }
        refusals.extend(more);
    }
    refusals.sort_by(|a, b| a.kernel_name().cmp(&b.kernel_name()));
    let placed = refusals.into_iter().map(|refusal| {
        let declaration = refusal.kernel_name().and_then(|name| places.get(name)).cloned();
        refusal.at(declaration)
    });
    Err(Error::of_all(placed.collect()).expect_err("the first attempt refused a kernel"))
}

fn attempt(gathered: Gathered, arch: Arch, settings: Settings, folder: &Path) -> Result<Built> {
    let build = || {
        let mut optimised = gathered.optimise(settings.cures)?;
        let notes = optimised.take_notes();
        let object = codegen::code_object(optimised, settings, arch, folder)?;
        let mut warnings = [notes.warnings, verify::code_object(&object)?].concat();
        warnings.retain(|it| !notes.allowed.contains(&(it.kernel.clone(), it.lint)));
        Ok(Built { object, warnings })
    };
    build().map_err(|error| match error {
        Error::Toolchain(
            cause @ (wavesmith_toolchain::Error::Llvm(_) | wavesmith_toolchain::Error::Aborted(_)),
        ) => Error::Fault { arch, problem: our_fault(cause.to_string().trim()) },
        other => other,
    })
}
