//! Refusing an `llvm!` declaration that does not match what it names.

use crate::error::{Error, Result};
use crate::report::place_of;
use std::collections::BTreeSet;
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Type};

/// The faults that LLVM's verifier lets through: an unknown intrinsic, or a call that does not fit
/// one of the functions of these names.
pub(super) fn check(module: &Module, written_in_ir: &[String]) -> Result<()> {
    let mut problems = BTreeSet::new();
    for function in module.functions() {
        let name = function.name();
        if name.starts_with("llvm.") && !function.is_intrinsic() {
            let problem = format!("LLVM has no intrinsic `{name}`; check its spelling");
            problems.extend(function.calls().into_iter().map(|call| at(call, &problem)));
        } else if written_in_ir.contains(&name) {
            let right = spelled(function.signature());
            problems.extend(function.calls().into_iter().filter_map(|it| misfit(it, &right)));
        }
    }
    refuse(problems)
}

/// Words what the verifier found, if a declaration is the cause. `empty` is a module to try things in.
pub(super) fn explain(module: &Module, empty: &mut Module) -> Result<()> {
    let mut problems = BTreeSet::new();
    for function in module.functions().into_iter().filter(|it| it.is_intrinsic()) {
        let Some(right) = empty.intrinsic_signature(&function.name()) else { continue };
        for call in function.calls() {
            problems.extend(misfit(call, &right).or_else(|| variable_immediate(call, function)));
        }
    }
    refuse(problems)
}

/// Adds the right signature to the parser's complaint about a call in IR.
pub(super) fn explain_text(complaint: &str, empty: &mut Module) -> Error {
    let name = complaint.split_once("@llvm.").and_then(|(_, rest)| rest.split('(').next());
    let name = name.filter(|_| complaint.contains("signature")).map(|it| format!("llvm.{it}"));
    let right = name.and_then(|name| {
        let types = empty.intrinsic_signature(&name)?;
        Some(format!("\nLLVM declares `{} @{name}({})`", types[0], types[1..].join(", ")))
    });
    let right = right.unwrap_or_default();
    Error::Declaration(format!("the IR in an `llvm!` is wrong: {}{right}", complaint.trim_end()))
}

fn refuse(problems: BTreeSet<String>) -> Result<()> {
    let text = Vec::from_iter(problems).join("\n");
    if text.is_empty() { Ok(()) } else { Err(Error::Declaration(text)) }
}

fn at(call: Instruction<'_>, problem: &str) -> String {
    place_of(call).map_or_else(|| problem.to_owned(), |place| format!("{place}: {problem}"))
}

fn spelled((result, parameters): (Type<'_>, Vec<Type<'_>>)) -> Vec<String> {
    [result].iter().chain(&parameters).map(Type::to_string).collect()
}

fn misfit(call: Instruction<'_>, right: &[String]) -> Option<String> {
    let (name, declared) = (call.called_function()?.name(), spelled(call.signature()));
    let fits = |(ours, its): (&String, &String)| ours == its || its.contains(Module::OPEN_TYPE);
    if declared.len() == right.len() && declared.iter().zip(right).all(fits) {
        return None;
    }
    let remedy = match right.iter().all(|ty| in_rust(ty).is_some()) {
        true => "declare it so, with signed or unsigned integers",
        false => "Rust cannot pass all of those, so wrap it in IR, with `unsafe ir = ...`",
    };
    let (declared, right) = (as_function(&declared), as_function(right));
    Some(at(call, &format!("`{name}` is declared as `{declared}`, but it is `{right}`; {remedy}")))
}

fn variable_immediate(call: Instruction<'_>, intrinsic: Function<'_>) -> Option<String> {
    let mut arguments = call.arguments().into_iter().enumerate();
    let (index, _) = arguments.find(|(index, argument)| {
        intrinsic.parameter_attribute(*index, "immarg").is_some() && !argument.is_constant()
    })?;
    let (number, name) = (index + 1, intrinsic.name());
    Some(at(
        call,
        &format!(
            "argument {number} of `{name}` must be a constant; wrap the call in IR, with `unsafe ir = ...`"
        ),
    ))
}

fn in_rust(ty: &str) -> Option<String> {
    Some(match ty {
        "void" => "()".into(),
        "i1" => "bool".into(),
        "i8" | "i16" | "i32" | "i64" | "i128" => ty.replace('i', "u"),
        "float" => "f32".into(),
        "double" => "f64".into(),
        "ptr" => "*mut u8".into(),
        Module::OPEN_TYPE => ty.into(),
        _ => return None,
    })
}

fn as_function(types: &[String]) -> String {
    let types = Vec::from_iter(types.iter().map(|ty| in_rust(ty).unwrap_or_else(|| ty.clone())));
    format!("fn({}) -> {}", types[1..].join(", "), types[0]).replace(" -> ()", "")
}
