//! The types of values. A value of any of them is held as its bits in a `u128`.

use half::{bf16, f16};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bool,
    Unsigned(u32),
    Signed(u32),
    F16,
    Bf16,
    F32,
    F64,
}

impl Type {
    pub(crate) const U8: Self = Self::Unsigned(8);
    pub(crate) const U16: Self = Self::Unsigned(16);
    pub(crate) const U32: Self = Self::Unsigned(32);
    pub(crate) const U64: Self = Self::Unsigned(64);
    pub(crate) const I32: Self = Self::Signed(32);

    pub(crate) fn integer(signed: bool, bits: u32) -> Self {
        if signed { Self::Signed(bits) } else { Self::Unsigned(bits) }
    }

    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Bool => 8,
            Self::Unsigned(bits) | Self::Signed(bits) => bits,
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub(crate) fn bytes(self) -> usize {
        self.bits() as usize / 8
    }

    pub(crate) fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Signed(_))
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Signed(_) | Self::Unsigned(_))
    }

    pub(crate) fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16)
    }

    pub(crate) fn is_float(self) -> bool {
        self.is_half() || matches!(self, Self::F32 | Self::F64)
    }

    /// The unsigned integer of the same size.
    pub(crate) fn unsigned(self) -> Self {
        Self::Unsigned(self.bits())
    }

    /// The bits of a number, rounded or truncated to fit.
    pub(crate) fn encode(self, number: f64) -> u128 {
        match self {
            Self::Bool => (number != 0.0).into(),
            Self::Unsigned(_) | Self::Signed(_) => number as i128 as u128 & self.mask(),
            Self::F16 => f16::from_f64(number).to_bits().into(),
            Self::Bf16 => bf16::from_f64(number).to_bits().into(),
            Self::F32 => (number as f32).to_bits().into(),
            Self::F64 => number.to_bits().into(),
        }
    }

    pub(crate) fn decode(self, bits: u128) -> f64 {
        match self {
            Self::Bool | Self::Unsigned(_) => bits as f64,
            Self::Signed(_) => self.extend(bits) as f64,
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits as u64),
        }
    }

    /// The bits with their sign, if the type has one, copied upwards.
    pub(crate) fn extend(self, bits: u128) -> i128 {
        let spare = if self.is_signed() { 128 - self.bits() } else { 0 };
        (bits << spare) as i128 >> spare
    }

    /// Rust promises nothing of a NaN's sign and payload.
    pub(crate) fn same(self, a: u128, b: u128) -> bool {
        a == b || self.is_float() && self.decode(a).is_nan() && self.decode(b).is_nan()
    }

    /// Rust for the value, which can stand as an operand with no parentheses.
    pub(crate) fn literal(self, bits: u128) -> String {
        let number = self.decode(bits);
        let text = match self {
            Self::Bool => (bits != 0).to_string(),
            Self::Unsigned(_) if bits > 255 => format!("{bits:#x}_{self}"),
            Self::Unsigned(_) | Self::Signed(_) => format!("{}_{self}", self.extend(bits)),
            Self::F32 if number.is_finite() => format!("{:?}_f32", number as f32),
            Self::F64 if number.is_finite() => format!("{number:?}_f64"),
            Self::F16 | Self::Bf16 | Self::F32 | Self::F64 => {
                format!("{self}::from_bits({bits:#x})")
            }
        };
        if text.starts_with('-') { format!("({text})") } else { text }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Unsigned(bits) => write!(f, "u{bits}"),
            Self::Signed(bits) => write!(f, "i{bits}"),
            Self::Bf16 => f.write_str("bf16"),
            Self::F16 | Self::F32 | Self::F64 => write!(f, "f{}", self.bits()),
        }
    }
}
