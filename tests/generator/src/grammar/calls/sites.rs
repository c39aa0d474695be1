//! Calls. Their operands are the depth, two arguments, and a number that picks the callee.

use super::signature::{Extra, Signature};
use crate::grammar::writer::{Role, Variable, Writer};
use crate::program::{Type, Value};

impl Writer {
    /// The limits here and in [`Self::depth`] keep a work-item to some hundreds of calls.
    pub(in crate::grammar) fn can_call(&self) -> bool {
        let loops = self.loops().len();
        match &self.functions.caller {
            Some(caller) => {
                caller.reach > 0
                    && caller.calls < 4
                    && loops + usize::from(caller.calls_in_a_loop) < 2
            }
            None => !self.functions.all.is_empty() && loops < 2,
        }
    }

    fn depth(&mut self) -> &'static str {
        let is_in_a_loop = !self.loops().is_empty();
        let Some(caller) = &mut self.functions.caller else {
            return if is_in_a_loop { "$0 % 3" } else { "$0 % 10" };
        };
        caller.calls += 1;
        caller.calls_in_a_loop |= is_in_a_loop;
        match caller.calls {
            1 if !is_in_a_loop => "depth - 1",
            2 if !is_in_a_loop => "depth / 3",
            _ => "depth / 8",
        }
    }

    pub(in crate::grammar) fn call(&mut self) {
        let (value, lent) = self.call_value();
        self.keep(value);
        if let Some(lent) = lent {
            let value = self.read(&lent);
            self.keep(value);
        }
    }

    pub(super) fn last_call(&mut self) {
        let (value, _) = self.call_value();
        if let Some(Variable { name, ty, .. }) = self.functions.result().cloned() {
            let value = self.convert(value, ty);
            self.statement(format!("{name} = $0;"), &[value]);
        }
    }

    /// The result, and the array that the callee may have changed.
    fn call_value(&mut self) -> (Value, Option<Variable>) {
        let reach = self.functions.caller.as_ref().map_or(self.functions.all.len(), |it| it.reach);
        let reached = self.functions.all[..reach].to_vec();
        let signature = reached[self.rng.usize(..reach)].signature.clone();
        let targets = reached.into_iter().filter(|it| it.signature == signature).map(|it| it.name);
        let callee = self.callee(&signature, &Vec::from_iter(targets));

        self.fuel = self.rng.i32(-2..2);
        let (depth, is_inner) = (self.depth(), self.functions.caller.is_some());
        let types = [Type::U32, signature.ty, signature.second, Type::U32];
        let operands = std::array::from_fn::<_, 4, _>(|n| match n {
            0 if is_inner => Value::Constant(Type::U32, 0),
            0 if self.chance(12) => Value::Constant(Type::U32, self.rng.u128(1..10)),
            _ => self.value(types[n]),
        });
        let (extra, lent) = self.extra(&signature);
        let mut text = signature.unwrapped(&format!("{callee}(x, {depth}, $1, $2, {extra})"));
        if is_inner {
            text = format!("if depth > 0 {{ {text} }} else {{ $1 }}");
        }
        (self.op(signature.ty, text, &operands), lent)
    }

    fn extra(&mut self, signature: &Signature) -> (String, Option<Variable>) {
        match signature.extra {
            Extra::Nothing => ("()".into(), None),
            Extra::Borrowed(ty, len) => {
                let array = self.array_of(ty, len);
                (format!("&mut {}", array.name), Some(array))
            }
            Extra::Copied(ty, len) => (format!("{}.clone()", self.array_of(ty, len).name), None),
            Extra::Closure => {
                let given = self.functions.caller.as_ref().and_then(|it| it.closure.clone());
                let given = given.filter(|it| it.ty == signature.ty);
                let operator = self.pick(&["+", "-", "*"]);
                let text = match (given, self.rng.u8(..4)) {
                    (Some(given), 0) => given.name,
                    (Some(given), _) => format!("&|it| {}(it {operator} $1) + $1", given.name),
                    (None, _) => format!("&|it| it {operator} $1"),
                };
                (text, None)
            }
        }
    }

    fn array_of(&mut self, ty: Type, len: usize) -> Variable {
        let fitting = self.variables.iter().filter(|it| it.ty == ty && it.role == Role::Array(len));
        match self.rng.choice(Vec::from_iter(fitting.cloned())).filter(|_| self.chance(50)) {
            Some(array) => array,
            None => {
                let start = self.value(ty);
                self.declare(ty, Role::Array(len), &format!("[$0; {len}]"), &[start])
            }
        }
    }
}
