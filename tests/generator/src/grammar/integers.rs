//! Single operations on integers.

use super::writer::Writer;
use crate::edges::{self, ones};
use crate::program::{Type, Value};

const OPERATORS: &[&str] = &["+", "+", "+", "-", "-", "*", "*", "&", "|", "|", "^", "min", "max"];

impl Writer {
    /// A cheap operation on two values of any one type.
    pub(super) fn combined(&mut self, a: Value, b: Value) -> Value {
        let for_floats: &[&str] = &["+", "+", "-", "*", "*", "@min", "@max"];
        self.either(a, if a.ty().is_float() { for_floats } else { OPERATORS }, b)
    }

    pub(super) fn arithmetic(&mut self, ty: Type) -> Value {
        let (a, b) = (self.value(ty), self.other(ty));
        if self.chance(10) { self.combined(b, a) } else { self.combined(a, b) }
    }

    /// Half of a wide operation often folds away once some bits are known.
    pub(super) fn known_bits_arithmetic(&mut self, ty: Type) -> Value {
        let ty = if self.chance(30) { Type::integer(self.rng.bool(), 64) } else { ty };
        let mut a = self.partly_known(ty);
        if self.chance(40) {
            a = self.shift_of(a);
        }
        let b = if self.chance(40) { self.partly_known(ty) } else { self.value(ty) };
        self.either(a, &["+", "-", "*", "*", "&", "|", "|", "^", "min", "max"], b)
    }

    pub(super) fn shifted(&mut self, ty: Type) -> Value {
        let value = self.value(ty);
        if self.chance(85) {
            return self.shift_of(value);
        }
        let (low, count) = (self.value(ty), self.count(ty));
        let bits = ty.bits();
        let funnel = format!("$0 << ($2 % {bits}) | $1 >> 1 >> (!$2 % {bits})");
        let text = self.pick(&[
            &funnel,
            &funnel,
            "$0.unbounded_shl($2) | $1",
            "$0.checked_shr($2).unwrap_or($1)",
        ]);
        self.op(ty, text, &[value, low, count])
    }

    pub(super) fn shift_of(&mut self, value: Value) -> Value {
        let count = self.count(value.ty());
        let operator =
            self.weighted(&[(6, ">>"), (3, "<<"), (1, "rotate_left"), (1, "rotate_right")]);
        self.binary(value, operator, count)
    }

    pub(super) fn bit_operation(&mut self, ty: Type) -> Value {
        let value = self.value(ty);
        let counts =
            ["count_ones", "leading_zeros", "trailing_zeros", "leading_ones", "trailing_ones"];
        let any = [
            "!$0",
            "$0.wrapping_neg()",
            "$0.swap_bytes()",
            "$0.reverse_bits()",
            "$0 & $0 - 1",
            "$0.pow(3)",
        ];
        let signed = [
            "$0.wrapping_abs()",
            "$0.wrapping_abs()",
            "$0.saturating_abs()",
            "$0.signum()",
            "$0.saturating_neg()",
        ];
        let unsigned = [
            "$0.checked_next_power_of_two().unwrap_or(0)",
            "$0.swap_bytes()",
            "$0.is_power_of_two() as _",
        ];
        let (ty, text) = match self.rng.u8(..20) {
            0..6 => (Type::U32, format!("$0.{}()", self.pick(&counts))),
            6 => {
                (Type::U32, self.pick(&["#$0.ilog2()", "$0.checked_ilog2().unwrap_or(!0)"]).into())
            }
            7..15 => (ty, self.pick(&any).into()),
            _ => (ty, self.pick(if ty.is_signed() { &signed[..] } else { &unsigned }).into()),
        };
        self.op(ty, text, &[value])
    }

    pub(super) fn overflow(&mut self, ty: Type) -> Value {
        let (a, b) = (self.value(ty), self.other(ty));
        let name = self.pick(&["add", "add", "sub", "sub", "mul"]);
        match self.rng.u8(..12) {
            0..5 => self.binary(a, &format!("saturating_{name}"), b),
            5 | 6 => {
                let fallback = self.other(ty);
                self.op(ty, format!("$0.checked_{name}($1).unwrap_or($2)"), &[a, b, fallback])
            }
            7 => self.op(ty, format!("#$0.checked_{name}($1).unwrap()"), &[a, b]),
            8 => self.op(ty.unsigned(), "$0.abs_diff($1)", &[a, b]),
            9 => self.binary(a, "midpoint", b),
            _ => {
                let result = self.op(ty, format!("$0.overflowing_{name}($1).0"), &[a, b]);
                self.store(result);
                self.op(Type::Bool, format!("$0.overflowing_{name}($1).1"), &[a, b])
            }
        }
    }

    /// A tree of bitwise operations that uses its own nodes again.
    pub(super) fn logic(&mut self, ty: Type) -> Value {
        let mut nodes = vec![self.value(ty), self.value(ty), self.other(ty)];
        let mut last = nodes[0];
        for _ in 0..self.rng.u8(2..7) {
            let mut other = self.pick(&nodes);
            if self.chance(20) {
                other = self.op(ty, "!$0", &[other]);
            }
            let first = if self.chance(70) { last } else { self.pick(&nodes) };
            last = self.either(first, &["&", "|", "^"], other);
            nodes.push(last);
        }
        last
    }

    /// A value, often the id, and a mask that is no constant.
    pub(super) fn masked(&mut self, ty: Type) -> Value {
        let value = if self.uniform_percent < 100 && self.chance(55) {
            Value::Id(ty)
        } else {
            self.value(ty)
        };
        let mask = if self.chance(60) {
            let (bits, count) = (self.value(ty), self.pick(&[1, 2, 3, 4, 5, 6, 6, 6, 7]));
            self.shift(bits, "<<", count)
        } else {
            let count = self.count(ty);
            let text = self.pick(&["(1 << $0) - 1", "!0 << $0", "1 << $0"]);
            self.op(ty, text, &[count])
        };
        self.either(value, &["&", "&", "&", "|", "^"], mask)
    }

    pub(super) fn bounded(&mut self, ty: Type) -> Value {
        let value = self.value(ty);
        if self.chance(25) {
            let (b, c) = (self.value(ty), self.other(ty));
            let text = self.pick(&[
                "$0.min($1).max($0.max($1).min($2))",
                "$0.max($1).min($2)",
                "$0.min($1).min($2)",
                "#$0.clamp($1, $2)",
            ]);
            return self.op(ty, text, &[value, b, c]);
        }
        let bits = edges::width(&mut self.rng, ty.bits() - 1);
        let mut ends = match self.rng.u8(..3) {
            0 => [0, ones(bits)],
            1 if ty.is_signed() => [!ones(bits - 1) & ty.mask(), ones(bits - 1)],
            _ => [(); 2].map(|()| edges::value(&mut self.rng, ty)),
        };
        ends.sort_by_key(|&end| end ^ u128::from(ty.is_signed()) << (ty.bits() - 1));
        self.clamp(value, ends[0], ends[1])
    }
}
