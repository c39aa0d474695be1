//! Types, and the operands that rules ask for.

use super::writer::{Role, Writer};
use crate::edges::{self, ones};
use crate::program::{Input, Source, Type, Value};

impl Writer {
    pub(super) fn integer_type(&mut self) -> Type {
        let bits = self.weighted(&[(12, 8), (20, 16), (45, 32), (20, 64), (3, 128)]);
        Type::integer(self.chance(45), bits)
    }

    pub(super) fn float_type(&mut self) -> Type {
        self.weighted(&[(55, Type::F32), (24, Type::F16), (7, Type::Bf16), (14, Type::F64)])
    }

    pub(super) fn any_type(&mut self) -> Type {
        if self.chance(30) { self.float_type() } else { self.integer_type() }
    }

    /// Any expression of the type.
    pub(super) fn value(&mut self, ty: Type) -> Value {
        if self.fuel > 0 && self.chance(50) {
            // The rule's own lines come after its operands', but count against them.
            self.fuel -= 3;
            let value = self.rule(ty);
            self.fuel += 1;
            self.convert(value, ty)
        } else {
            self.leaf(ty)
        }
    }

    /// A second operand, which is often a constant.
    pub(super) fn other(&mut self, ty: Type) -> Value {
        if self.chance(30) { self.constant(ty) } else { self.value(ty) }
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let fits = |it: &&super::writer::Variable| {
            it.ty.is_float() == ty.is_float() || it.role == Role::Counter
        };
        let variables = Vec::from_iter(self.variables.iter().filter(fits).cloned());
        if let Some(variable) = self.rng.choice(variables).filter(|_| self.chance(60)) {
            let value = self.read(&variable);
            return self.convert(value, ty);
        }
        let known = Vec::from_iter(self.values.iter().copied().filter(|it| it.ty() == ty));
        let again = if self.case.inputs.len() > 5 { 85 } else { 25 };
        if !known.is_empty() && self.chance(again) {
            self.pick(&known)
        } else if ty.is_integer() && self.uniform_percent < 100 && self.chance(7) {
            Value::Id(ty)
        } else if self.chance(3) {
            self.constant(ty)
        } else {
            let source = self.source();
            let value = Value::Input(ty, self.input(ty, 1, source), None);
            self.values.push(value);
            value
        }
    }

    pub(super) fn source(&mut self) -> Source {
        if self.chance(self.uniform_percent) {
            self.pick(&[Source::Argument, Source::Uniform])
        } else {
            Source::Lane
        }
    }

    pub(super) fn input(&mut self, ty: Type, len: usize, source: Source) -> usize {
        self.case.inputs.push(Input { ty, len, source });
        self.case.inputs.len() - 1
    }

    pub(super) fn exactly(&mut self, ty: Type, bits: u128) -> Value {
        self.case.constants.push((ty, bits & ty.mask()));
        Value::Constant(ty, bits & ty.mask())
    }

    pub(super) fn number_of(&mut self, ty: Type, number: f64) -> Value {
        self.exactly(ty, ty.encode(number))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Value {
        let earlier =
            Vec::from_iter(self.case.constants.iter().filter(|it| it.0 == ty).map(|it| it.1));
        let bits = if !earlier.is_empty() && self.chance(20) {
            self.pick(&earlier)
        } else if ty.is_float() && self.chance(45) {
            // Those that instructions hold inline, and some that they do not.
            ty.encode(self.pick(&[
                0.0,
                -0.0,
                1.0,
                -1.0,
                0.5,
                2.0,
                -2.0,
                4.0,
                6.0,
                0.1,
                255.0,
                1.0 / 255.0,
            ]))
        } else {
            edges::value(&mut self.rng, ty)
        };
        self.exactly(ty, bits)
    }

    /// An integer of which the compiler can tell that it fits in so many bits.
    pub(super) fn ranged(&mut self, ty: Type, bits: u32, signed: bool) -> Value {
        if bits >= ty.bits() {
            return self.value(ty);
        }
        let (inner, spare) = (Type::integer(signed, ty.bits()), ty.bits() - bits);
        let value = if [8, 16, 32, 64].contains(&bits) && self.chance(65) {
            self.value(Type::integer(signed, bits))
        } else {
            let whole = self.value(inner);
            match (self.rng.u8(..10), signed) {
                (0..4, _) => self.shift(whole, ">>", spare),
                (4..7, false) => self.with(whole, "&", ones(bits)),
                (7..9, false) => {
                    let field = self.field_offset(spare);
                    let moved = self.shift(whole, ">>", field);
                    self.with(moved, "&", ones(bits))
                }
                (_, false) => self.with(whole, "min", ones(bits)),
                (4..9, true) => {
                    let field = self.field_offset(spare);
                    let moved = self.shift(whole, "<<", spare - field);
                    self.shift(moved, ">>", spare)
                }
                (_, true) => self.clamp(whole, !ones(bits - 1), ones(bits - 1)),
            }
        };
        self.convert(value, ty)
    }

    fn field_offset(&mut self, most: u32) -> u32 {
        let offset = self.rng.u32(..=most);
        if self.chance(75) { offset / 8 * 8 } else { offset }
    }

    /// An integer with some of its bits known.
    pub(super) fn partly_known(&mut self, ty: Type) -> Value {
        let bits = edges::width(&mut self.rng, ty.bits() - 1);
        let signed = ty.is_signed() != self.chance(15);
        let kind = self.rng.u8(..10);
        if kind < 6 {
            return self.ranged(ty, bits, signed);
        }
        let value =
            if kind < 8 { self.ranged(ty, ty.bits() - bits, false) } else { self.value(ty) };
        match kind {
            6 => self.shift(value, "<<", bits),
            7 => self.op(ty, "!$0", &[value]),
            _ => {
                let set = self.pick(&[!ones(bits), 1 << (ty.bits() - 1), ones(bits)]);
                self.with(value, "|", set)
            }
        }
    }

    /// A number of bits to shift a value of the type by.
    pub(super) fn count(&mut self, ty: Type) -> Value {
        let bits = ty.bits();
        if self.chance(55) {
            let any = self.rng.u32(1..bits);
            let count = self.pick(&[any, any, (any / 8 * 8).max(1), bits / 2, bits - 1]);
            return Value::Constant(Type::U32, count.into());
        }
        let count = self.value(Type::U32);
        match self.rng.u8(..6) {
            0 | 1 => count,
            2 => self.with(count, "&", (bits - 1).into()),
            3 => self.with(count, "&", (bits / 2 - 1).into()),
            4 => self.with(count, "|", (bits / 2).into()),
            _ => self.shift(count, "<<", 3),
        }
    }

    /// In any of the ways that people write it.
    pub(super) fn clamp(&mut self, value: Value, low: u128, high: u128) -> Value {
        let ty = value.ty();
        let (low, high) = (self.exactly(ty, low), self.exactly(ty, high));
        let [min, max] = if ty.is_float() { ["@min", "@max"] } else { ["min", "max"] };
        match self.rng.u8(..8) {
            0..2 => self.op(ty, "$0.clamp($1, $2)", &[value, low, high]),
            2..5 => {
                let raised = self.binary(value, max, low);
                self.binary(raised, min, high)
            }
            5..7 => {
                let lowered = self.binary(value, min, high);
                self.binary(lowered, max, low)
            }
            _ => self.op(
                ty,
                "if $0 < $1 { $1 } else if $0 > $2 { $2 } else { $0 }",
                &[value, low, high],
            ),
        }
    }
}
