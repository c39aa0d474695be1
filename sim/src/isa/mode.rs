//! The MODE register, and arithmetic that follows its rounding and overflow bits.

use super::format::{Exact, Format, Rounding};

/// The bits that say how f32 results are rounded, and how f16 and f64 results are.
const ROUNDING: u32 = 0x0f;
pub(crate) const KEEPS_F32_DENORMALS: u32 = 1 << 4;
/// The bit after this one, and after the last, is for results.
pub(crate) const KEEPS_OTHER_DENORMALS: u32 = 1 << 6;
pub(crate) const DX10_CLAMP: u32 = 1 << 8;
pub(crate) const IEEE: u32 = 1 << 9;
pub(crate) const FP16_OVERFLOW: u32 = 1 << 23;
pub(crate) const INDEXING: u32 = 1 << 27;
/// Rounding to nearest with all denormals kept, which the tables' plain closures compute.
pub(crate) const PLAIN: u32 = 0xf0 | IEEE;
/// The bits that only an entry's `in_modes` closure follows.
pub(crate) const UNUSUAL: u32 = ROUNDING | FP16_OVERFLOW;

#[derive(Clone, Copy)]
pub(crate) struct Mode(pub(crate) u32);

impl Mode {
    pub(crate) fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }

    pub(crate) fn rounding(self, format: Format) -> Rounding {
        match self.0 >> if format == Format::F32 { 0 } else { 2 } & 3 {
            0 => Rounding::Nearest,
            1 => Rounding::Up,
            2 => Rounding::Down,
            _ => Rounding::TowardZero,
        }
    }

    fn saturates(self, format: Format) -> bool {
        self.has(FP16_OVERFLOW) && format.bits() <= 16
    }

    /// `value * 2^scale`.
    pub(crate) fn scaled(self, format: Format, value: f64, scale: i32) -> u64 {
        let (rounding, saturates) = (self.rounding(format), self.saturates(format));
        if !value.is_finite() {
            return format.encode(value, rounding, saturates);
        }
        let exact = Exact::of(value);
        let exponent = exact.exponent + scale.clamp(-4000, 4000);
        format.round(Exact { exponent, ..exact }, rounding, saturates)
    }

    /// `a * b + c`, rounded once.
    pub(crate) fn fused(self, format: Format, a: f64, b: f64, c: f64) -> u64 {
        if !(a.is_finite() && b.is_finite() && c.is_finite()) {
            return self.scaled(format, a.mul_add(b, c), 0);
        }
        let rounding = self.rounding(format);
        let sum = Exact::of(a).times(Exact::of(b)).plus(Exact::of(c), rounding);
        format.round(sum, rounding, self.saturates(format))
    }
}
