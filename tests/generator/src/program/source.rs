//! Kernels as Rust crates. A case's function is the same on both sides; what calls it differs.
//!
//! The callers go through raw pointers and structs, because bounds checks or generic accessors
//! would cost more to compile than the cases do.

use super::function::{Side, array, function, output_type};
use super::layout::{Column, Columns};
use super::{Case, Kernel, Layout, Source};

const LINTS: &str =
    "#![allow(warnings, arithmetic_overflow, unconditional_panic, patterns_in_fns_without_body)]";
/// Inner functions nest ten deep at most, and the last may sort or format.
const STACK_BYTES: usize = 10 << 10;

/// A kernel crate, whose kernels are `k0`, `k1` and so on.
pub(crate) fn device(kernels: &[Kernel]) -> String {
    let items: String = kernels.iter().enumerate().map(|(k, it)| kernel(k, it)).collect();
    format!("#![no_std]\n{LINTS}\nuse wavesmith_device::prelude::*;\n{items}")
}

/// A kernel, after its cases.
pub(crate) fn kernel(k: usize, kernel: &Kernel) -> String {
    let (layout, mut parameters, mut calls) = (Layout::of(kernel), String::new(), String::new());
    for (c, (case, columns)) in kernel.cases.iter().zip(&layout.cases).enumerate() {
        for n in case.arguments() {
            parameters += &format!(", x{n}_{c}: {}", array(case.inputs[n].ty, case.inputs[n].len));
        }
        let call = call(k, c, case, columns, Side::Device);
        calls += &match columns.switch {
            Some(_) => format!("        if (*x).on_{c} {{ {call} }}\n"),
            None => format!("        {call}\n"),
        };
    }
    let (items, lanes) = (items(k, kernel, &layout, Side::Device), kernel.shape.lanes);
    let may_recurse = kernel.cases.iter().any(Case::has_inner_functions);
    let stack = if may_recurse { format!(", stack = {STACK_BYTES}") } else { String::new() };
    format!(
        "{items}#[kernel(workgroup = {lanes}{stack})]
pub fn k{k}(x: &[u8], y: &[Slot<u8>]{parameters}) {{
    let (first_x, first_y, id) = (x.as_ptr() as *const X{k}, y.as_ptr() as *mut Y{k}, work_item::id().x);
    unsafe {{
        let (x, y) = (first_x.add(id), first_y.add(id));
{calls}    }}
}}
"
    )
}

/// A library for the host, with a `Kernel` of `host_support.rs` for each kernel.
pub(crate) fn host(kernels: &[Kernel]) -> String {
    let mut text = format!("{LINTS}\n{}", include_str!("host_support.rs"));
    for (k, kernel) in kernels.iter().enumerate() {
        let layout = Layout::of(kernel);
        let cases = kernel.cases.iter().zip(&layout.cases).enumerate();
        let arms = cases.map(|(c, (case, columns))| {
            format!("{c} => {{ {} }}\n", call(k, c, case, columns, Side::Host))
        });
        text += &items(k, kernel, &layout, Side::Host);
        text += &format!(
            "unsafe fn k{k}(case: usize, x: *const u8, y: *mut u8, id: usize) {{
let (first_x, first_y) = (x as *const X{k}, y as *mut Y{k});
let (x, y) = (first_x.add(id), first_y.add(id));
match case {{ {} _ => {{}} }} }}\n",
            String::from_iter(arms)
        );
    }
    let table = String::from_iter((0..kernels.len()).map(|k| format!("k{k},")));
    text + &format!("static KERNELS: &[Kernel] = &[{table}];\n")
}

/// The cases' functions, and the structs for a row of inputs and of outputs.
fn items(k: usize, kernel: &Kernel, layout: &Layout, side: Side) -> String {
    let (mut functions, mut x, mut y) = (String::new(), Vec::new(), Vec::new());
    for (c, (case, columns)) in kernel.cases.iter().zip(&layout.cases).enumerate() {
        functions += &function(&format!("k{k}_{c}"), case, side);
        for (n, column) in case.used_inputs().into_iter().map(|n| (n, columns.inputs[n])) {
            x.push((column, format!("x{n}_{c}: {}", array(column.ty, column.len))));
        }
        x.extend(columns.switch.map(|column| (column, format!("on_{c}: bool"))));
        for n in case.used_outputs() {
            y.push((columns.outputs[n], format!("y{n}_{c}: {}", output_type(case.outputs[n]))));
        }
    }
    let (x, y) = (row(&x, layout.input_row_bytes), row(&y, layout.output_row_bytes));
    format!("{functions}#[repr(C)] struct X{k} {{ {x} }}\n#[repr(C)] struct Y{k} {{ {y} }}\n")
}

/// The gaps are spelt out, since `u128` has another alignment on each side.
fn row(fields: &[(Column, String)], size: usize) -> String {
    let (mut text, mut end) = (String::new(), 0);
    for (column, field) in fields {
        text += &match column.offset - end {
            0 => format!("{field}, "),
            gap if gap <= column.ty.bytes().min(8) => format!("_{end}: u8, {field}, "),
            gap => format!("_{end}: [u8; {gap}], {field}, "),
        };
        end = column.of(0).end;
    }
    text + &format!("_{end}: [u8; {}]", size - end)
}

fn call(k: usize, c: usize, case: &Case, columns: &Columns, side: Side) -> String {
    let inputs = case.used_inputs().into_iter().map(|n| {
        let row = match case.inputs[n].source {
            Source::Lane => "(*x).",
            Source::Argument if side == Side::Device => "",
            Source::Argument | Source::Uniform => "(*first_x).",
        };
        format!("{}{row}x{n}_{c}", case.inputs[n].borrow())
    });
    let outputs = case.used_outputs().into_iter().map(|n| {
        format!(
            "{}.y{n}_{c}",
            if columns.outputs[n].per_lane { "&mut (*y)" } else { "&(*first_y)" }
        )
    });
    let arguments = inputs.chain(case.uses_id().then(|| "id".into())).chain(outputs);
    format!("k{k}_{c}({});", Vec::from_iter(arguments).join(", "))
}
