//! The simulator's sanitizer, counters and scheduler, on kernels compiled by clang.

mod execution;

use wavesmith_object::{Arch, CodeObject};
use wavesmith_tests::clang::Clang;

/// Compiles OpenCL C, after a prelude of short names, for each tested architecture.
fn compile(source: &str) -> Vec<CodeObject> {
    let Some(clang) = Clang::opencl() else { return Vec::new() };
    let source = format!("{}\n#line 1 \"planted.cl\"\n{source}", include_str!("prelude.cl"));
    let clang = clang.flags(["-gline-tables-only"]);
    Arch::TESTED.iter().map(|&arch| clang.compile(arch, &source)).collect()
}
