//! From what LLVM said as it gave up, to the kernels that it was about.

use super::verify::{too_much_lds, too_much_scratch};
use super::{lacking, our_fault, place_of};
use crate::error::Error;
use crate::link::with_callees;
use wavesmith_object::{Arch, Frame};
use wavesmith_toolchain::llvm::{Function, Module};

/// The refusals that the output shows. `module` is what LLVM was given.
pub(crate) fn explain(output: &str, module: &Module, arch: Arch) -> Vec<Error> {
    let kernels = module.functions().into_iter().filter(|it| it.is_kernel());
    let reaches = Vec::from_iter(kernels.map(with_callees));
    let complaints = output
        .lines()
        .filter_map(|line| Some(line.split_once("error: ").or(line.split_once("ERROR: "))?.1));
    let mut complaints = Vec::from_iter(complaints);
    if complaints.is_empty() {
        complaints.push("it crashed");
    }
    let refusal = |functions: &Vec<Function<'_>>| {
        let (place, problem) = complaints.iter().find_map(|&complaint| {
            if let Some((_, intrinsic)) = complaint.split_once("intrinsic %") {
                return use_of(intrinsic.trim(), functions, arch);
            }
            // A fatal error names its function further down, in a dump of the stack.
            let has_name = module.functions().into_iter().any(|it| names(complaint, it));
            let text = if has_name { complaint } else { output };
            let is_ours = reaches.len() == 1 || functions.iter().any(|&it| names(text, it));
            is_ours.then(|| diagnose(complaint, output, functions, arch))
        })?;
        Some(Error::kernel(&functions[0].name(), arch, problem).at(place))
    };
    reaches.iter().filter_map(refusal).collect()
}

fn names(text: &str, function: Function<'_>) -> bool {
    let name = function.name();
    let outermost_frame = format!("{}/{name}:0", Frame::LIBRARY_PREFIX);
    [format!("'@{name}'"), format!("'{name}'"), format!("function {name} "), outermost_frame]
        .iter()
        .any(|mention| text.contains(mention))
}

/// LLVM stops at the first, but every kernel that uses the intrinsic would fail.
fn use_of(
    intrinsic: &str,
    functions: &[Function<'_>],
    arch: Arch,
) -> Option<(Option<String>, String)> {
    let is_it = |name: String| {
        name.strip_prefix(intrinsic).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let mut instructions = functions.iter().flat_map(|it| it.instructions());
    let call = instructions.find(|it| it.called_function().is_some_and(|it| is_it(it.name())))?;
    Some((place_of(call), lacking(&format!("`{intrinsic}`"), arch)))
}

fn diagnose(
    complaint: &str,
    output: &str,
    functions: &[Function<'_>],
    arch: Arch,
) -> (Option<String>, String) {
    let bytes = complaint.split(['(', ')']).nth(1).unwrap_or("too many");
    if complaint.contains("local memory") {
        return (None, too_much_lds(bytes, arch));
    } else if complaint.contains("stack frame size") {
        return (None, too_much_scratch(bytes));
    }
    // An instruction is printed with its positions, innermost first.
    let mut instructions = functions.iter().flat_map(|it| it.instructions());
    let shown = instructions.find(|it| {
        let positions = it.frames().into_iter().zip(it.columns()).take(2);
        let mut positions = positions.map(|((file, line), column)| {
            format!("{}:{line}:{column}", file.file_name().unwrap_or_default().display())
        });
        let innermost = positions.next().filter(|it| !it.contains(":0:"));
        innermost.is_some_and(|it| complaint.contains(&it) || output.contains(&it))
            && (!output.contains("@[") || positions.all(|it| output.contains(&it)))
    });
    let problem = match shown.and_then(|it| it.intrinsic()) {
        Some(name) if complaint.contains("not supported on subtarget") => {
            lacking(&format!("`llvm.{name}`"), arch)
        }
        _ if complaint.contains("Invalid dpp_ctrl") => lacking("a DPP control", arch),
        _ => our_fault(&format!("LLVM cannot compile it, and says: {complaint}")),
    };
    (shown.and_then(place_of), problem)
}
