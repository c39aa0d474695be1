//! Functions: variables, branches, loops, early exits and panics.

use super::Kind;
use super::writer::{Role, Variable, Writer};
use crate::program::{Line, Output, Type, Value};

impl Writer {
    pub(super) fn function(&mut self) {
        for _ in 0..self.rng.u8(1..4) {
            let (ty, name) = (self.any_type(), self.name());
            let start = self.other(ty);
            self.statement(format!("let mut {name} = $0;"), &[start]).declares = vec![name.clone()];
            self.variables.push(Variable { name, ty, role: Role::Scalar });
        }
        if self.chance(1) {
            self.sorted();
        } else if self.chance(45) {
            self.declare_array();
        }
        self.what_the_kind_is_for();
        if self.chance(40) {
            self.step(0);
        }
        if self.chance(70) {
            self.repeat(0)
        } else {
            self.branch(0)
        }
        if self.chance(40) {
            self.step(0);
        }
        self.variables.retain(|it| it.role.is_mutable());
        for Variable { name, ty, role } in self.variables.clone() {
            let y = self.output(Output::own(ty, if let Role::Array(len) = role { len } else { 1 }));
            self.statement(format!("*{y} = {name};"), &[]);
        }
    }

    fn what_the_kind_is_for(&mut self) {
        if self.kind == Kind::Loops {
            (0..self.rng.u8(1..3)).for_each(|_| self.declare_slice());
        }
        if self.can_call() {
            self.call();
        }
        if self.kind == Kind::Library {
            self.use_library();
        }
    }

    /// The steps that only some kinds have. Gives whether it wrote one.
    fn special_step(&mut self) -> bool {
        let kind = self.kind;
        match kind {
            Kind::Calls | Kind::Library if self.can_call() && self.chance(20) => self.call(),
            Kind::Library if self.chance(6) => self.use_library(),
            Kind::Loops if self.chance(30) => self.iterate(),
            _ => return false,
        }
        true
    }

    pub(super) fn loops(&self) -> Vec<String> {
        self.variables
            .iter()
            .filter(|it| it.role == Role::Counter)
            .map(|it| it.name.clone())
            .collect()
    }

    pub(super) fn steps(&mut self, depth: u32, most: u8) -> Vec<Line> {
        self.block(|this| (0..this.rng.u8(1..=most)).for_each(|_| this.step(depth + 1)))
    }

    pub(super) fn step(&mut self, depth: u32) {
        self.fuel = self.rng.i32(-2..4);
        if self.special_step() {
            return;
        }
        let loops = self.loops().len();
        match self.rng.u8(..100) {
            0..14 if depth < 3 => self.branch(depth),
            14..22 if depth < 2 && loops < 2 => self.repeat(depth),
            22..42 if loops > 0 => self.exit(),
            22..27 => self.exit(),
            42..45 if self.functions.result().is_none() => self.atomic(),
            45..48 => self.stored(),
            _ => self.assign(),
        }
    }

    /// Makes a value count in some variable.
    pub(super) fn keep(&mut self, value: Value) {
        let scalars =
            Vec::from_iter(self.variables.iter().filter(|it| it.role == Role::Scalar).cloned());
        let is_exact =
            |it: &&Variable| it.ty.is_integer() && it.ty.bits() >= value.ty().bits().min(32);
        let fitting = scalars
            .iter()
            .filter(|it| it.ty == value.ty() || value.ty().is_integer() && is_exact(it));
        match self.rng.choice(Vec::from_iter(fitting)) {
            Some(variable) => self.accumulate(variable, value),
            None => self.store(value),
        }
    }

    fn assign(&mut self) {
        let targets =
            Vec::from_iter(self.variables.iter().filter(|it| it.role.is_mutable()).cloned());
        let target = self.rng.choice(targets).expect("a function has a variable");
        let Variable { name, ty, role } = &target;
        if let Role::Array(len) = *role
            && self.chance(40)
        {
            return self.rearrange(name, *ty, len);
        }
        let mut value = match (self.rng.u8(..10), self.rng.choice(self.loops())) {
            (0..4, _) => self.rule(*ty),
            (4..7, Some(counter)) if ty.is_integer() => self.counted(&counter, *ty),
            _ => self.other(*ty),
        };
        value = self.convert(value, *ty);
        if self.chance(55) {
            let old = self.read(&target);
            value = self.combined(old, value);
        }
        if let Role::Array(len) = *role {
            let (index, operand) = self.index(len);
            self.statement(format!("{name}[{index}] = $1;"), &[operand, value]);
        } else {
            self.statement(format!("{name} = $0;"), &[value]);
        }
    }

    /// A loop's counter is uniform inside the loop, but not once lanes have left at different turns.
    fn counted(&mut self, counter: &str, ty: Type) -> Value {
        let mut count = self.op(ty, format!("{counter} as {ty}"), &[]);
        if self.chance(70) {
            let factor = self.rng.u128(..);
            count = self.with(count, "*", factor);
        }
        let mut other = self.ranged(ty, ty.bits() / 2, false);
        if self.chance(30) {
            other = self.shift(other, "<<", ty.bits() / 2);
        }
        self.either(count, &["^", "|", "+"], other)
    }

    pub(super) fn branch(&mut self, depth: u32) {
        let (text, operands, arms): (String, _, _) = match self.rng.u8(..10) {
            0..3 => ("if $0 $A".into(), vec![self.condition()], 1),
            3..6 => ("if $0 $A else $B".into(), vec![self.condition()], 2),
            6 => (
                "if $0 $A else if $1 $B else $C".into(),
                vec![self.condition(), self.condition()],
                3,
            ),
            _ => {
                let ty = self.integer_type();
                let (arms, text) = self.pick(&[
                    (3, "match $0 & 3 { 0 => $A 1 => $B _ => $C }"),
                    (4, "match $0 & 7 { 0 | 5 => $A 1 => $B 2..=4 => $C _ => $D }"),
                    (3, "match $0 { 0 => $A 1..=9 => $B 127 => $C _ => {} }"),
                    (3, "match $0.cmp(&8) { core::cmp::Ordering::Less => $A core::cmp::Ordering::Equal => $B _ => $C }"),
                ]);
                (text.into(), vec![self.value(ty)], arms)
            }
        };
        let blocks = (0..arms).map(|_| self.steps(depth, if arms > 2 { 1 } else { 2 })).collect();
        self.statement(text, &operands).blocks = blocks;
    }

    /// Every loop ends within a dozen turns, whatever its body does.
    pub(super) fn repeat(&mut self, depth: u32) {
        let (m, most) = (self.name(), self.rng.u32(2..12));
        let limit = if self.chance(25) {
            Value::Constant(Type::U32, most.into())
        } else {
            self.value(Type::U32)
        };
        if self.kind == Kind::Loops && self.chance(85) {
            return self.for_each(m, limit, depth);
        }
        let text = match self.rng.u8(..10) {
            0..3 => format!("'{m}: for {m} in 0..$0 % {} $A", most + 1),
            4 => format!("'{m}: for {m} in (0..=$0 & 7).rev() $A"),
            5 => format!("'{m}: for {m} in ($0 & 15..20).step_by(3) $A"),
            6 => format!(
                "{{ let mut left = $0; '{m}: while left != 0 {{ let {m} = left; left >>= 4; $A }} }}"
            ),
            3 | 8 => format!(
                "{{ let (mut {m}, mut left, mut more) = (0_u32, $0, true); '{m}: while more {{ {m} += 1; left >>= 3; more = left != 0; $A }} }}"
            ),
            7 => format!(
                "{{ let mut left = $0 & 0x8421_00c3; '{m}: while left != 0 {{ let {m} = left.trailing_zeros(); left &= left - 1; $A }} }}"
            ),
            _ => format!(
                "{{ let mut {m} = 0_u32; '{m}: loop {{ {m} += 1; if {m} > 11 {{ break; }} $A if {m} >= $0 & 15 {{ break; }} }} }}"
            ),
        };
        self.variables.push(Variable { name: m.clone(), ty: Type::U32, role: Role::Counter });
        let body = self.steps(depth, 3);
        self.variables.pop();
        let line = self.statement(text, &[limit]);
        (line.blocks, line.declares) = (vec![body], vec![m]);
    }

    fn exit(&mut self) {
        let condition = self.condition();
        let loops = self.loops();
        let text = match (self.rng.u8(..10), self.rng.choice(loops)) {
            (0..5, Some(label)) => format!("break '{label};"),
            (5..8, Some(label)) => format!("continue '{label};"),
            (n, _) if n % 2 == 0 => self.functions.exit(),
            _ => self.pick(&["#panic!();", "#unreachable!(\"no such state\");"]).into(),
        };
        let body = self.block(|this| {
            match this.rng.u8(..4) {
                0 | 1 => this.assign(),
                2 if text == "return;" => this.stored(),
                _ => {}
            }
            this.statement(text, &[]);
        });
        self.statement("if $0 $A", &[condition]).blocks = vec![body];
    }
}
