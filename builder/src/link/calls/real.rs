//! The calls that stay. Each gets two hidden first arguments: the launch context, and the bounds of
//! the kernel's stack.

use super::graph::Graph;
use super::{define, stack};
use crate::error::Result;
use crate::link::inline::STAYS_A_CALL;
use crate::link::{calls_to, faults};
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::{Builder, Function, Instruction, Module};

const CONTEXT: &str = "wavesmith.context";
/// A panic's use of the context comes only after the optimiser, which would drop an unused argument.
const KEEP: &str = "wavesmith.keep";

fn kept(module: &Module) -> impl Iterator<Item = Function<'_>> {
    module.functions().into_iter().filter(|function| function.has_option(STAYS_A_CALL))
}

pub(super) fn add_hidden_parameters(module: &mut Module, arch: Arch) -> Result<()> {
    let graph = Graph::of_calls(module);
    let users =
        |names: &[&str]| graph.leading_to(names.iter().filter_map(|it| module.function(it)));
    let use_context = users(&[CONTEXT, faults::FAULT, stack::FAILURE, "llvm.trap"]);
    let use_stack = users(&[stack::BOUNDS]);
    for function in Vec::from_iter(kept(module)) {
        let wrapper = wrap(module, function, use_context.contains(&function), arch);
        for call in function.calls().into_iter().filter(|it| it.block().function() != wrapper) {
            let builder = Builder::before(call);
            let [mut context, mut bounds] = [0, 1].map(|i| wrapper.parameters()[i].ty().poison());
            if use_context.contains(&function) {
                context = builder.call(module.declare(CONTEXT, context.ty(), &[]), &[]).value();
            }
            if use_stack.contains(&function) {
                bounds = stack::top(module, &builder, arch);
            }
            let new = builder.call(wrapper, &[vec![context, bounds], call.arguments()].concat());
            call.replace_with(new.value());
        }
    }
    module.run_passes("always-inline,globaldce")?;
    for call in calls_to(module, stack::BOUNDS) {
        let function = call.block().function();
        if function.has_option(STAYS_A_CALL) {
            call.replace_with(function.parameters()[1]);
        }
    }
    Ok(())
}

/// A function with the hidden parameters, into which `function` is about to be inlined.
fn wrap<'m>(
    module: &'m Module,
    function: Function<'m>,
    uses_context: bool,
    arch: Arch,
) -> Function<'m> {
    let (name, (result, parameters)) = (function.name(), function.signature());
    function.rename("");
    function.set_option(STAYS_A_CALL, None);
    function.remove_attribute("noinline");
    function.add_attribute("alwaysinline");

    let hidden = vec![module.pointer_type(0), stack::pointer_type(module, arch)];
    let wrapper = define(module, &name, (result, [hidden, parameters].concat()), arch);
    wrapper.set_option(STAYS_A_CALL, Some(""));
    wrapper.add_attribute("noinline");
    // Without it the code generator takes the stack for dynamic.
    wrapper.add_attribute("norecurse");
    let builder = Builder::appending_to(wrapper.append_block());
    if uses_context {
        let context = wrapper.parameters()[0];
        builder.call(module.declare(KEEP, module.void_type(), &[context.ty()]), &[context]);
    }
    builder.ret(Some(builder.call(function, &wrapper.parameters()[2..]).value()));
    wrapper
}

/// The step after the optimiser.
pub(in crate::link) fn release(module: &Module) {
    calls_to(module, KEEP).into_iter().for_each(Instruction::discard);
}
