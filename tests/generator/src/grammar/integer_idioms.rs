//! What kernels for pixels, hashes, checksums and fixed point are made of.

use super::writer::Writer;
use crate::edges::{self, ones};
use crate::program::{Type, Value};

impl Writer {
    fn accumulator(&mut self, ty: Type) -> Type {
        if ty.bits() == 64 || ty.bits() == 16 && self.chance(50) {
            ty
        } else {
            Type::integer(ty.is_signed(), 32)
        }
    }

    /// A sum of products of narrow values, or of their distances.
    pub(super) fn products(&mut self, ty: Type) -> Value {
        let ty = self.accumulator(ty);
        let bits = self.weighted(&[(10, 8), (4, 16), (3, 24), (1, 4), (1, 32)]).min(ty.bits());
        let signs = [ty.is_signed(), ty.is_signed() != self.chance(15)];
        let words = (self.chance(40) && bits < 24)
            .then(|| signs.map(|it| self.value(Type::integer(it, 32))));
        let is_distance = self.chance(12);
        let mut sum = self.chance(60).then(|| self.value(ty));
        for term in 0..self.pick(&[1, 2, 2, 2, 3, 4]) {
            let [a, b] = [0, 1].map(|side| match words {
                Some(words) => {
                    let (sign, place) =
                        (signs[side], if self.chance(85) { term } else { self.rng.u32(..4) });
                    let (up, down) = (32 - bits - place * bits % 32, 32 - bits);
                    let field = self.op(
                        Type::integer(sign, 32),
                        format!("$0 << {up} >> {down}"),
                        &[words[side]],
                    );
                    self.convert(field, ty)
                }
                None if side == 1 && self.chance(20) => {
                    let weight = self.rng.u128(1..=ones(bits));
                    self.exactly(ty, weight)
                }
                None => self.ranged(ty, bits, signs[side]),
            });
            let term = if is_distance {
                self.op(ty, "$0.abs_diff($1) as _", &[a, b])
            } else {
                self.binary(a, "*", b)
            };
            sum = Some(sum.map_or(term, |sum| {
                self.either(sum, &["+", "+", "+", "+", "+", "+", "+", "-", "^"], term)
            }));
        }
        sum.expect("it has a term or more")
    }

    /// Multiplies or blends channels, and scales the result back.
    pub(super) fn pixel(&mut self, ty: Type) -> Value {
        let ty = self.accumulator(ty);
        let bits = if ty.bits() > 16 { self.pick(&[8, 8, 8, 8, 10, 16]) } else { 8 };
        let [colour, alpha] = [(); 2].map(|()| self.ranged(ty, bits, false));
        let mut sum = self.binary(colour, "*", alpha);
        if self.chance(35) {
            let (full, back) = (self.exactly(ty, ones(bits)), self.ranged(ty, bits, false));
            let rest = self.binary(full, "-", alpha);
            let behind = self.binary(back, "*", rest);
            sum = self.binary(sum, "+", behind);
        }
        if self.chance(35) {
            let half = self.pick(&[1 << (bits - 1), ones(bits - 1), 1]);
            sum = self.with(sum, "+", half);
        }
        let scaled = match self.rng.u8(..5) {
            0 => self.with(sum, "/", ones(bits)),
            1 => self.shift(sum, ">>", bits),
            _ => {
                let part =
                    if self.chance(70) { self.shift(sum, ">>", bits) } else { self.followed(sum) };
                let part = self.convert(part, ty);
                let corrected = self.binary(sum, "+", part);
                self.shift(corrected, ">>", bits)
            }
        };
        if self.chance(50) {
            self.convert(scaled, Type::Unsigned(bits.next_power_of_two()))
        } else {
            scaled
        }
    }

    pub(super) fn hash(&mut self, ty: Type) -> Value {
        let ty = self.accumulator(ty).unsigned();
        let mut state = self.value(ty);
        for _ in 0..self.rng.u8(2..4) {
            let (odd, count) = (self.rng.u128(..) | 1, self.rng.u32(1..ty.bits()));
            state = match self.rng.u8(..5) {
                0 | 1 => {
                    let moved = self.pick(&[">>", ">>", "<<"]);
                    let moved = self.shift(state, moved, count);
                    self.either(state, &["^", "^", "+"], moved)
                }
                2 => self.binary(state, "rotate_left", Value::Constant(Type::U32, count.into())),
                3 => {
                    let byte = self.ranged(ty, 8, false);
                    let mixed = self.either(state, &["^", "+"], byte);
                    let factor = self.pick(&[31, 33, 0x0100_0193, odd]);
                    self.with(mixed, "*", factor)
                }
                _ => self.with(state, "*", odd),
            };
        }
        state
    }

    /// A step of Adler's sum, of the Internet's, or of a CRC.
    pub(super) fn checksum(&mut self, ty: Type) -> Value {
        let ty = self.accumulator(ty).unsigned();
        let half = ty.bits() / 2;
        let (state, data) = (self.value(ty), self.pick(&[8, half]));
        let data = self.ranged(ty, data, false);
        match self.rng.u8(..3) {
            0 => {
                let low = self.with(state, "&", ones(half));
                let sum = self.binary(low, "+", data);
                let below = self.pick(&[0, 4, 14]);
                self.with(sum, "%", ones(half) - below)
            }
            1 => {
                let sum = self.binary(state, "+", data);
                let (low, high) = (self.with(sum, "&", ones(half)), self.shift(sum, ">>", half));
                self.binary(low, "+", high)
            }
            _ => {
                let (mut crc, polynomial) = (self.binary(state, "^", data), self.constant(ty));
                let step = self.pick(&[
                    "$0 >> 1 ^ $1 & ($0 & 1).wrapping_neg()",
                    "if $0 & 1 != 0 { $0 >> 1 ^ $1 } else { $0 >> 1 }",
                ]);
                for _ in 0..self.rng.u8(1..4) {
                    crc = self.op(ty, step, &[crc, polynomial]);
                }
                crc
            }
        }
    }

    /// A widening product or sum that is rounded, scaled and perhaps saturated.
    pub(super) fn fixed_point(&mut self, ty: Type) -> Value {
        let (signed, size) = (ty.is_signed(), ty.bits().min(64));
        let wide = Type::integer(signed, 2 * size);
        let bits = if self.chance(70) { size } else { edges::width(&mut self.rng, size) };
        let a = self.ranged(wide, bits, signed);
        let b = if self.chance(25) {
            let factor = edges::value(&mut self.rng, ty) & ones(bits);
            self.exactly(wide, factor)
        } else {
            self.ranged(wide, bits, signed)
        };
        let mut value = self.either(a, &["*", "*", "*", "+", "-"], b);
        let scale = self.pick(&[size, size - 1, size / 2, 1]);
        match self.rng.u8(..4) {
            0 => value = self.with(value, "+", 1 << (scale - 1)),
            1 => {
                let addend = self.value(wide);
                value = self.binary(value, "+", addend);
            }
            _ => {}
        }
        value = self.shift(value, ">>", scale);
        if self.chance(35) {
            let high = ones(size - u32::from(signed));
            value = self.clamp(value, if signed { !high } else { 0 }, high);
        }
        if self.chance(70) { self.convert(value, Type::integer(signed, size)) } else { value }
    }
}
