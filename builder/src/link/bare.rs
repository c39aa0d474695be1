//! Kernels written as `extern "gpu-kernel"`. rustc passes a large struct to them by pointer and a
//! two-field one as two values, where a caller passes either as one argument in C's layout.

use super::entry::{Argument, Bounds, Entry};
use wavesmith_toolchain::llvm::{Function, Linkage, Module, Opcode, Value};

/// Turns each bare kernel into an ordinary function, and describes the kernel that will call it.
pub(super) fn entries(module: &Module) -> Vec<Entry> {
    let kernels = module.functions().into_iter().filter(|f| f.is_kernel() && !f.is_declaration());
    let entry = |function: Function<'_>| {
        let name = function.name();
        let body = format!("wavesmith.bare.{name}");
        function.rename(&body);
        function.make_callable();
        function.set_linkage(Linkage::Hidden);
        let bounds =
            Bounds { workgroup: None, max_workgroup: 1024, grid_dimensions: 3, waves_per_eu: None };
        Entry { name, body, arguments: arguments(function), bounds, signature: None }
    };
    kernels.map(entry).collect()
}

fn arguments(function: Function<'_>) -> Vec<Argument> {
    let mut parameters = function.parameters().into_iter().enumerate().peekable();
    let mut arguments = Vec::new();
    while let Some((index, parameter)) = parameters.next() {
        let attribute = |name| function.parameter_attribute(index, name);
        // A slice stays an address and a length, as C code would pass it.
        let is_reference = attribute("nonnull").is_some() && attribute("align").is_some();
        let second = parameters.next_if(|&(_, next)| !is_reference && are_halves(parameter, next));
        arguments.push(
            match (second, attribute("dead_on_return").and(attribute("dereferenceable"))) {
                (Some((_, second)), _) => {
                    Argument::Pair(parameter.ty().to_string(), second.ty().to_string())
                }
                (None, Some(size)) => {
                    Argument::Bytes { size, align: attribute("align").unwrap_or(1) }
                }
                (None, None) => Argument::Scalar(parameter.ty().to_string()),
            },
        );
    }
    arguments
}

/// rustc names the halves `x.0` and `x.1`, or else stores both into one variable.
fn are_halves(first: Value<'_>, second: Value<'_>) -> bool {
    if let Some(stem) = first.name().strip_suffix(".0") {
        return second.name() == format!("{stem}.1");
    }
    first.name().is_empty()
        && variable_of(first).is_some_and(|variable| Some(variable) == variable_of(second))
}

/// The local variable that a parameter is stored into, if that is its only use.
fn variable_of(parameter: Value<'_>) -> Option<Value<'_>> {
    let [user] = parameter.users()[..] else { return None };
    let mut user = user.as_instruction()?;
    // A `bool` is widened first.
    if user.opcode() != Opcode::Store {
        return variable_of(user.value()).filter(|_| parameter.ty().int_bits() == Some(1));
    }
    user = user.operands()[1].as_instruction()?;
    while matches!(user.opcode(), Opcode::ElementPointer | Opcode::AddressSpaceCast) {
        user = user.operands()[0].as_instruction()?;
    }
    Some(user.value())
}
