//! `f16` and `bf16` on a GPU: the interface of the `half` crate's types, which they are on the
//! host and where they are documented, over the GPU's conversions.

#![allow(missing_docs, non_camel_case_types)]

use super::half::{narrow_bf16, narrow_f16, widen_f16};
use crate::arch::odd_f32;
use core::cmp::Ordering;
use core::{f32::consts, fmt, iter, ops};

const SIGN: u16 = 0x8000;

/// `bits >> shift`, rounded to the nearest and a tie to even.
const fn shift_rounding(bits: u32, shift: u32) -> u32 {
    (bits + (1 << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift
}

impl f16 {
    pub const fn from_f32_const(value: f32) -> Self {
        let magnitude = match value.abs() {
            x if x.is_nan() => Self::NAN.0 as u32,
            65520.0.. => Self::INFINITY.0 as u32,
            // The last place of one half is the least subnormal `f16`.
            x if x < 1.0 / 16384.0 => (x + 0.5).to_bits() - 0.5_f32.to_bits(),
            x => shift_rounding(x.to_bits() - ((127 - 15) << 23), 13),
        };
        Self(magnitude as u16 | (value.to_bits() >> 16) as u16 & SIGN)
    }

    #[inline]
    pub fn to_f32(self) -> f32 {
        widen_f16(self.0)
    }
}

impl bf16 {
    pub const fn from_f32_const(value: f32) -> Self {
        if value.is_nan() { Self::NAN } else { Self(shift_rounding(value.to_bits(), 16) as u16) }
    }

    #[inline]
    pub fn to_f32(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }
}

macro_rules! operator {
    ($type:ident: $($trait:ident $name:ident, $assign_trait:ident $assign:ident;)*) => {$(
        impl ops::$trait for $type {
            type Output = Self;

            // `f32` has over twice the bits, so rounding twice gives what rounding once would.
            #[inline]
            fn $name(self, other: Self) -> Self {
                Self::from_f32(self.to_f32().$name(other.to_f32()))
            }
        }
        operator!(@borrowed $type: $trait $name, ($type, &$type), (&$type, $type), (&$type, &$type));

        impl<Other> ops::$assign_trait<Other> for $type
        where
            Self: ops::$trait<Other, Output = Self>,
        {
            #[inline]
            fn $assign(&mut self, other: Other) {
                *self = ops::$trait::$name(*self, other);
            }
        }
    )*};
    (@borrowed $type:ident: $trait:ident $name:ident, $(($left:ty, $right:ty)),*) => {$(
        impl ops::$trait<$right> for $left {
            type Output = $type;

            #[inline]
            fn $name(self, other: $right) -> $type {
                ops::$trait::$name($type(self.0), $type(other.0))
            }
        }
    )*};
}

macro_rules! constants {
    ($($name:ident),*) => {$(pub const $name: Self = Self::from_f32_const(consts::$name);)*};
}

macro_rules! delegate {
    ($type:ident: $($trait:ident),*) => {$(
        impl fmt::$trait for $type {
            #[inline]
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$trait::fmt(&self.to_f32(), formatter)
            }
        }
    )*};
}

macro_rules! fold {
    ($type:ident: $($trait:ident $name:ident),*) => {$(
        impl iter::$trait for $type {
            #[inline]
            fn $name<I: Iterator<Item = Self>>(values: I) -> Self {
                Self::from_f32(values.map(Self::to_f32).$name())
            }
        }

        impl<'a> iter::$trait<&'a Self> for $type {
            #[inline]
            fn $name<I: Iterator<Item = &'a Self>>(values: I) -> Self {
                values.copied().$name()
            }
        }
    )*};
}

macro_rules! half_type {
    ($type:ident, $digits:literal, $narrow:ident) => {
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $type(u16);

        impl $type {
            pub const MANTISSA_DIGITS: u32 = $digits;
            pub const ZERO: Self = Self(0);
            pub const NEG_ZERO: Self = Self(SIGN);
            pub const ONE: Self = Self::from_f32_const(1.0);
            pub const NEG_ONE: Self = Self::from_f32_const(-1.0);
            pub const MIN_POSITIVE_SUBNORMAL: Self = Self(1);
            pub const MIN_POSITIVE: Self = Self(1 << ($digits - 1));
            pub const EPSILON: Self = Self::from_f32_const(1.0 / Self::MIN_POSITIVE.0 as f32);
            pub const INFINITY: Self = Self(SIGN - Self::MIN_POSITIVE.0);
            pub const NEG_INFINITY: Self = Self(Self::INFINITY.0 | SIGN);
            pub const NAN: Self = Self(Self::INFINITY.0 | Self::MIN_POSITIVE.0 >> 1);
            pub const MAX: Self = Self(Self::INFINITY.0 - 1);
            pub const MIN: Self = Self(Self::MAX.0 | SIGN);
            constants!(E, PI, FRAC_1_PI, FRAC_2_PI, FRAC_PI_2, FRAC_PI_3, FRAC_PI_4, FRAC_PI_6);
            constants!(FRAC_PI_8, FRAC_1_SQRT_2, FRAC_2_SQRT_PI, SQRT_2);
            constants!(LN_2, LN_10, LOG2_E, LOG2_10, LOG10_E, LOG10_2);

            #[inline]
            pub const fn from_bits(bits: u16) -> Self {
                Self(bits)
            }

            #[inline]
            pub const fn to_bits(self) -> u16 {
                self.0
            }

            bytes!(from_le_bytes to_le_bytes, from_be_bytes to_be_bytes, from_ne_bytes to_ne_bytes);

            #[inline]
            pub fn from_f32(value: f32) -> Self {
                Self($narrow(value))
            }

            #[inline]
            pub fn from_f64(value: f64) -> Self {
                Self::from_f32(odd_f32(value))
            }

            #[inline]
            pub fn to_f64(self) -> f64 {
                self.to_f32().into()
            }

            #[inline]
            pub const fn is_nan(self) -> bool {
                self.0 & !SIGN > Self::INFINITY.0
            }

            #[inline]
            pub const fn is_infinite(self) -> bool {
                self.0 & !SIGN == Self::INFINITY.0
            }

            #[inline]
            pub const fn is_finite(self) -> bool {
                self.0 & !SIGN < Self::INFINITY.0
            }

            #[inline]
            pub const fn is_normal(self) -> bool {
                self.is_finite() && self.0 & !SIGN >= Self::MIN_POSITIVE.0
            }

            #[inline]
            pub const fn is_sign_negative(self) -> bool {
                self.0 & SIGN != 0
            }

            #[inline]
            pub const fn is_sign_positive(self) -> bool {
                !self.is_sign_negative()
            }

            #[inline]
            pub const fn copysign(self, sign: Self) -> Self {
                Self(self.0 & !SIGN | sign.0 & SIGN)
            }

            #[inline]
            pub const fn signum(self) -> Self {
                if self.is_nan() { self } else { Self::ONE.copysign(self) }
            }

            #[inline]
            pub fn max(self, other: Self) -> Self {
                if other > self || self.is_nan() { other } else { self }
            }

            #[inline]
            pub fn min(self, other: Self) -> Self {
                if other < self || self.is_nan() { other } else { self }
            }

            #[inline]
            #[track_caller]
            pub fn clamp(self, min: Self, max: Self) -> Self {
                assert!(min <= max);
                if self.is_nan() { self } else { self.max(min).min(max) }
            }

            #[inline]
            pub fn total_cmp(&self, other: &Self) -> Ordering {
                let key = |x: &Self| if x.is_sign_negative() { !x.0 } else { x.0 | SIGN };
                key(self).cmp(&key(other))
            }
        }

        impl PartialEq for $type {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl PartialOrd for $type {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }

            comparisons!(lt, le, gt, ge);
        }

        impl ops::Neg for $type {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self(self.0 ^ SIGN)
            }
        }

        impl num_traits::Zero for $type {
            #[inline]
            fn zero() -> Self {
                Self::ZERO
            }

            #[inline]
            fn is_zero(&self) -> bool {
                *self == Self::ZERO
            }
        }

        impl num_traits::One for $type {
            #[inline]
            fn one() -> Self {
                Self::ONE
            }
        }

        impl num_traits::Bounded for $type {
            #[inline]
            fn min_value() -> Self {
                Self::MIN
            }

            #[inline]
            fn max_value() -> Self {
                Self::MAX
            }
        }

        impl num_traits::Num for $type {
            type FromStrRadixErr = num_traits::ParseFloatError;

            #[inline]
            fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
                f32::from_str_radix(text, radix).map(Self::from_f32)
            }
        }

        operator! {
            $type:
            Add add, AddAssign add_assign;
            Sub sub, SubAssign sub_assign;
            Mul mul, MulAssign mul_assign;
            Div div, DivAssign div_assign;
            Rem rem, RemAssign rem_assign;
        }
        conversions! {
            $type => f32: $type::to_f32,
            $type => f64: $type::to_f64,
            i8 => $type: |value| $type::from_f32(f32::from(value)),
            u8 => $type: |value| $type::from_f32(f32::from(value))
        }
        delegate!($type: Debug, Display, LowerExp, UpperExp);
        fold!($type: Sum sum, Product product);
    };
}

macro_rules! bytes {
    ($($from:ident $to:ident),*) => {$(
        #[inline]
        pub const fn $from(bytes: [u8; 2]) -> Self {
            Self(u16::$from(bytes))
        }

        #[inline]
        pub const fn $to(self) -> [u8; 2] {
            self.0.$to()
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident),*) => {$(
        #[inline]
        fn $name(&self, other: &Self) -> bool {
            self.to_f32().$name(&other.to_f32())
        }
    )*};
}

macro_rules! conversions {
    ($($from:ty => $to:ty: $convert:expr),*) => {$(
        impl From<$from> for $to {
            #[inline]
            fn from(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}

half_type!(f16, 11, narrow_f16);
half_type!(bf16, 8, narrow_bf16);
