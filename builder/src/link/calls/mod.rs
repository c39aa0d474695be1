//! Getting rid of calls, or of all that a GPU finds hard about them.
//!
//! Nearly every function is inlined. A call through a pointer becomes a choice among its targets,
//! and recursion becomes a loop with a stack of a fixed size. What is left are direct calls with no
//! cycle, to functions too large to copy, so the code generator knows the scratch of each kernel.

mod flow;
mod frames;
mod graph;
mod liveness;
mod machine;
mod plan;
mod pointers;
mod real;
mod recursion;
mod skeleton;
mod stack;

pub(super) use real::release;

use super::entry::Entry;
use super::inline;
use super::messages::Messages;
use crate::error::Result;
use wavesmith_object::{Arch, Frame};
use wavesmith_toolchain::llvm::{Function, Module, Type};

pub(super) fn resolve(module: &mut Module, entries: &[Entry], arch: Arch) -> Result<()> {
    let messages = Messages::new(module);
    plan::before_pointers(module, false);
    inline::everything(module)?;
    messages.expand(module)?;
    if pointers::are_called(module) {
        // The functions that only pointers lead to can panic too.
        plan::before_pointers(module, true);
        inline::everything(module)?;
        messages.expand(module)?;
    }
    messages.finish(module)?;
    if pointers::are_called(module) {
        // Most vtables are constants to the code that uses them, once that is inlined too.
        plan::before_pointers(module, true);
        inline::everything(module)?;
        pointers::dispatch(module, arch)?;
    } else {
        pointers::number_functions(module)?;
    }
    let mut needs = stack::Needs::default();
    if module.functions().into_iter().any(|it| it.has_option(inline::STAYS_A_CALL)) {
        plan::after_pointers(module);
        inline::everything(module)?;
        needs = recursion::flatten(module, entries, arch)?;
        plan::after_pointers(module);
        inline::everything(module)?;
        real::add_hidden_parameters(module, arch)?;
    }
    stack::allocate(module, needs, arch);
    Ok(())
}

/// A function of our own, with no blocks yet.
fn define<'m>(
    module: &'m Module,
    name: &str,
    (result, parameters): (Type<'m>, Vec<Type<'m>>),
    arch: Arch,
) -> Function<'m> {
    let file = format!("{}/generated", Frame::LIBRARY_PREFIX);
    let function = module.define(name, &file, result, &parameters);
    function.set_option("target-cpu", Some(arch.name()));
    function.add_attribute("convergent");
    function.add_attribute("nounwind");
    function
}
