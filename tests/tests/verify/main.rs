//! The users' check of the compiler: what it finds, and what it leaves in peace.

mod effects;
mod miscompiled;
mod orders;

use std::sync::LazyLock;
use wavesmith::{Arch, CodeObject, Device, Module, sim::Options};
use wavesmith_builder::Builder;
use wavesmith_tests::repository;

/// The kernels as LLVM would build them unaided, so that there are faults to find.
static UNCURED: LazyLock<CodeObject> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let builder = Builder::for_crate(repository("tests/kernels/verify")).out_dir(folder.path());
    let built = builder.archs([Arch::GFX942]).without_cures(["all"]).build();
    built.unwrap_or_else(|error| panic!("{error}")).remove(0).object
});

fn verifying() -> Options {
    let mut options = Options::default();
    options.verify = true;
    options
}

fn load(object: &CodeObject, options: Options) -> Module {
    let gpu = Device::simulator_with(object.arch(), options).unwrap();
    // SAFETY: the builder made it.
    unsafe { gpu.load_object(object.clone()) }.unwrap()
}

/// Waits for the last launch, which must have been compared with its literal build, and agreed.
#[track_caller]
fn expect_agreement(module: &Module) {
    module.device().synchronize().unwrap();
    assert!(module.device().simulation().unwrap().last_report().unwrap().verified);
}

/// The number of the line of a file of the kernel crate that ends with this comment.
fn line_of(file: &str, comment: &str) -> u32 {
    let source = std::fs::read_to_string(repository("tests/kernels/verify/src").join(file));
    source.unwrap().lines().position(|line| line.ends_with(comment)).unwrap() as u32 + 1
}
