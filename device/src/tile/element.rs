//! The types that tiles hold, and how each is multiplied on the GPU being compiled for.

use crate::Element;
use crate::arch::matrix::has_instruction;
use crate::arch::{Format, Minifloat};
use crate::number::{Cast, Real, bf16, f4x2, f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f16};
use bytemuck::Pod;

/// A type that tiles can be multiplied in. Integers wrap.
///
/// | Type | Sum | Matrix instructions on | Elsewhere |
/// | --- | --- | --- | --- |
/// | `f16`, `bf16` | `f32` | CDNA, RDNA 3 and 4, NVIDIA | Plain arithmetic |
/// | `i8` | `i32` | The same | Dot products |
/// | `f8e4m3`, `f8e5m2` | `f32` | CDNA 4, RDNA 4 | Widened to `bf16` |
/// | `f8e4m3fnuz`, `f8e5m2fnuz` | `f32` | CDNA 3 | The same |
/// | `f4x2` | `f32` | CDNA 4 | The same |
/// | `f32` | `f32` | CDNA | Plain arithmetic |
/// | `f64` | `f64` | CDNA 2 and later, sm_90 | The same |
/// | `i16`, `i32` | `i32` | | The same |
/// | `i64` | `i64` | | The same |
pub trait TileElement: Element + Pod + sealed::Values {
    /// The type that products are summed in.
    type Sum: Real;
    /// Whether the GPU being compiled for has a matrix instruction for this very type.
    const HAS_MATRIX_INSTRUCTION: bool = has_instruction(Self::FORMAT);
    /// Whether it multiplies it on matrix cores, widened or not.
    const USES_MATRIX_CORES: bool = Self::HAS_MATRIX_INSTRUCTION
        || matches!(Self::FORMAT, Format::F8(_) | Format::F4) && has_instruction(Format::Bf16);
}

pub(super) mod sealed {
    use super::{Cast, Format};

    pub trait Values {
        const FORMAT: Format;
        /// The numbers in one element.
        const PARTS: usize = 1;

        fn part<S: Cast>(self, index: usize) -> S;
    }
}

macro_rules! elements {
    ($($type:ty: $sum:ty, $format:expr;)*) => {$(
        impl TileElement for $type {
            type Sum = $sum;
        }

        impl sealed::Values for $type {
            const FORMAT: Format = $format;

            #[inline]
            fn part<S: Cast>(self, _: usize) -> S {
                self.cast()
            }
        }
    )*};
}
elements! {
    f16: f32, Format::F16;
    bf16: f32, Format::Bf16;
    f32: f32, Format::F32;
    f64: f64, Format::F64;
    i8: i32, Format::I8;
    i16: i32, Format::Other;
    i32: i32, Format::Other;
    i64: i64, Format::Other;
    f8e4m3: f32, Format::F8(Minifloat::E4M3);
    f8e5m2: f32, Format::F8(Minifloat::E5M2);
    f8e4m3fnuz: f32, Format::F8(Minifloat::E4M3Fnuz);
    f8e5m2fnuz: f32, Format::F8(Minifloat::E5M2Fnuz);
}

impl TileElement for f4x2 {
    type Sum = f32;
}

impl sealed::Values for f4x2 {
    const FORMAT: Format = Format::F4;
    const PARTS: usize = 2;

    #[inline]
    fn part<S: Cast>(self, index: usize) -> S {
        self.to_f32s()[index % 2].cast()
    }
}
