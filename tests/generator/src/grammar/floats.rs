//! Single operations on floats, each of which has one right result.

use super::writer::Writer;
use crate::edges;
use crate::program::{Type, Value};

impl Writer {
    /// Instructions take signs as modifiers of their operands, which folds must carry along.
    pub(super) fn signed_somehow(&mut self, value: Value, percent: u32) -> Value {
        if !self.chance(percent) {
            return value;
        }
        let text =
            self.pick(&["-$0", "-$0", "Float::abs($0)", "Float::abs($0)", "-Float::abs($0)"]);
        let text = if value.ty().is_half() {
            text.into()
        } else {
            text.replace("Float::abs($0)", "$0.abs()")
        };
        self.op(value.ty(), text, &[value])
    }

    pub(super) fn float(&mut self, ty: Type) -> Value {
        let value = self.value(ty);
        self.signed_somehow(value, 15)
    }

    pub(super) fn float_arithmetic(&mut self, ty: Type) -> Value {
        let (a, b) = (self.float(ty), self.other(ty));
        let (a, b) = if self.chance(30) { (b, a) } else { (a, b) };
        let operator = self.weighted(&[(10, "+"), (8, "-"), (12, "*"), (4, "/"), (1, "%")]);
        let result = self.binary(a, operator, b);
        self.signed_somehow(result, 10)
    }

    pub(super) fn fused(&mut self, ty: Type) -> Value {
        let operands = [self.float(ty), self.other(ty), self.other(ty)];
        // The second must not be fused.
        let text = self.pick(&[
            "Number::mul_add($0, $1, $2)",
            "Number::mul_add($0, $1, -$2)",
            "$0 * $1 + $2",
        ]);
        let result = self.op(ty, text, &operands);
        self.signed_somehow(result, 15)
    }

    pub(super) fn float_function(&mut self, ty: Type) -> Value {
        let value = self.float(ty);
        match self.rng.u8(..10) {
            0 | 1 => self.signed_somehow(value, 100),
            2 | 3 => {
                let sign_ty = if self.chance(25) { self.float_type() } else { ty };
                let sign = self.value(sign_ty);
                let sign = self.convert(sign, ty);
                let value = if self.chance(25) { self.constant(ty) } else { value };
                self.binary(value, "@copysign", sign)
            }
            4 => self.op(ty, "$0.signum()", &[value]),
            _ => {
                let name = self.pick(&[
                    "floor",
                    "ceil",
                    "trunc",
                    "round",
                    "round_ties_even",
                    "fract",
                    "sqrt",
                    "recip",
                    "rsqrt",
                ]);
                self.op(ty, format!("Float::{name}($0)"), &[value])
            }
        }
    }

    pub(super) fn extreme(&mut self, ty: Type) -> Value {
        let a = if self.chance(55) { self.float_arithmetic(ty) } else { self.float(ty) };
        let b = if self.chance(45) { self.signed_somehow(a, 100) } else { self.other(ty) };
        let result = match self.rng.u8(..10) {
            0 => self.either(a, &["min_or_nan", "max_or_nan"], b),
            1 => {
                let c = self.other(ty);
                let text = self.pick(&[
                    "$0.@min($1).@max($0.@max($1).@min($2))",
                    "$0.@max($1).@max($2)",
                    "$0.@min($1).@max($2)",
                ]);
                self.op(ty, text, &[a, b, c])
            }
            _ => self.either(a, &["@min", "@max"], b),
        };
        self.signed_somehow(result, 15)
    }

    pub(super) fn float_clamp(&mut self, ty: Type) -> Value {
        let value = match self.rng.u8(..10) {
            0..4 => self.extreme(ty),
            4..6 => self.float_arithmetic(ty),
            6 | 7 => {
                let value = self.float_arithmetic(ty);
                let mirrored = self.signed_somehow(value, 100);
                self.either(value, &["@max", "@max", "@min"], mirrored)
            }
            _ => self.float(ty),
        };
        let mut any = [(); 2]
            .map(|()| ty.decode(edges::value(&mut self.rng, ty)))
            .map(|it| if it.is_nan() { 0.0 } else { it });
        any.sort_by(f64::total_cmp);
        let [low, high] = self.weighted(&[
            (5, [0.0, 1.0]),
            (1, [-1.0, 1.0]),
            (1, [0.0, 6.0]),
            (1, [0.0, 255.0]),
            (3, any),
        ]);
        let result = self.clamp(value, ty.encode(low), ty.encode(high));
        self.signed_somehow(result, 20)
    }

    pub(super) fn reinterpreted(&mut self, ty: Type) -> Value {
        let bits = if self.chance(50) {
            let (float, other) = (self.value(ty), self.other(ty.unsigned()));
            let bits = self.op(ty.unsigned(), "$0.@to_bits()", &[float]);
            let sign = 1 << (ty.bits() - 1);
            let mask = self.pick(&[sign, sign - 1]);
            let other = if self.chance(50) { self.exactly(ty.unsigned(), mask) } else { other };
            self.either(bits, &["&", "|", "^", "+"], other)
        } else {
            self.value(ty.unsigned())
        };
        self.op(ty, format!("{ty}::from_bits($0)"), &[bits])
    }

    pub(super) fn float_bits(&mut self, _: Type) -> Value {
        let ty = self.float_type();
        let value = self.float(ty);
        self.op(ty.unsigned(), "$0.@to_bits()", &[value])
    }
}
