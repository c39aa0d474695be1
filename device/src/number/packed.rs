//! Two `f16`s in one register.

use super::f16;
use crate::arch::half::{dot_2, fma_2};
use bytemuck::{Pod, Zeroable};
use core::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// Two [`f16`](struct@f16)s, which one instruction adds or multiplies side by side.
///
/// ```
/// use wavesmith_device::number::{f16, f16x2};
///
/// let x = f16x2([1.0, 2.0].map(f16::from_f32));
/// assert_eq!(x.mul_add(x, f16x2::splat(f16::ONE)).0.map(f16::to_f32), [2.0, 5.0]);
/// assert_eq!(x.dot(x, 0.5), 5.5);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(4))]
#[allow(non_camel_case_types)]
#[doc(alias("half2", "__half2"))]
pub struct f16x2(pub [f16; 2]);

impl f16x2 {
    /// The same value twice.
    #[inline]
    pub const fn splat(value: f16) -> Self {
        Self([value; 2])
    }

    /// `self * factor + addend`, rounded once.
    #[inline]
    #[doc(alias = "__hfma2")]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(fma_2(self.0, factor.0, addend.0))
    }

    /// `addend` plus the two products, summed in `f32`. The last bit depends on the GPU, and some
    /// take subnormal numbers for zero.
    #[inline]
    pub fn dot(self, other: Self, addend: f32) -> f32 {
        dot_2(self.0, other.0, addend)
    }
}

impl Neg for f16x2 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self * Self::splat(f16::NEG_ONE)
    }
}

// Each is an exact case of the fused instruction, which the compiler simplifies.
macro_rules! operators {
    ($($trait:ident $name:ident, $assign_trait:ident $assign:ident: |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl $trait for f16x2 {
            type Output = Self;

            #[inline]
            fn $name(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }

        impl $assign_trait for f16x2 {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = self.$name(other);
            }
        }
    )*};
}
operators! {
    Add add, AddAssign add_assign: |a, b| a.mul_add(Self::splat(f16::ONE), b);
    Sub sub, SubAssign sub_assign: |a, b| b.mul_add(Self::splat(f16::NEG_ONE), a);
    Mul mul, MulAssign mul_assign: |a, b| a.mul_add(b, Self::splat(f16::NEG_ZERO));
}
