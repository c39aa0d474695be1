//! The operators of reductions and scans.
//!
//! Any associative closure is one. The named ones are faster, because they have an identity.
//!
//! ```
//! # use wavesmith_device::prelude::*;
//! fn range_of_the_wave(x: f32) -> f32 {
//!     wave::reduce(x, op::Max) - wave::reduce(x, |a: f32, b: f32| a.min(b))
//! }
//! ```

use crate::number::{bf16, f16};
use bytemuck::Pod;
use core::ops::{Add, Mul};
use num_complex::Complex;
use num_traits::PrimInt;
use private::BuiltIn;

/// An associative way to combine two values. It need not be commutative.
///
/// ```
/// # use wavesmith_device::op::Operator;
/// /// The greater value, or NaN if either is.
/// #[derive(Clone, Copy)]
/// struct Maximum;
///
/// impl Operator<f32> for Maximum {
///     fn combine(self, left: f32, right: f32) -> f32 {
///         if left > right || left.is_nan() { left } else { right }
///     }
///
///     fn identity(self) -> Option<f32> {
///         Some(f32::NEG_INFINITY)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot combine values of `{T}`",
    note = "pass one of `wavesmith_device::op`, or a closure such as `|a: {T}, b: {T}| a + b`"
)]
pub trait Operator<T>: Copy {
    #[doc(hidden)]
    const BUILT_IN: BuiltIn<Self, T> = BuiltIn::new(false);

    /// Combines two neighbouring runs of values. `left` comes from the earlier one.
    fn combine(self, left: T, right: T) -> T;

    /// The value that changes no other, if there is one. It saves a test at each step.
    #[inline]
    fn identity(self) -> Option<T> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T, F: Fn(T, T) -> T + Copy> Operator<T> for F {
    #[inline]
    fn combine(self, left: T, right: T) -> T {
        self(left, right)
    }
}

mod private {
    use core::marker::PhantomData;

    /// Whether `Owner` is commutative and compiles to plain arithmetic on `T`. Only such code can
    /// run in lanes that are switched off, so no other crate can make one or borrow another's.
    pub struct BuiltIn<Owner, T>(pub(crate) bool, PhantomData<(Owner, T)>);

    impl<Owner, T> BuiltIn<Owner, T> {
        pub(super) const fn new(built_in: bool) -> Self {
            Self(built_in, PhantomData)
        }
    }
}

/// A number that [`Sum`] and [`Product`] take. Integers wrap.
pub trait Arithmetic: Pod {
    #[doc(hidden)]
    const BUILT_IN: BuiltIn<Sum, Self> = BuiltIn::new(false);
    /// The sum of nothing.
    const EMPTY_SUM: Self;
    /// The product of nothing.
    const EMPTY_PRODUCT: Self;

    /// The sum of two.
    fn plus(self, other: Self) -> Self;
    /// The product of two.
    fn times(self, other: Self) -> Self;
}

/// A number that [`Min`] and [`Max`] take. Like `f32::min`, they ignore NaN.
pub trait Ordered: Pod {
    #[doc(hidden)]
    const BUILT_IN: BuiltIn<Min, Self> = BuiltIn::new(false);
    /// The minimum of nothing: the greatest integer, or NaN.
    const EMPTY_MIN: Self;
    /// The maximum of nothing: the least integer, or NaN.
    const EMPTY_MAX: Self;

    /// The lesser of two.
    fn lesser(self, other: Self) -> Self;
    /// The greater of two.
    fn greater(self, other: Self) -> Self;
}

macro_rules! arithmetic {
    ($built_in:expr, $zero:expr, $one:expr, $plus:ident, $times:ident: $($type:ty),*) => {$(
        impl Arithmetic for $type {
            const BUILT_IN: BuiltIn<Sum, Self> = BuiltIn::new($built_in);
            const EMPTY_SUM: Self = $zero;
            const EMPTY_PRODUCT: Self = $one;

            #[inline]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }

            #[inline]
            fn times(self, other: Self) -> Self {
                self.$times(other)
            }
        }
    )*};
}

macro_rules! ordered {
    ($built_in:expr, $empty_min:ident, $empty_max:ident: $($type:ty),*) => {$(
        impl Ordered for $type {
            const BUILT_IN: BuiltIn<Min, Self> = BuiltIn::new($built_in);
            const EMPTY_MIN: Self = Self::$empty_min;
            const EMPTY_MAX: Self = Self::$empty_max;

            #[inline]
            fn lesser(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline]
            fn greater(self, other: Self) -> Self {
                self.max(other)
            }
        }
    )*};
}

arithmetic!(true, 0, 1, wrapping_add, wrapping_mul: u8, u16, u32, u64, usize);
arithmetic!(true, 0, 1, wrapping_add, wrapping_mul: i8, i16, i32, i64, isize);
arithmetic!(false, 0, 1, wrapping_add, wrapping_mul: u128, i128);
arithmetic!(true, 0.0, 1.0, add, mul: f32, f64);
arithmetic!(false, Self::ZERO, Self::ONE, add, mul: f16, bf16, Complex<f32>, Complex<f64>);
ordered!(true, MAX, MIN: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
ordered!(false, MAX, MIN: u128, i128);
ordered!(true, NAN, NAN: f32, f64);
ordered!(false, NAN, NAN: f16, bf16);

macro_rules! operator {
    ($(#[$doc:meta])* $name:ident for $number:ident $(+ $more:ident)?, $identity:expr, $combine:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default)]
        pub struct $name;

        impl<T: $number $(+ $more)?> Operator<T> for $name {
            const BUILT_IN: BuiltIn<Self, T> =
                BuiltIn::new(<T as $number>::BUILT_IN.0);

            #[inline]
            fn combine(self, left: T, right: T) -> T {
                $combine(left, right)
            }

            #[inline]
            fn identity(self) -> Option<T> {
                Some($identity)
            }
        }
    };
}

operator! {
    /// Addition. A sum of negative zeros may be a positive zero.
    Sum for Arithmetic, T::EMPTY_SUM, T::plus
}
operator! {
    /// Multiplication.
    Product for Arithmetic, T::EMPTY_PRODUCT, T::times
}
operator! {
    /// The minimum. It is NaN only if every value is.
    Min for Ordered, T::EMPTY_MIN, T::lesser
}
operator! {
    /// The maximum. It is NaN only if every value is.
    Max for Ordered, T::EMPTY_MAX, T::greater
}
operator! {
    /// Bitwise and.
    And for Arithmetic + PrimInt, !T::EMPTY_SUM, T::bitand
}
operator! {
    /// Bitwise or.
    Or for Arithmetic + PrimInt, T::EMPTY_SUM, T::bitor
}
operator! {
    /// Bitwise exclusive or.
    Xor for Arithmetic + PrimInt, T::EMPTY_SUM, T::bitxor
}

/// What a scan gives each participant. Fields that are not used cost nothing.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Scan<T> {
    /// Its own value and all before it, combined.
    pub inclusive: T,
    /// All before it, combined. The first participant has none.
    pub exclusive: Option<T>,
    /// Everyone's values, combined.
    pub total: T,
}

/// `value`, after whatever comes before it.
#[inline]
pub(crate) fn after<T>(before: Option<T>, value: T, op: impl Operator<T>) -> T {
    match before {
        Some(before) => op.combine(before, value),
        None => value,
    }
}

impl<T: Copy> Scan<T> {
    /// `initial`, then all before this participant, combined.
    #[inline]
    pub fn exclusive_from(self, initial: T, op: impl Operator<T>) -> T {
        self.exclusive.map_or(initial, |before| op.combine(initial, before))
    }
}
