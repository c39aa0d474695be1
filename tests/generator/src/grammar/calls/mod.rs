//! Inner functions, which call themselves and each other.
//!
//! Each takes a `depth`, makes no call if that is 0, and passes a smaller one on.

mod callees;
mod signature;
mod sites;

use super::writer::{Role, Variable, Writer};
use crate::program::Value;
use signature::{Extra, Signature};

#[derive(Clone)]
struct Function {
    name: String,
    signature: Signature,
}

/// The inner function that is being written.
struct Caller {
    /// The parameter that it works on, and returns.
    result: Variable,
    returned: String,
    /// The name and type of the closure that it was given.
    closure: Option<Variable>,
    /// How many of the functions it may call. Without itself and the later ones, there is no cycle.
    reach: usize,
    calls: u32,
    calls_in_a_loop: bool,
}

#[derive(Default)]
pub(super) struct Functions {
    all: Vec<Function>,
    caller: Option<Caller>,
}

impl Functions {
    /// Where results go inside an inner function, which has no outputs.
    pub(super) fn result(&self) -> Option<&Variable> {
        self.caller.as_ref().map(|caller| &caller.result)
    }

    pub(super) fn exit(&self) -> String {
        self.caller.as_ref().map_or("return;".into(), |it| format!("return {};", it.returned))
    }
}

impl Writer {
    pub(super) fn with_inner_functions(&mut self) {
        let signatures = [Signature::new(self), Signature::new(self)];
        for _ in 0..self.weighted(&[(2, 1), (4, 2), (3, 3), (1, 4)]) {
            let signature = signatures[usize::from(self.chance(25))].clone();
            let name = self.item_name();
            self.functions.all.push(Function { name, signature });
        }
        for signature in &signatures {
            self.define_objects(signature);
        }
        for n in 0..self.functions.all.len() {
            let reach = self.weighted(&[(6, self.functions.all.len()), (1, n + 1), (2, n)]);
            self.inner_function(n, reach);
        }
        self.function();
    }

    fn inner_function(&mut self, n: usize, reach: usize) {
        let Function { name, signature } = self.functions.all[n].clone();
        let names = [(); 3].map(|()| self.name());
        let variable = |n: usize, ty, role| Variable { name: names[n].clone(), ty, role };
        let result = variable(0, signature.ty, Role::Scalar);
        let mut parameters = vec![result.clone(), variable(1, signature.second, Role::Scalar)];
        let mut closure = None;
        match signature.extra {
            Extra::Nothing => {}
            Extra::Borrowed(ty, len) | Extra::Copied(ty, len) => {
                parameters.push(variable(2, ty, Role::Array(len)));
            }
            Extra::Closure => closure = Some(variable(2, signature.ty, Role::Scalar)),
        }
        let returned = signature.wrapped(&result.name);
        let text = format!(
            "{}fn {name}({}) -> {} {{ $X $A {returned} }}",
            self.weighted(&[(6, ""), (1, "$+[inline(never)] "), (1, "$+[cold] ")]),
            signature.parameters(&names),
            signature.result(),
        );
        let caller = Caller { result, returned, closure, reach, calls: 0, calls_in_a_loop: false };
        self.functions.caller = Some(caller);
        let body = self.block(|this| {
            this.variables.extend(parameters);
            this.inner_body();
        });
        self.functions.caller = None;
        let line = self.define(&name, text);
        (line.blocks, line.declares) = (vec![body], names.into());
    }

    fn inner_body(&mut self) {
        // One that ends with its call becomes a loop.
        let ends_with_call = self.chance(12);
        if self.chance(50) {
            self.declare_array();
        }
        for _ in 0..self.rng.u8(..3) {
            self.fuel = 1;
            let ty = self.any_type();
            let start = self.value(ty);
            self.declare(ty, Role::Scalar, "$0", &[start]);
        }
        self.fuel = 2;
        let truth = self.chance(30).then(|| self.condition());
        for _ in 0..self.rng.u8(1..3) {
            match self.rng.u8(..10) {
                0..2 => self.repeat(1),
                2 => self.branch(1),
                3..7 => self.step(1),
                _ => {}
            }
            if !ends_with_call && self.can_call() {
                self.call();
            }
        }
        // All that is read here has had to outlast the calls.
        if let Some(truth) = truth {
            self.store(truth);
        }
        for variable in self.variables.clone().iter().skip(1) {
            let value = self.read(variable);
            self.store(value);
        }
        self.call_closure();
        if ends_with_call && self.can_call() {
            self.last_call();
        }
    }

    fn call_closure(&mut self) {
        if let Some(closure) = self.functions.caller.as_ref().and_then(|it| it.closure.clone()) {
            let argument: Value = self.value(closure.ty);
            let value = self.op(closure.ty, format!("{}($0)", closure.name), &[argument]);
            self.store(value);
        }
    }
}
