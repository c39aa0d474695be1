//! Division and remainder, which GPUs lack and compilers narrow.

use super::writer::Writer;
use crate::edges::{self, ones};
use crate::program::{Type, Value};

impl Writer {
    pub(super) fn division(&mut self, ty: Type) -> Value {
        // Wide ones take hundreds of instructions.
        let is_too_dear = ty.bits() > 32 && self.chance(60);
        let ty = if is_too_dear || ty.bits() < 32 && self.chance(40) {
            Type::integer(ty.is_signed(), 32)
        } else {
            ty
        };
        let mut width = || {
            let any = edges::width(&mut self.rng, ty.bits());
            edges::pick(&mut self.rng, &[any, any, 8, 16, 24, ty.bits() / 2, ty.bits()])
        };
        let (top, bottom) = (width(), width());
        let bottom = if self.chance(35) { top } else { bottom.min(top) };
        let signed = ty.is_signed() != self.chance(10);
        let a = match self.rng.u8(..10) {
            0 => self.partly_known(ty),
            1 => {
                let [a, b] = [(); 2].map(|()| self.ranged(ty, top.div_ceil(2), signed));
                self.binary(a, "*", b)
            }
            _ => self.ranged(ty, top, signed),
        };
        let is_constant = self.chance(30);
        let b = if is_constant {
            self.divisor(ty, bottom)
        } else if self.chance(15) {
            let (condition, first, second) =
                (self.condition(), self.divisor(ty, bottom), self.divisor(ty, bottom));
            self.select(condition, first, second)
        } else if self.chance(10) {
            self.partly_known(ty)
        } else {
            self.ranged(ty, bottom, signed)
        };
        let (b, mark) = match self.rng.u8(..6) {
            0 if !is_constant => (self.with(b, "max", 1), ""),
            1 if !is_constant => (self.with(b, "|", 1), if ty.is_signed() { "#" } else { "" }),
            _ if matches!(b, Value::Constant(_, bits) if bits != ty.mask() && bits != 0) => (b, ""),
            _ => (b, "#"),
        };
        let rounded_up = if ty.is_signed() { "$0.wrapping_div($1)" } else { "$0.div_ceil($1)" };
        let text = self.weighted(&[
            (8, "$0 / $1"),
            (8, "$0 % $1"),
            (1, "$0.div_euclid($1)"),
            (1, "$0.rem_euclid($1)"),
            (1, rounded_up),
            (1, "$0.wrapping_rem($1)"),
            (1, "$0.checked_div($1).unwrap_or(0)"),
            (1, "($0 % $1 == 0) as _"),
        ]);
        if self.chance(15) {
            let remainder = self.op(ty, format!("{mark}$0 % $1"), &[a, b]);
            self.store(remainder);
        }
        self.op(ty, format!("{mark}{text}"), &[a, b])
    }

    fn divisor(&mut self, ty: Type, bits: u32) -> Value {
        let any = if self.chance(50) { edges::value(&mut self.rng, ty) } else { self.rng.u128(..) };
        let any = any & ones(bits.min(ty.bits()));
        let usual = self.pick(&[
            3,
            5,
            7,
            10,
            60,
            100,
            255,
            1000,
            3329,
            65521,
            1_000_000_007,
            any,
            any,
            any,
            any,
        ]);
        let divisor = if ty.is_signed() && self.chance(20) { usual.wrapping_neg() } else { usual };
        self.exactly(ty, (divisor & ty.mask()).max(2))
    }
}
