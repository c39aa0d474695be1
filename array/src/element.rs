//! The types that arrays hold, and how an operation finds its kernel for one.
//!
//! Every table of types is here, and names each `Kind`, so a new one does not compile until all have it.

use crate::{Complex, Real, Storable, bf16, f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f16};
use std::any::TypeId;
use std::fmt::Debug;
use std::ops::Not;
use wavesmith_array_cast::{Encoding, Meaning};

/// A type that the library computes with: `bool`, an integer of 8 to 64 bits, `f16`, `bf16`, `f32`,
/// `f64`, `Complex<f32>`, `Complex<f64>`, or an 8-bit float, which has no arithmetic.
///
/// An array can hold any other [`Storable`] type too.
pub trait Element: Storable + Debug + PartialEq + sealed::Sealed {}

/// An integer of 8 to 64 bits. Any of them can be an index.
pub trait Integer: Bitwise + Real {}

/// An [`Integer`] or `bool`.
pub trait Bitwise: Element + Not<Output = Self> {}

pub(crate) use sealed::Kind;

mod sealed {
    /// An element type as a value.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub enum Kind {
        Bool,
        I8,
        I16,
        I32,
        I64,
        U8,
        U16,
        U32,
        U64,
        F16,
        Bf16,
        F32,
        F64,
        C32,
        C64,
        E4M3,
        E5M2,
        E4M3Fnuz,
        E5M2Fnuz,
    }

    pub trait Sealed {
        const KIND: Kind;
    }
}

/// What the bits of a [`Kind`] are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Plain(Meaning),
    EightBit(Encoding),
    Complex,
}

impl Kind {
    pub(crate) fn class(self) -> Class {
        match self {
            Self::Bool => Class::Plain(Meaning::Bool),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Class::Plain(Meaning::Signed),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Class::Plain(Meaning::Unsigned),
            Self::F16 | Self::F32 | Self::F64 => Class::Plain(Meaning::Float),
            Self::Bf16 => Class::Plain(Meaning::BrainFloat),
            Self::C32 | Self::C64 => Class::Complex,
            Self::E4M3 => Class::EightBit(Encoding::E4M3),
            Self::E5M2 => Class::EightBit(Encoding::E5M2),
            Self::E4M3Fnuz => Class::EightBit(Encoding::E4M3Fnuz),
            Self::E5M2Fnuz => Class::EightBit(Encoding::E5M2Fnuz),
        }
    }

    pub(crate) fn is_signed_integer(self) -> bool {
        self.class() == Class::Plain(Meaning::Signed)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.class(), Class::Plain(Meaning::Signed | Meaning::Unsigned))
    }
}

/// Whether it is a float whose totals are kept in `f32`.
pub(crate) fn is_half<T: Element>() -> bool {
    size_of::<T>() == 2 && !T::KIND.is_integer()
}

/// What the address of an array's elements is a multiple of.
pub(crate) const fn alignment<T>() -> usize {
    1 << (size_of::<T>() | 16).trailing_zeros()
}

macro_rules! elements {
    ($($type:ty: $kind:ident $(as $($trait:ident),+)?;)*) => {
        $(
            impl Element for $type {}
            $($(impl $trait for $type {})+)?

            impl sealed::Sealed for $type {
                const KIND: Kind = Kind::$kind;
            }
        )*

        /// Whether it is known that any bytes are a `T`.
        pub(crate) fn takes_any_bytes<T: 'static>() -> bool {
            $(TypeId::of::<T>() == TypeId::of::<$type>() && Kind::$kind != Kind::Bool)||*
        }
    };
}
elements! {
    bool: Bool as Bitwise;
    i8: I8 as Bitwise, Integer;
    i16: I16 as Bitwise, Integer;
    i32: I32 as Bitwise, Integer;
    i64: I64 as Bitwise, Integer;
    u8: U8 as Bitwise, Integer;
    u16: U16 as Bitwise, Integer;
    u32: U32 as Bitwise, Integer;
    u64: U64 as Bitwise, Integer;
    f16: F16; bf16: Bf16; f32: F32; f64: F64; Complex<f32>: C32; Complex<f64>: C64;
    f8e4m3: E4M3; f8e5m2: E5M2; f8e4m3fnuz: E4M3Fnuz; f8e5m2fnuz: E5M2Fnuz;
}

/// Evaluates `$body` with `$alias` as the type whose kernel serves elements of `$element`. The caller
/// must rule out the kinds after `but`.
macro_rules! by_kind {
    (
        $element:ty, $alias:ident = { $($($kind:ident)|+ => $type:ty,)+ } but { $($other:ident)|+ },
        $body:expr
    ) => {
        match <$element>::KIND {
            $($($crate::element::Kind::$kind)|+ => {
                type $alias = $type;
                $body
            })+
            $($crate::element::Kind::$other)|+ => unreachable!("the operation's bounds exclude it"),
        }
    };
}
pub(crate) use by_kind;

/// For operations that only move data: `$alias` is plain bits of the size of `$element`, which has
/// 1, 2, 4, 8 or 16 bytes.
macro_rules! by_size {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_size!($element, $alias, $body,
            1 => u8, 2 => u16, 4 => u32, 8 => u64, _ => wavesmith_array_movement::Sixteen)
    };
    ($element:ty, $alias:ident, $body:expr, $($bytes:pat => $type:ty),*) => {
        match size_of::<$element>() {
            $($bytes => {
                type $alias = $type;
                $body
            })*
        }
    };
}
pub(crate) use by_size;

/// The unsigned integer of the size of a real number or a `bool`.
macro_rules! by_bits {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            Bool | I8 | U8 => u8, I16 | U16 | F16 | Bf16 => u16,
            I32 | U32 | F32 => u32, I64 | U64 | F64 => u64,
        } but {
            C32 | C64 | E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_bits;

/// A 16-bit float.
macro_rules! by_half {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            F16 => $crate::f16, Bf16 => $crate::bf16,
        } but {
            Bool | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 | F32 | F64 |
            C32 | C64 | E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_half;

/// A float.
macro_rules! by_float {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            F16 => $crate::f16, Bf16 => $crate::bf16, F32 => f32, F64 => f64,
        } but {
            Bool | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 |
            C32 | C64 | E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_float;

/// A real number. Unsigned integers also stand for signed ones, and for `bool`.
macro_rules! by_real {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            Bool | I8 | U8 => u8, I16 | U16 => u16, I32 | U32 => u32, I64 | U64 => u64,
            F16 => $crate::f16, Bf16 => $crate::bf16, F32 => f32, F64 => f64,
        } but {
            C32 | C64 | E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_real;

/// [`by_real`], and complex numbers.
macro_rules! by_number {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            I8 | U8 => u8, I16 | U16 => u16, I32 | U32 => u32, I64 | U64 => u64,
            F16 => $crate::f16, Bf16 => $crate::bf16, F32 => f32, F64 => f64,
            C32 => $crate::Complex<f32>, C64 => $crate::Complex<f64>,
        } but {
            Bool | E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_number;

/// The parts of a complex number.
macro_rules! by_part {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            C32 => f32, C64 => f64,
        } but {
            Bool | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 |
            F16 | Bf16 | F32 | F64 | E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_part;

/// A real number, as the type that it is.
macro_rules! by_itself {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            I8 => i8, I16 => i16, I32 => i32, I64 => i64,
            U8 => u8, U16 => u16, U32 => u32, U64 => u64,
            F16 => $crate::f16, Bf16 => $crate::bf16, F32 => f32, F64 => f64,
        } but {
            Bool | C32 | C64 | E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_itself;

/// A real number. Signed integers also stand for unsigned ones.
macro_rules! by_factor {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            I8 | U8 => i8, I16 | U16 => i16, I32 | U32 => i32, I64 | U64 => i64,
            F16 => $crate::f16, Bf16 => $crate::bf16, F32 => f32, F64 => f64,
        } but {
            Bool | C32 | C64 | E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_factor;

/// What atomics add, for numbers or parts of 4 or 8 bytes.
macro_rules! by_atomic {
    ($element:ty, $alias:ident, $body:expr) => {
        $crate::element::by_kind!($element, $alias = {
            I32 | U32 => u32, I64 | U64 => u64, F32 | C32 => f32, F64 | C64 => f64,
        } but {
            Bool | I8 | I16 | U8 | U16 | F16 | Bf16 |
            E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz
        }, $body)
    };
}
pub(crate) use by_atomic;
