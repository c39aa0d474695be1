//! The state of a case that is being written.

use super::Kind;
use super::calls::Functions;
use crate::edges;
use crate::program::{Case, Line, Output, Type, Value};
use fastrand::Rng;

/// A variable that the lines name themselves.
#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Scalar,
    Array(usize),
    /// A loop's counter, whose name is its label too.
    Counter,
    /// A part of a table, to read.
    Slice,
}

impl Role {
    pub(super) fn is_mutable(self) -> bool {
        matches!(self, Self::Scalar | Self::Array(_))
    }
}

pub(super) struct Writer {
    pub(super) kind: Kind,
    pub(super) rng: Rng,
    pub(super) case: Case,
    /// The values in scope, which may be used again.
    pub(super) values: Vec<Value>,
    pub(super) variables: Vec<Variable>,
    /// How many more lines the expression at hand should get.
    pub(super) fuel: i32,
    /// The share of its inputs that are the same in every lane.
    pub(super) uniform_percent: u32,
    pub(super) functions: Functions,
    names: usize,
}

impl Writer {
    pub(super) fn new(kind: Kind, seed: u64, uniform_percent: u32) -> Self {
        let mut rng = Rng::with_seed(seed);
        let case = Case { seed: rng.u64(..), ..Case::default() };
        Self {
            kind,
            rng,
            case,
            values: Vec::new(),
            variables: Vec::new(),
            fuel: 0,
            uniform_percent,
            functions: Functions::default(),
            names: 0,
        }
    }

    pub(super) fn finish(mut self) -> Case {
        self.case.prune();
        self.case
    }

    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        edges::pick(&mut self.rng, choices)
    }

    pub(super) fn weighted<T: Copy>(&mut self, choices: &[(u32, T)]) -> T {
        let mut left = self.rng.u32(..choices.iter().map(|it| it.0).sum::<u32>());
        let is_it = |it: &&(u32, T)| left.checked_sub(it.0).map(|rest| left = rest).is_none();
        choices.iter().find(is_it).expect("the weights add up to more").1
    }

    fn number(&mut self) -> usize {
        self.names += 1;
        self.names - 1
    }

    pub(super) fn name(&mut self) -> String {
        format!("m{}", self.number())
    }

    /// A name for an inner function or type.
    pub(super) fn item_name(&mut self) -> String {
        format!("g{}", self.number())
    }

    pub(super) fn define(&mut self, name: &str, text: impl Into<String>) -> &mut Line {
        let line = self.statement(text, &[]);
        line.defines = Some(name.into());
        line
    }

    /// Writes a `let mut` with this text for its value.
    pub(super) fn declare(
        &mut self,
        ty: Type,
        role: Role,
        text: &str,
        operands: &[Value],
    ) -> Variable {
        let name = self.name();
        self.statement(format!("let mut {name} = {text};"), operands).declares = vec![name.clone()];
        self.variables.push_mut(Variable { name, ty, role }).clone()
    }

    /// Writes a `let`.
    pub(super) fn op(&mut self, ty: Type, text: impl Into<String>, operands: &[Value]) -> Value {
        let result = Value::Local(ty, self.number());
        let (text, operands) = (text.into(), operands.to_vec());
        self.case.body.push(Line { result: Some(result), text, operands, ..Line::default() });
        self.values.push(result);
        self.fuel -= 1;
        result
    }

    pub(super) fn statement(&mut self, text: impl Into<String>, operands: &[Value]) -> &mut Line {
        self.case.body.push_mut(Line {
            text: text.into(),
            operands: operands.to_vec(),
            ..Line::default()
        })
    }

    /// The lines that `write` writes, in a scope of their own.
    pub(super) fn block(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Line> {
        let (outer, values, variables) =
            (std::mem::take(&mut self.case.body), self.values.len(), self.variables.len());
        write(self);
        self.values.truncate(values);
        self.variables.truncate(variables);
        std::mem::replace(&mut self.case.body, outer)
    }

    pub(super) fn output(&mut self, output: Output) -> String {
        self.case.outputs.push(output);
        format!("y{}", self.case.outputs.len() - 1)
    }

    pub(super) fn store(&mut self, value: Value) {
        let value = if value.ty() == Type::Bool { self.convert(value, Type::U8) } else { value };
        if let Some(result) = self.functions.result().cloned() {
            return self.accumulate(&result, value);
        }
        let y = self.output(Output::own(value.ty(), 1));
        self.statement(format!("*{y} = $0;"), &[value]);
    }

    /// Lets every value of `value` count in a scalar variable.
    pub(super) fn accumulate(&mut self, Variable { name, ty, .. }: &Variable, value: Value) {
        let (value, factor) = (
            self.convert(value, *ty),
            ty.literal(ty.encode(if ty.is_float() { 0.5 } else { 3.0 })),
        );
        self.statement(format!("{name} = {name} * {factor} + $0;"), &[value]);
    }

    /// `a OPERATOR b`, or `a.METHOD(b)`.
    pub(super) fn binary(&mut self, a: Value, operator: &str, b: Value) -> Value {
        let commutes = ["+", "*", "&", "|", "^", "min", "max", "@min", "@max"].contains(&operator);
        let operands = if commutes && self.chance(30) { [b, a] } else { [a, b] };
        // A 16-bit float's own methods compare and select, where the trait's are one instruction.
        if let ("@min" | "@max", true) = (operator, a.ty().is_half() && self.chance(70)) {
            return self.op(a.ty(), format!("@Float::{}($0, $1)", &operator[1..]), &operands);
        }
        let is_method = operator.contains(char::is_alphabetic);
        let text =
            if is_method { format!("$0.{operator}($1)") } else { format!("$0 {operator} $1") };
        self.op(a.ty(), text, &operands)
    }

    /// [`Self::binary`] with one of several operators.
    pub(super) fn either(&mut self, a: Value, operators: &[&str], b: Value) -> Value {
        let operator = self.pick(operators);
        self.binary(a, operator, b)
    }

    /// [`Self::binary`] with a constant.
    pub(super) fn with(&mut self, a: Value, operator: &str, bits: u128) -> Value {
        let b = self.exactly(a.ty(), bits);
        self.binary(a, operator, b)
    }

    pub(super) fn shift(&mut self, a: Value, operator: &str, count: u32) -> Value {
        match count % a.ty().bits() {
            0 => a,
            count => self.op(a.ty(), format!("$0 {operator} {count}"), &[a]),
        }
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.op(a.ty(), "if $0 { $1 } else { $2 }", &[condition, a, b])
    }

    pub(super) fn convert(&mut self, value: Value, to: Type) -> Value {
        let from = value.ty();
        if from == to {
            return value;
        }
        if (from.is_half() || to.is_half()) && from.bits().max(to.bits()) == 128 {
            let step = self.convert(value, Type::integer(from.is_signed() || to.is_signed(), 64));
            return self.convert(step, to);
        }
        let text = match (from, to) {
            (Type::F32, Type::F16 | Type::Bf16) => format!("{to}::from_f32($0)"),
            (Type::F16 | Type::Bf16, Type::F32) => "$0.to_f32()".into(),
            _ if from.is_half() || to.is_half() || from == Type::Bool && to.is_float() => {
                "$0.cast()".into()
            }
            _ => format!("$0 as {to}"),
        };
        self.op(to, text, &[value])
    }
}
