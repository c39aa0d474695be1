//! Comparisons and selects.

use super::writer::Writer;
use crate::program::{Type, Value};

impl Writer {
    pub(super) fn condition(&mut self) -> Value {
        let earlier =
            Vec::from_iter(self.values.iter().copied().filter(|it| it.ty() == Type::Bool));
        if !earlier.is_empty() && self.chance(20) {
            return self.pick(&earlier);
        }
        if self.chance(12) {
            let ty = self.pick(&[Type::U32, Type::U32, Type::I32, Type::U64]);
            let (bits, test) = (self.masked(ty), self.pick(&["$0 != 0", "$0 == 0"]));
            return self.op(Type::Bool, test, &[bits]);
        }
        let ty = self.any_type();
        let a = self.value(ty);
        let first = if self.chance(25) {
            let floats = [
                "$0.is_nan()",
                "!$0.is_nan()",
                "$0.is_finite()",
                "$0.is_infinite()",
                "$0.is_normal()",
                "$0.@is_sign_negative()",
            ];
            let integers = ["$0 == 0", "$0 != 0", "$0 & 1 != 0", "$0 & 12 == 4", "$0 > 0"];
            let text = self.pick(if ty.is_float() { &floats[..] } else { &integers });
            self.op(Type::Bool, text, &[a])
        } else {
            let b = self.other(ty);
            self.compare(a, b)
        };
        if self.chance(82) {
            return first;
        }
        let second = if self.chance(50) {
            let b = self.other(ty);
            self.compare(a, b)
        } else {
            self.condition()
        };
        self.either(first, &["&&", "||", "&", "|", "^"], second)
    }

    pub(super) fn compare(&mut self, a: Value, b: Value) -> Value {
        // With NaN, a negation is no other comparison.
        let all = [
            "$0 < $1",
            "$0 <= $1",
            "$0 > $1",
            "$0 >= $1",
            "$0 == $1",
            "$0 != $1",
            "$0 < $1 || $0 > $1",
        ];
        let text = self.pick(&all[..if a.ty().is_float() { 7 } else { 6 }]);
        let text =
            if a.ty().is_float() && self.chance(30) { format!("!({text})") } else { text.into() };
        self.op(Type::Bool, text, &[a, b])
    }

    pub(super) fn choice(&mut self, ty: Type) -> Value {
        let (a, b) = (self.value(ty), self.other(ty));
        let condition = if self.chance(35) { self.compare(a, b) } else { self.condition() };
        let (a, b) = if ty.is_float() {
            (self.signed_somehow(a, 20), self.signed_somehow(b, 20))
        } else {
            (a, b)
        };
        if self.chance(50) { self.select(condition, a, b) } else { self.select(condition, b, a) }
    }

    /// Compares with a constant, which is also one of the results.
    pub(super) fn threshold(&mut self, ty: Type) -> Value {
        let (value, limit) = (self.value(ty), self.constant(ty));
        let condition = self.compare(value, limit);
        let other = if self.chance(30) { value } else { self.other(ty) };
        if self.chance(50) {
            self.select(condition, other, limit)
        } else {
            self.select(condition, limit, other)
        }
    }

    /// A condition as a number or a mask.
    pub(super) fn truth(&mut self, ty: Type) -> Value {
        let condition = self.condition();
        let mut number = self.convert(condition, ty);
        if self.chance(35) {
            number = self.op(ty, "$0.wrapping_neg()", &[number]);
        }
        let value = self.value(ty);
        self.either(value, &["+", "+", "-", "-", "&", "|", "^"], number)
    }
}
