//! Small arrays: treated element by element, which makes packed instructions, or indexed.

use super::writer::{Role, Variable, Writer};
use crate::program::{Line, Output, Type, Value};

impl Writer {
    /// Writes an expression, then repeats it for each element of its inputs.
    pub(super) fn elementwise(&mut self) {
        let ty = self.weighted(&[
            (5, Type::F16),
            (4, Type::F32),
            (4, Type::Signed(16)),
            (4, Type::U16),
            (2, Type::U8),
            (1, Type::Bf16),
            (1, Type::U32),
            (1, Type::Signed(8)),
        ]);
        let len = self.pick(&[2, 2, 2, 2, 2, 3, 4]);
        self.fuel = self.fuel.min(3);
        let mut result = None;
        let lines = self.block(|this| {
            let value = match this.rng.u8(..10) {
                0..4 => this.rule(ty),
                4 => this.choice(ty),
                5 if ty.is_float() => this.fused(ty),
                6 if ty.is_float() => this.float_clamp(ty),
                5 => this.shifted(ty),
                6 => this.overflow(ty),
                _ => this.arithmetic(ty),
            };
            let value = if this.chance(40) { this.followed(value) } else { value };
            result = Some(this.convert(value, ty));
        });
        // An input stays a scalar, or gives its elements in order, or out of it.
        let mut orders = Vec::new();
        for n in 0..self.case.inputs.len() {
            let mut order = Vec::from_iter(0..len);
            if self.chance(25) {
                order.fill_with(|| self.rng.usize(..len));
            }
            let is_array = self.chance(85);
            self.case.inputs[n].len = if is_array { len } else { 1 };
            orders.push(is_array.then_some(order));
        }
        let constants_vary = self.chance(35);
        let mut results = Vec::new();
        for element in 0..len {
            let rename = |value| match value {
                Value::Input(ty, n, _) => {
                    Value::Input(ty, n, orders[n].as_ref().map(|it| it[element]))
                }
                Value::Local(ty, n) => Value::Local(ty, n + 100 * element),
                Value::Constant(..) | Value::Id(_) => value,
            };
            for line in lines.iter().filter(|line| line.result.is_some()) {
                let mut operands = Vec::from_iter(line.operands.iter().copied().map(rename));
                // Other constants may be what keeps a line from panicking.
                let is_free = ["$0 + $1", "$0 - $1", "$0 * $1"].contains(&line.text.as_str());
                for operand in operands.iter_mut().filter(|_| constants_vary && is_free) {
                    if let Value::Constant(ty, _) = *operand {
                        *operand = self.constant(ty);
                    }
                }
                self.case.body.push(Line {
                    result: line.result.map(rename),
                    operands,
                    ..line.clone()
                });
            }
            results.extend(result.map(rename));
        }
        if self.chance(15) {
            let sum = results.into_iter().reduce(|a, b| self.op(ty, "$0 + $1", &[a, b]));
            return self.store(sum.expect("it has two elements or more"));
        }
        let y = self.output(Output::own(ty, len));
        let list = Vec::from_iter((0..len).map(|n| format!("${n}"))).join(", ");
        self.statement(format!("*{y} = [{list}];"), &results);
    }

    pub(super) fn declare_array(&mut self) {
        let (ty, name) = (self.any_type(), self.name());
        let len = if ty.is_integer() && self.chance(10) {
            self.rng.usize(9..=24)
        } else {
            self.rng.usize(2..=8)
        };
        let (text, operands) = match self.rng.u8(..4) {
            0 => (format!("[$0; {len}]"), vec![self.other(ty)]),
            1 => {
                let table = (0..len).map(|_| ty.literal(crate::edges::value(&mut self.rng, ty)));
                (format!("[{}]", Vec::from_iter(table).join(", ")), Vec::new())
            }
            _ => {
                let source = self.source();
                ("$0".into(), vec![Value::Input(ty, self.input(ty, len, source), None)])
            }
        };
        self.statement(format!("let mut {name} = {text};"), &operands).declares =
            vec![name.clone()];
        self.variables.push(Variable { name, ty, role: Role::Array(len) });
    }

    /// The library sorts each range of lengths in a way of its own.
    pub(super) fn sorted(&mut self) {
        let (ty, name, len) = (
            self.pick(&[Type::U32, Type::U32, Type::I32, Type::U16, Type::U8, Type::U64]),
            self.name(),
            self.rng.usize(2..=24),
        );
        let source = self.source();
        let input = Value::Input(ty, self.input(ty, len, source), None);
        self.statement(format!("let mut {name} = $0;"), &[input]).declares = vec![name.clone()];
        self.statement(format!("{name}.sort_unstable();"), &[]);
        self.variables.push(Variable { name, ty, role: Role::Array(len) });
    }

    /// The text of an index, whose operand is `$0`.
    pub(super) fn index(&mut self, len: usize) -> (String, Value) {
        let ty = self.pick(&[Type::U32, Type::U32, Type::U8, Type::I32]);
        let text = match self.rng.u8(..10) {
            0 => return ("$0 as usize".into(), Value::Constant(ty, self.rng.u128(..len as u128))),
            1 => format!("#$0 as usize & {}", (len + 1).next_power_of_two() - 1),
            2 | 3 => format!("($0 as usize).min({})", len - 1),
            _ => format!("$0 as u32 as usize % {len}"),
        };
        (text, self.value(ty))
    }

    pub(super) fn read(&mut self, Variable { name, ty, role }: &Variable) -> Value {
        match *role {
            Role::Scalar | Role::Counter => self.op(*ty, name, &[]),
            Role::Slice => self.element(name, *ty),
            Role::Array(len) => {
                let (index, operand) = self.index(len);
                self.op(*ty, format!("{name}[{index}]"), &[operand])
            }
        }
    }

    /// Changes the order of an array's elements, or some of them.
    pub(super) fn rearrange(&mut self, name: &str, ty: Type, len: usize) {
        let (index, operand) = self.index(len);
        let text = match self.rng.u8(..12) {
            // A sort costs as much to compile as dozens of other functions.
            0 if ty.is_integer() && len <= 8 => format!("{name}.sort_unstable();"),
            1 if ty.is_integer() && len <= 8 && self.chance(30) => {
                format!("{name}[..{index}].sort_unstable();")
            }
            3 => format!("{name}.reverse();"),
            4 => format!("{name}[..{index}].reverse();"),
            5 => format!("{{ let first = {name}[0]; {name}[{index}..].fill(first); }}"),
            6 | 7 => format!(
                "for i in 1..{len} {{ if {name}[i] < {name}[i - 1] {{ {name}.swap(i, i - 1); }} }}"
            ),
            8 => format!("for i in 1..{index} {{ {name}[i] = {name}[i] + {name}[i - 1]; }}"),
            _ => format!("{name}.swap({index}, {});", self.rng.usize(..len)),
        };
        let operands = if text.contains("$0") { &[operand][..] } else { &[] };
        self.statement(text, operands);
    }
}
