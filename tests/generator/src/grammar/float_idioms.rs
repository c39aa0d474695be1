//! What kernels for graphics and for quantised networks do with floats.

use super::writer::Writer;
use crate::program::{Type, Value};

impl Writer {
    /// Arithmetic in a wider type than some of its operands, or than its result.
    pub(super) fn mixed_precision(&mut self, _: Type) -> Value {
        let (narrow, wide) = self.weighted(&[
            (8, (Type::F16, Type::F32)),
            (2, (Type::Bf16, Type::F32)),
            (1, (Type::F32, Type::F64)),
        ]);
        let [a, b, c] = [(); 3].map(|()| {
            let value = if self.chance(45) { self.float(narrow) } else { self.other(wide) };
            let value = self.convert(value, wide);
            self.signed_somehow(value, 10)
        });
        let mut result = if self.chance(45) {
            self.op(wide, "Number::mul_add($0, $1, $2)", &[a, b, c])
        } else {
            self.either(a, &["*", "*", "*", "*", "+", "+", "-", "-", "/"], b)
        };
        if self.chance(15) {
            result = self.clamp(result, 0, wide.encode(1.0));
        }
        if self.chance(70) { self.convert(result, narrow) } else { result }
    }

    pub(super) fn quantise(&mut self, ty: Type) -> Value {
        let ty = Type::integer(ty.is_signed(), self.pick(&[8, 8, 16, 32]));
        let float = self.float_type();
        let (value, scale) = (self.value(float), self.other(float));
        let mut value = self.binary(value, "*", scale);
        if self.chance(40) {
            let offset =
                if self.chance(50) { self.number_of(float, 0.5) } else { self.value(float) };
            value = self.binary(value, "+", offset);
        }
        if self.chance(60) {
            let name = self.pick(&["round", "round_ties_even", "floor"]);
            value = self.op(float, format!("Float::{name}($0)"), &[value]);
        }
        if self.chance(40) {
            let (low, high) = if ty.is_signed() { (-127.0, 127.0) } else { (0.0, 255.0) };
            value = self.clamp(value, float.encode(low), float.encode(high));
        }
        self.convert(value, ty)
    }

    pub(super) fn dequantise(&mut self, ty: Type) -> Value {
        let (bits, signed) = (self.pick(&[4, 8, 8, 8, 16, 24]), self.rng.bool());
        let integer = self.pick(&[Type::I32, Type::I32, Type::U32, Type::Signed(16)]);
        let mut level = self.ranged(integer, bits, signed);
        if self.chance(35) {
            let zero = self.ranged(integer, bits, signed);
            level = self.binary(level, "-", zero);
        }
        let (level, scale) = (self.convert(level, ty), self.other(ty));
        self.either(level, &["*", "*", "*", "+", "/"], scale)
    }

    pub(super) fn interpolate(&mut self, ty: Type) -> Value {
        let (a, b, t) = (self.value(ty), self.other(ty), self.value(ty));
        let one = self.number_of(ty, 1.0);
        let text = self.pick(&[
            "$0 + ($1 - $0) * $2",
            "$0 * ($3 - $2) + $1 * $2",
            "Number::mul_add($2, $1 - $0, $0)",
            "($0 + $3) * $1",
            "($0 + $0) - $1",
            "$0 * $0 - $1 * $2",
        ]);
        self.op(ty, text, &[a, b, t, one])
    }

    /// The part after the point, kept below one.
    pub(super) fn fraction(&mut self, ty: Type) -> Value {
        let value = self.float(ty);
        let mut part = self.op(ty, "$0 - Float::floor($0)", &[value]);
        if self.chance(75) {
            part = self.with(part, "@min", ty.encode(1.0) - 1);
        }
        if self.chance(50) {
            let is_nan = self.op(Type::Bool, "$0.is_nan()", &[value]);
            part = self.select(is_nan, value, part);
        }
        part
    }
}
