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
    let inputs = case.used_inputs().into_iter().map(|n| (n, case.inputs[n]));
    let inputs =
        inputs.map(|(n, it)| (format!("x{n}"), format!("{}{}", it.borrow(), array(it.ty, it.len))));
    let inputs =
        Vec::from_iter(inputs.chain(case.uses_id().then(|| ("id".into(), "usize".into()))));
    let outputs = case.used_outputs().into_iter().map(|n| {
        let output = case.outputs[n];
        format!("y{n}: &{}{}", if output.shared { "" } else { "mut " }, output_type(output))
    });
    let parameters = inputs.iter().map(|(name, ty)| format!("{name}: {ty}")).chain(outputs);
    let (names, types): (String, String) =
        inputs.iter().map(|(name, ty)| (format!("{name},"), format!("{ty},"))).unzip();
    let mut body = Printer { side, inputs: &names }.block(&case.body, 0);
    if case.has_inner_functions() {
        body.insert_str(2, &format!("    type X = ({types});\n    let x: &X = &({names});\n"));
    }
    format!("fn {name}({}) {body}\n", Vec::from_iter(parameters).join(", "))
}

struct Printer<'a> {
    side: Side,
    /// Their names, each with a comma after it.
    inputs: &'a str,
}

impl Printer<'_> {
    fn block(&self, lines: &[Line], depth: usize) -> String {
        let (mut text, indent) = (String::from("{\n"), "    ".repeat(depth));
        for line in lines {
            let filled = self.fill(line, depth + 1);
            text += &match line.result {
                Some(result) => {
                    format!("{indent}    let {}: {} = {filled};\n", operand(result), result.ty())
                }
                None => format!("{indent}    {filled}\n"),
            };
        }
        text + &indent + "}"
    }

    fn fill(&self, line: &Line, depth: usize) -> String {
        let (mut text, mut rest) = (String::new(), line.text.chars());
        while let Some(letter) = rest.next() {
            match letter {
                '#' => {}
                '@' if self.side == Side::Host => text += "watched_",
                '@' => {}
                '$' => match rest.next().expect("a template does not end in `$`") as u8 {
                    b'$' => text.push('$'),
                    b'+' => text.push('#'),
                    b'X' => text += &format!("let &({}) = x;", self.inputs),
                    n @ b'0'..=b'9' => text += &operand(line.operands[usize::from(n - b'0')]),
                    n => text += &self.block(&line.blocks[usize::from(n - b'A')], depth),
                },
                _ => text.push(letter),
            }
        }
        text
    }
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
