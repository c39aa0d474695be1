//! Binary float formats from 4 to 64 bits, and exact rounding into them.

use wavesmith_object::Family;

/// A sign, an exponent and a fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

/// Which patterns are not numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Specials {
    Ieee,
    /// All ones is NaN, and there is no infinity.
    LastIsNan,
    /// The pattern of -0 is NaN, and there is no infinity.
    MinusZeroIsNan,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rounding {
    Nearest,
    Up,
    Down,
    TowardZero,
    /// Away from zero if adding these bits, just below the last place, carries into it.
    Stochastic(u32),
}

/// `magnitude * 2^exponent`. The lowest bit may stand for others that were lost.
#[derive(Clone, Copy)]
pub(crate) struct Exact {
    pub(crate) is_negative: bool,
    pub(crate) magnitude: u128,
    pub(crate) exponent: i32,
}

/// `2^exponent`, for a normal result.
#[inline(always)]
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Exact {
    /// A finite value.
    pub(crate) fn of(value: f64) -> Self {
        let (field, fraction) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() & ((1 << 52) - 1));
        Self {
            is_negative: value.is_sign_negative(),
            magnitude: (fraction | u64::from(field != 0) << 52).into(),
            exponent: field.max(1) as i32 - 1075,
        }
    }

    /// For two values from [`Self::of`].
    pub(crate) fn times(self, other: Self) -> Self {
        Self {
            is_negative: self.is_negative != other.is_negative,
            magnitude: self.magnitude * other.magnitude,
            exponent: self.exponent + other.exponent,
        }
    }

    /// For values of up to 106 bits. The rounding decides the sign of a sum that cancels.
    pub(crate) fn plus(self, other: Self, rounding: Rounding) -> Self {
        let top = |it: Self| Some(it.exponent + it.magnitude.checked_ilog2()? as i32);
        let exponent = top(self).max(top(other)).unwrap_or(0) - 124;
        let sum = self.in_units_of(exponent) + other.in_units_of(exponent);
        let is_negative = match sum {
            0 if self.is_negative == other.is_negative => self.is_negative,
            0 => rounding == Rounding::Down,
            _ => sum < 0,
        };
        Self { is_negative, magnitude: sum.unsigned_abs(), exponent }
    }

    fn in_units_of(self, exponent: i32) -> i128 {
        let units = match u32::try_from(exponent - self.exponent) {
            Ok(down) => {
                let kept = self.magnitude.unbounded_shr(down);
                kept | u128::from(kept.unbounded_shl(down) != self.magnitude)
            }
            Err(_) => self.magnitude.unbounded_shl(exponent.abs_diff(self.exponent)),
        };
        if self.is_negative { -(units as i128) } else { units as i128 }
    }
}

impl Format {
    pub(crate) const F64: Self = Self::new(11, 52, 1023, Specials::Ieee);
    pub(crate) const F32: Self = Self::new(8, 23, 127, Specials::Ieee);
    pub(crate) const F16: Self = Self::new(5, 10, 15, Specials::Ieee);
    pub(crate) const BF16: Self = Self::new(8, 7, 127, Specials::Ieee);
    pub(crate) const FP8: Self = Self::new(4, 3, 7, Specials::LastIsNan);
    pub(crate) const BF8: Self = Self::new(5, 2, 15, Specials::Ieee);

    const fn new(exponent_bits: u32, fraction_bits: u32, bias: i32, specials: Specials) -> Self {
        Self { exponent_bits, fraction_bits, bias, specials }
    }

    /// The format of that name in a mnemonic. CDNA 3's 8-bit formats are not the OCP's.
    pub(crate) fn named(name: &str, family: Family) -> Option<Self> {
        Some(match name {
            "f32" => Self::F32,
            "f16" => Self::F16,
            "bf16" => Self::BF16,
            "fp8" if family == Family::Cdna3 => Self::new(4, 3, 8, Specials::MinusZeroIsNan),
            "bf8" if family == Family::Cdna3 => Self::new(5, 2, 16, Specials::MinusZeroIsNan),
            "fp8" => Self::FP8,
            "bf8" => Self::BF8,
            "fp6" => Self::new(2, 3, 1, Specials::None),
            "bf6" => Self::new(3, 2, 3, Specials::None),
            "fp4" => Self::new(2, 1, 1, Specials::None),
            _ => return None,
        })
    }

    pub(crate) const fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    #[inline(always)]
    pub(crate) const fn smallest_normal(self) -> f64 {
        power_of_two(1 - self.bias)
    }

    fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.sign_bit() - 1 - (1 << self.fraction_bits),
            Specials::LastIsNan => self.sign_bit() - 2,
            Specials::MinusZeroIsNan | Specials::None => self.sign_bit() - 1,
        }
    }

    /// What a magnitude that is too large becomes: infinity, or else NaN, or else the largest.
    fn overflow(self, saturates: bool) -> u64 {
        self.largest() + u64::from(!saturates && self.specials != Specials::None)
    }

    fn with_sign(self, is_negative: bool, magnitude: u64) -> u64 {
        let has_sign = magnitude != 0 || self.specials != Specials::MinusZeroIsNan;
        if is_negative && has_sign { magnitude | self.sign_bit() } else { magnitude }
    }

    /// The value of the low bits, for formats of up to 32.
    pub(crate) fn decode(self, raw: u64) -> f64 {
        let (is_negative, magnitude) = (raw & self.sign_bit() != 0, raw & (self.sign_bit() - 1));
        let field = (magnitude >> self.fraction_bits) as i32;
        let units = magnitude - ((field.max(1) as u64 - 1) << self.fraction_bits);
        let value = match self.specials {
            Specials::MinusZeroIsNan if is_negative && magnitude == 0 => f64::NAN,
            Specials::Ieee if magnitude == self.largest() + 1 => f64::INFINITY,
            _ if magnitude > self.largest() => f64::NAN,
            _ => units as f64 * power_of_two(field.max(1) - self.bias - self.fraction_bits as i32),
        };
        if is_negative { -value } else { value }
    }

    /// If it `saturates`, a finite value stays finite. So does infinity in 8 bits.
    pub(crate) fn encode(self, value: f64, rounding: Rounding, saturates: bool) -> u64 {
        let magnitude = match self.specials {
            _ if value.is_finite() => return self.round(Exact::of(value), rounding, saturates),
            Specials::Ieee if value.is_nan() => {
                self.overflow(false) | 1 << (self.fraction_bits - 1)
            }
            _ => self.overflow(saturates && value.is_infinite() && self.bits() == 8),
        };
        self.with_sign(value.is_sign_negative(), magnitude)
    }

    pub(crate) fn round(self, value: Exact, rounding: Rounding, saturates: bool) -> u64 {
        const HALF: u128 = 1 << 127;
        let Exact { is_negative, magnitude, exponent } = value;
        let Some(top) = magnitude.checked_ilog2() else { return self.with_sign(is_negative, 0) };
        let leading = (exponent + top as i32).max(1 - self.bias);
        let excess = leading - self.fraction_bits as i32 - exponent;
        let (kept, lost) = match excess {
            ..=0 => (magnitude << -excess, 0),
            1..=128 => (magnitude.unbounded_shr(excess as u32), magnitude << (128 - excess)),
            _ => (0, 1),
        };
        let is_inward = match rounding {
            Rounding::Up => is_negative,
            Rounding::Down => !is_negative,
            Rounding::TowardZero => true,
            Rounding::Nearest | Rounding::Stochastic(_) => false,
        };
        let goes_out = match rounding {
            Rounding::Nearest => lost > HALF || lost == HALF && kept & 1 != 0,
            Rounding::Stochastic(random) => random.checked_add((lost >> 96) as u32).is_none(),
            Rounding::Up | Rounding::Down | Rounding::TowardZero => lost != 0 && !is_inward,
        };
        // The leading bit adds one to the exponent field, and so does a carry out of the fraction.
        let below = ((leading + self.bias - 1) as u128) << self.fraction_bits;
        let bits = u64::try_from(below + kept + u128::from(goes_out)).ok();
        let bits = bits.filter(|&bits| bits <= self.largest());
        self.with_sign(is_negative, bits.unwrap_or(self.overflow(saturates || is_inward)))
    }
}
