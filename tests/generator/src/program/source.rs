//! Kernels as Rust. A case's function is the same on both sides; what calls it differs.

use super::layout::{Column, Columns};
use super::{Case, Kernel, Layout, Line, Source, Type, Value};

const LINTS: &str = "#![allow(warnings, arithmetic_overflow, unconditional_panic)]";

/// Unchecked, because bounds checks would cost more to compile than the cases do.
const ACCESS: &str = "\
#[inline(never)]
unsafe fn at<'a, T>(x: *const u8, offset: usize, i: usize) -> &'a T { &*x.add(offset).cast::<T>().add(i) }
#[inline(never)]
unsafe fn at_mut<'a, T>(y: *mut u8, offset: usize, i: usize) -> &'a mut T { &mut *y.add(offset).cast::<T>().add(i) }
";

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Device,
    Host,
}

/// A kernel crate, whose kernels are `k0`, `k1` and so on.
pub(crate) fn device(kernels: &[Kernel]) -> String {
    let items: String = kernels.iter().enumerate().map(|(k, it)| kernel(k, it)).collect();
    format!("#![no_std]\n{LINTS}\nuse wavesmith_device::prelude::*;\n{ACCESS}{items}")
}

/// A kernel and its cases.
pub(crate) fn kernel(k: usize, kernel: &Kernel) -> String {
    let (mut functions, mut parameters, mut calls) = (String::new(), String::new(), String::new());
    for (c, (case, columns)) in kernel.cases.iter().zip(&Layout::of(kernel).cases).enumerate() {
        functions += &function(&format!("k{k}_{c}"), case, Side::Device);
        for n in
            case.used_inputs().into_iter().filter(|&n| case.inputs[n].source == Source::Argument)
        {
            parameters += &format!(", x{n}_{c}: {}", array(case.inputs[n].ty, case.inputs[n].len));
        }
        let call = format!("k{k}_{c}({});", arguments(c, case, columns, Side::Device));
        calls += &match columns.switch {
            Some(switch) => {
                format!("        if *at::<bool>(x, {}, id) {{ {call} }}\n", switch.offset)
            }
            None => format!("        {call}\n"),
        };
    }
    let lanes = kernel.shape.lanes;
    format!(
        "{functions}#[kernel(workgroup = {lanes})]
pub fn k{k}(x: &[u8], y: &[Slot<u8>]{parameters}) {{
    let (x, y, id) = (x.as_ptr(), y.as_ptr() as *mut u8, work_item::id().x);
    unsafe {{
{calls}    }}
}}
"
    )
}

/// A library for the host, whose `evaluate` counts the cases through all kernels.
pub(crate) fn host(kernels: &[Kernel]) -> String {
    let (mut items, mut table) = (String::new(), String::new());
    for (k, kernel) in kernels.iter().enumerate() {
        for (c, (case, columns)) in kernel.cases.iter().zip(&Layout::of(kernel).cases).enumerate() {
            let (name, arguments) = (format!("k{k}_{c}"), arguments(c, case, columns, Side::Host));
            items += &function(&name, case, Side::Host);
            items += &format!(
                "unsafe fn call_{name}(x: *const u8, y: *mut u8, id: usize) {{ {name}({arguments}) }}\n"
            );
            table += &format!("call_{name},");
        }
    }
    let support = include_str!("host_support.rs");
    format!("{LINTS}\n{support}{ACCESS}{items}static CASES: &[Case] = &[{table}];\n")
}

fn array(ty: Type, len: usize) -> String {
    if len == 1 { ty.to_string() } else { format!("[{ty}; {len}]") }
}

fn uses_id(case: &Case) -> bool {
    case.operands().any(|value| matches!(value, Value::Id(_)))
}

fn arguments(c: usize, case: &Case, columns: &Columns, side: Side) -> String {
    let place = |it: Column| format!("{}, {}", it.offset, if it.per_lane { "id" } else { "0" });
    let inputs = case.used_inputs().into_iter().map(|n| {
        if case.inputs[n].source == Source::Argument && side == Side::Device {
            format!("x{n}_{c}")
        } else {
            format!("*at(x, {})", place(columns.inputs[n]))
        }
    });
    let outputs = case.used_outputs().into_iter().map(|n| {
        let access = if case.outputs[n].shared { "at" } else { "at_mut" };
        format!("{access}(y, {})", place(columns.outputs[n]))
    });
    Vec::from_iter(inputs.chain(uses_id(case).then(|| "id".into())).chain(outputs)).join(", ")
}

fn function(name: &str, case: &Case, side: Side) -> String {
    let inputs = case.used_inputs().into_iter();
    let inputs = inputs.map(|n| format!("x{n}: {}", array(case.inputs[n].ty, case.inputs[n].len)));
    let outputs = case.used_outputs().into_iter().map(|n| {
        let output = case.outputs[n];
        if output.shared {
            format!("y{n}: &[Atomic<{}>; {}]", output.ty, output.len)
        } else {
            format!("y{n}: &mut {}", array(output.ty, output.len))
        }
    });
    let id = uses_id(case).then(|| "id: usize".into());
    let parameters = Vec::from_iter(inputs.chain(id).chain(outputs)).join(", ");
    format!("fn {name}({parameters}) {}\n", block(&case.body, 0, side))
}

fn block(lines: &[Line], depth: usize, side: Side) -> String {
    let (mut text, indent) = (String::from("{\n"), "    ".repeat(depth));
    for line in lines {
        let filled = fill(line, depth + 1, side);
        text += &match line.result {
            Some(result) => {
                format!("{indent}    let {}: {} = {filled};\n", operand(result), result.ty())
            }
            None => format!("{indent}    {filled}\n"),
        };
    }
    text + &indent + "}"
}

fn fill(line: &Line, depth: usize, side: Side) -> String {
    let (mut text, mut rest) = (String::new(), line.text.bytes());
    while let Some(byte) = rest.next() {
        match byte {
            b'#' => {}
            b'@' if side == Side::Host => text += "watched_",
            b'@' => {}
            b'$' => match rest.next().expect("a template does not end in `$`") {
                n @ b'0'..=b'9' => text += &operand(line.operands[usize::from(n - b'0')]),
                n => text += &block(&line.blocks[usize::from(n - b'A')], depth, side),
            },
            _ => text.push(byte.into()),
        }
    }
    text
}

fn operand(value: Value) -> String {
    match value {
        Value::Constant(ty, bits) => ty.literal(bits),
        Value::Id(ty) => format!("(id as {ty})"),
        Value::Input(_, n, None) => format!("x{n}"),
        Value::Input(_, n, Some(element)) => format!("x{n}[{element}]"),
        Value::Local(_, n) => format!("v{n}"),
    }
}
