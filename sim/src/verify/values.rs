//! Which bits of a stored value Rust promises, and how to show one.
//!
//! It does not promise a NaN's sign or payload, or which zero `min` and `max` choose.

use half::{bf16, f16};

/// The numbers that some memory holds, as far as its type's spelling tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    /// Of this many bytes.
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    BrainFloat,
    Unknown,
}

/// A floating-point layout.
#[derive(Clone, Copy)]
struct Format {
    bytes: u32,
    infinity: u64,
}

const BF16: Format = Format { bytes: 2, infinity: 0x7f80 };
const F16: Format = Format { bytes: 2, infinity: 0x7c00 };
const F32: Format = Format { bytes: 4, infinity: 0x7f80_0000 };
const F64: Format = Format { bytes: 8, infinity: 0x7ff0 << 48 };

/// The lowest `bytes` bytes.
pub(super) fn mask(bytes: u32) -> u64 {
    u64::MAX >> (64 - 8 * bytes)
}

impl Format {
    fn magnitude(self, bits: u64) -> u64 {
        bits & mask(self.bytes) >> 1
    }

    /// Whether it is the NaN that arithmetic on numbers gives.
    fn is_default_nan(self, bits: u64) -> bool {
        self.magnitude(bits) == self.magnitude(self.infinity | self.infinity >> 1)
    }

    fn is_small_negative_integer(self, bits: u64) -> bool {
        bits | mask(self.bytes / 2) == mask(self.bytes)
    }
}

impl Number {
    /// The one kind of number in a type such as `Disjoint<[u32; 2]>`.
    pub(super) fn in_type(spelling: &str) -> Self {
        let words = spelling.split(|it: char| !it.is_alphanumeric() && it != '_');
        let mut numbers = words.filter_map(Self::named);
        let first = numbers.next();
        first.filter(|&first| numbers.all(|other| other == first)).unwrap_or(Self::Unknown)
    }

    fn named(name: &str) -> Option<Self> {
        let (class, bits) = name.split_at_checked(1)?;
        let bytes = match bits {
            "8" => 1,
            "16" | "f16" => 2,
            "32" => 4,
            "64" | "size" => 8,
            _ => return None,
        };
        match (class, bits) {
            ("b", "f16") => Some(Self::BrainFloat),
            ("u", _) => Some(Self::Unsigned(bytes)),
            ("i", _) => Some(Self::Signed(bytes)),
            ("f", "16" | "32" | "64") => Some(Self::Float(bytes)),
            _ => None,
        }
    }

    pub(super) fn bytes(self) -> Option<u32> {
        match self {
            Self::Unsigned(bytes) | Self::Signed(bytes) | Self::Float(bytes) => Some(bytes),
            Self::BrainFloat => Some(2),
            Self::Unknown => None,
        }
    }

    fn is_integer(self) -> bool {
        matches!(self, Self::Unsigned(_) | Self::Signed(_))
    }

    /// Each float that a word may hold, with its position in bits. Integers hold them by `to_bits`.
    fn floats(self) -> impl Iterator<Item = (Format, u32)> {
        let formats: &[Format] = match self {
            Self::Float(2) => &[F16],
            Self::Float(4) => &[F32],
            Self::Float(_) => &[F64],
            Self::BrainFloat => &[BF16],
            Self::Unsigned(bytes) | Self::Signed(bytes) => match bytes {
                1 => &[],
                2 => &[BF16, F16],
                4 => &[BF16, F16, F32],
                _ => &[BF16, F16, F32, F64],
            },
            Self::Unknown => &[BF16, F16, F32, F64],
        };
        formats
            .iter()
            .flat_map(|&it| (0..64).step_by(8 * it.bytes as usize).map(move |at| (it, at)))
    }

    /// Where the type leaves it open, a small negative integer is likelier than the NaN that it spells.
    fn is_nan(self, format: Format, bits: u64) -> bool {
        let is_float = matches!(self, Self::Float(_) | Self::BrainFloat);
        format.magnitude(bits) > format.infinity
            && (is_float || format.is_default_nan(bits) || !format.is_small_negative_integer(bits))
    }

    fn is_open_zero(self, format: Format, bits: u64, zeros_are_open: bool) -> bool {
        zeros_are_open && !self.is_integer() && format.magnitude(bits) == 0
    }

    /// The bits of two words whose difference, if any, Rust allows.
    pub(super) fn open_bits(self, words: [u64; 2], zeros_are_open: bool) -> u64 {
        self.bits_where(|format, at| {
            let values = words.map(|word| word >> at & mask(format.bytes));
            let are_nans = values.iter().all(|&bits| self.is_nan(format, bits))
                && (!self.is_integer() || values.iter().any(|&bits| format.is_default_nan(bits)));
            are_nans || values.iter().all(|&bits| self.is_open_zero(format, bits, zeros_are_open))
        })
    }

    /// The bits of a word that [`Self::open_bits`] could give, beside any other word.
    pub(super) fn doubtful_bits(self, word: u64, zeros_are_open: bool) -> u64 {
        self.bits_where(|format, at| {
            let bits = word >> at & mask(format.bytes);
            self.is_nan(format, bits) || self.is_open_zero(format, bits, zeros_are_open)
        })
    }

    fn bits_where(self, holds: impl Fn(Format, u32) -> bool) -> u64 {
        let chosen = self.floats().filter(|&(format, at)| holds(format, at));
        chosen.fold(0, |all, (format, at)| all | mask(format.bytes) << at)
    }

    /// A value of `bytes` bytes, as a number and as bits.
    pub(super) fn show(self, bits: u64, bytes: u32) -> String {
        let (hex, unused) =
            (format!("{bits:#0width$x}", width = 2 + 2 * bytes as usize), 64 - 8 * bytes);
        match self {
            Self::Unsigned(_) => format!("{bits} ({hex})"),
            Self::Signed(_) => format!("{} ({hex})", (bits << unused) as i64 >> unused),
            Self::Float(2) => format!("{:?} ({hex})", f16::from_bits(bits as u16)),
            Self::Float(4) => format!("{:?} ({hex})", f32::from_bits(bits as u32)),
            Self::Float(_) => format!("{:?} ({hex})", f64::from_bits(bits)),
            Self::BrainFloat => format!("{:?} ({hex})", bf16::from_bits(bits as u16)),
            Self::Unknown => hex,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{self, *};

    #[test]
    fn a_type_names_its_numbers() {
        for (spelling, number) in [
            ("Disjoint<[u32; 2]>", Unsigned(4)),
            ("&[Atomic<f64>]", Float(8)),
            ("Disjoint<half::bf16>", BrainFloat),
            ("&[Slot<isize>]", Signed(8)),
            ("Disjoint<T>", Unknown),
            ("Disjoint<Pair<u8, f32>>", Unknown),
            ("Disjoint<Größe_u8>", Unknown),
        ] {
            assert_eq!(Number::in_type(spelling), number, "{spelling}");
        }
    }

    #[test]
    fn only_what_rust_leaves_open_is_excused() {
        let (nan, minus_zero) = (f32::NAN.to_bits(), (-0.0_f32).to_bits());
        for (number, a, b, zeros_are_open, is_excused) in [
            (Float(4), nan + 1, u32::MAX, false, true),
            (Float(4), nan, f32::INFINITY.to_bits(), false, false),
            (Float(4), 0x3f80_7e00, 0x3f80_7e01, false, false),
            (Float(2), 0x3f80_7e00, 0x3f80_fe01, false, true),
            (Float(4), 0, minus_zero, false, false),
            (Float(4), 0, minus_zero, true, true),
            (Signed(4), 0, minus_zero, true, false),
            (Unsigned(4), nan, nan | minus_zero, false, true),
            (Signed(4), -100_000_i32 as u32, -200_000_i32 as u32, false, false),
            (Signed(4), i32::MAX as u32, u32::MAX, false, false),
            (Unknown, nan + 1, nan + 2, false, true),
            (Unknown, -1_i32 as u32, -2_i32 as u32, false, false),
        ] {
            let words = [a, b].map(u64::from);
            let open = number.open_bits(words, zeros_are_open);
            assert_eq!(u64::from(a ^ b) & !open == 0, is_excused, "{number:?} {a:#x} {b:#x}");
            assert!(words.iter().all(|&it| open & !number.doubtful_bits(it, zeros_are_open) == 0));
        }
    }
}
