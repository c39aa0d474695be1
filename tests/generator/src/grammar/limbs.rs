//! Numbers of several words, and their carries.

use super::writer::Writer;
use crate::program::{Type, Value};

impl Writer {
    pub(super) fn limbs(&mut self, _: Type) -> Value {
        let word = self.weighted(&[(6, Type::U32), (3, Type::U64), (1, Type::U16)]);
        let wide = Type::Unsigned(2 * word.bits());
        let (name, operator) = self.pick(&[("add", "+"), ("add", "+"), ("sub", "-")]);
        match self.rng.u8(..10) {
            0..5 => {
                let (a, b) = (self.joined(word), self.joined(word));
                let result = self.binary(a, operator, b);
                let carry = match (self.chance(60), name) {
                    (true, _) => {
                        self.op(Type::Bool, format!("$0.overflowing_{name}($1).1"), &[a, b])
                    }
                    (false, "add") => self.op(Type::Bool, "$0 < $1", &[result, a]),
                    (false, _) => self.op(Type::Bool, "$0 < $1", &[a, b]),
                };
                self.store(carry);
                result
            }
            5..8 => {
                let mut carry = Value::Constant(Type::Bool, 0);
                for _ in 0..self.rng.u8(2..4) {
                    let (a, b) = (self.limb(word), self.limb(word));
                    let method = if name == "add" { "carrying_add" } else { "borrowing_sub" };
                    let limb = self.op(word, format!("$0.{method}($1, $2).0"), &[a, b, carry]);
                    carry = self.op(Type::Bool, format!("$0.{method}($1, $2).1"), &[a, b, carry]);
                    self.store(limb);
                }
                carry
            }
            _ => {
                let [a, b] = [(); 2].map(|()| self.ranged(wide, word.bits(), false));
                let mut sum = self.binary(a, "*", b);
                for _ in 0..self.rng.u8(..3) {
                    let addend = self.joined(word);
                    sum = self.binary(sum, operator, addend);
                }
                if self.chance(50) {
                    let low = self.convert(sum, word);
                    self.store(low);
                }
                let high = self.shift(sum, ">>", word.bits());
                self.convert(high, word)
            }
        }
    }

    /// An operation that is split into words, of which one operand's halves have different origins.
    pub(super) fn halves(&mut self, ty: Type) -> Value {
        let bits = if ty.bits() == 128 || self.chance(10) { 128 } else { 64 };
        let (wide, word) = (Type::integer(ty.is_signed(), bits), Type::Unsigned(bits / 2));
        let a = match self.rng.u8(..10) {
            0..3 => self.joined(word),
            3..5 => {
                let joined = if self.chance(60) {
                    self.ranged(wide, word.bits(), false)
                } else {
                    self.joined(word)
                };
                self.op(joined.ty(), "!$0", &[joined])
            }
            5..8 => {
                // Whatever the count, one half is zeros or copies of the sign.
                let ty = Type::integer(self.chance(75), bits);
                let (value, count) = (self.value(ty), self.value(Type::U32));
                let (top, operator) = self.pick(&[
                    (1 << (bits - 1), "|"),
                    (1 << (bits - 1), "|"),
                    (ty.mask() >> 1, "&"),
                ]);
                let value = if self.chance(75) { self.with(value, operator, top) } else { value };
                let (count, operator) = (
                    self.with(count, "|", word.bits().into()),
                    self.pick(&[">>", ">>", ">>", "<<"]),
                );
                self.binary(value, operator, count)
            }
            _ => self.partly_known(wide),
        };
        let (a, b) = (self.convert(a, wide), self.value(wide));
        self.either(a, &["|", "|", "|", "&", "^", "^", "+", "-"], b)
    }

    /// One that is often a sum or a difference itself.
    fn limb(&mut self, word: Type) -> Value {
        let a = self.other(word);
        if self.chance(60) {
            return a;
        }
        let b = self.value(word);
        self.either(b, &["+", "+", "-"], a)
    }

    /// A double word, of which either half may be missing.
    fn joined(&mut self, word: Type) -> Value {
        let wide = Type::Unsigned(2 * word.bits());
        let half = |this: &mut Self, shift| {
            let limb = this.limb(word);
            let limb = this.convert(limb, wide);
            this.shift(limb, "<<", shift)
        };
        match self.rng.u8(..10) {
            0..4 => half(self, 0),
            4 => half(self, word.bits()),
            5 | 6 => self.other(wide),
            _ => {
                let (high, low) = (half(self, word.bits()), half(self, 0));
                self.binary(high, "|", low)
            }
        }
    }
}
