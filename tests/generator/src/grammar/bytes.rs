//! Moving bytes and halves of words about.

use super::writer::Writer;
use crate::edges::ones;
use crate::program::{Type, Value};

impl Writer {
    /// Fields of a few values, each moved to a new place.
    pub(super) fn shuffle(&mut self, ty: Type) -> Value {
        let ty = if ty.bits() == 64 || ty.bits() == 16 && self.chance(50) {
            ty
        } else {
            Type::integer(ty.is_signed(), 32)
        };
        let sources = [(); 2].map(|()| {
            let from = if self.chance(65) {
                Type::integer(self.rng.bool(), ty.bits())
            } else {
                self.integer_type()
            };
            self.value(from)
        });
        if self.chance(15) {
            let [a, b] = sources.map(|it| self.convert(it, ty));
            let byte = |_| match self.rng.u8(..8) {
                0 => self.pick(&["0", "255"]).into(),
                n => format!("${}.to_le_bytes()[{}]", n % 2, self.rng.usize(..ty.bytes())),
            };
            let bytes = Vec::from_iter((0..ty.bytes()).map(byte)).join(", ");
            return self.op(ty, format!("{ty}::from_le_bytes([{bytes}])"), &[a, b]);
        }
        let (mut parts, mut place) = (Vec::new(), 0);
        while place < ty.bits() {
            let size =
                (self.pick(&[8, 8, 16, 16, 24]) * ty.bits().div_ceil(32)).min(ty.bits() - place);
            if parts.is_empty() || self.chance(85) {
                let source = self.pick(&sources);
                parts.push(self.field(source, ty, size, place));
            }
            place += size;
        }
        self.rng.shuffle(&mut parts);
        let operator = self.pick(&["|", "|", "|", "|", "+", "^"]);
        parts
            .into_iter()
            .reduce(|all, part| self.binary(all, operator, part))
            .expect("the first is kept")
    }

    /// The field may reach past the source's top, where a signed one has copies of its sign.
    fn field(&mut self, source: Value, ty: Type, size: u32, place: u32) -> Value {
        let offset = 8 * self.rng.u32(..source.ty().bits() / 8);
        let moved = self.shift(source, ">>", offset);
        let moved = if self.chance(20) {
            let narrow = Type::integer(self.rng.bool(), self.pick(&[8, 16]));
            self.convert(moved, narrow)
        } else {
            moved
        };
        let moved = self.convert(moved, ty);
        let (moved, mask) = if self.chance(25) {
            (moved, ones(size) << place)
        } else {
            (self.shift(moved, "<<", place), ones(size) << place)
        };
        if self.chance(8) { moved } else { self.with(moved, "&", mask) }
    }

    /// Bytes and halves that pass through narrow types of either sign, into and out of arithmetic.
    pub(super) fn subword(&mut self, ty: Type) -> Value {
        let wide = Type::integer(ty.is_signed(), self.pick(&[32, 32, 32, 16]));
        let (a, b) =
            (self.part(wide), if self.chance(35) { self.part(wide) } else { self.other(wide) });
        let mut result =
            if self.chance(15) { self.convert(a, Type::F32) } else { self.combined(a, b) };
        if result.ty().is_integer() && self.chance(30) {
            let place = 8 * self.rng.u32(..4);
            let size = self.pick(&[8, 16]);
            result = self.field(result, Type::U32, size, place);
        }
        result
    }

    fn part(&mut self, wide: Type) -> Value {
        let from = Type::integer(self.chance(60), self.pick(&[16, 16, 32]));
        // Straight from memory, the load itself would be narrowed.
        let mut value = if self.chance(75) { self.arithmetic(from) } else { self.value(from) };
        for _ in 0..self.rng.u8(1..3) {
            let count = 8 * self.rng.u32(1..(value.ty().bits() / 8).max(2));
            let operator = self.pick(&[">>", ">>", ">>", "<<"]);
            value = self.shift(value, operator, count);
            let narrow = Type::integer(self.chance(40), self.pick(&[16, 16, 8]));
            value = self.convert(value, narrow);
        }
        self.convert(value, wide)
    }

    /// Narrows several values in the same way, and packs them into a word.
    pub(super) fn pack(&mut self, _: Type) -> Value {
        let (bits, count) = self.pick(&[(8, 2), (8, 2), (8, 4), (16, 2), (16, 2), (4, 2)]);
        let from =
            self.weighted(&[(5, Type::I32), (2, Type::U32), (2, Type::Signed(16)), (2, Type::F32)]);
        let from = if from.bits() == bits { Type::I32 } else { from };
        let to = if bits * count <= 16 && self.chance(40) { Type::U16 } else { Type::U32 };
        let shift = (from.is_integer() && self.chance(60)).then(|| self.count(from));
        let (saturates, signed) = (self.chance(75), from.is_signed() && self.chance(40));
        let mut word = None;
        for place in 0..count {
            let mut part = self.value(from);
            if let Some(shift) = shift {
                part = self.binary(part, ">>", shift);
            }
            if from.is_float() {
                part = if saturates || bits < 16 {
                    self.convert(part, Type::Unsigned(bits.max(8)))
                } else {
                    let half = self.convert(part, Type::F16);
                    self.op(Type::U16, "$0.@to_bits()", &[half])
                };
            } else if saturates {
                let (low, high) =
                    if signed { (!ones(bits - 1), ones(bits - 1)) } else { (0, ones(bits)) };
                part = self.clamp(part, low, high);
            }
            part = self.convert(part, to);
            if signed || !saturates {
                part = self.with(part, "&", ones(bits));
            }
            part = self.shift(part, "<<", place * bits);
            word = Some(word.map_or(part, |word| self.binary(word, "|", part)));
        }
        word.expect("it has two parts or more")
    }
}
