//! A case as a Rust function.

use super::{Case, Line, Output, Type, Value};

/// The sides differ only in that the host watches for results that Rust leaves open.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Device,
    Host,
}

pub(super) fn array(ty: Type, len: usize) -> String {
    if len == 1 { ty.to_string() } else { format!("[{ty}; {len}]") }
}

pub(super) fn output_type(Output { ty, len, shared, .. }: Output) -> String {
    if shared { format!("[Atomic<{ty}>; {len}]") } else { array(ty, len) }
}

pub(super) fn function(name: &str, case: &Case, side: Side) -> String {
    let inputs = case.used_inputs().into_iter();
    let inputs = inputs.map(|n| format!("x{n}: {}", array(case.inputs[n].ty, case.inputs[n].len)));
    let outputs = case.used_outputs().into_iter().map(|n| {
        let output = case.outputs[n];
        format!("y{n}: &{}{}", if output.shared { "" } else { "mut " }, output_type(output))
    });
    let id = case.uses_id().then(|| "id: usize".into());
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
