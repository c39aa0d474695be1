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

use crate::number::{BuiltIn, Number, Real};
use num_traits::PrimInt;

/// An associative way to combine two values. It need not be commutative.
///
/// ```
/// # use wavesmith_device::op::Operator;
/// /// The greatest of `[value, index]` pairs, and the first of equals.
/// #[derive(Clone, Copy)]
/// struct ArgMax;
///
/// impl Operator<[u32; 2]> for ArgMax {
///     fn combine(self, left: [u32; 2], right: [u32; 2]) -> [u32; 2] {
///         if right[0] > left[0] { right } else { left }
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

    /// The value that changes no other, on either side, if there is one. It saves a test at each step.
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

macro_rules! operator {
    ($(#[$doc:meta])* $name:ident for $number:ident $(+ $more:ident)?, $identity:expr, $combine:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default)]
        pub struct $name;

        impl<T: $number $(+ $more)?> Operator<T> for $name {
            const BUILT_IN: BuiltIn<Self, T> =
                BuiltIn::new(T::BUILT_IN.0);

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
    /// Addition. Integers wrap, and a sum of negative zeros may be a positive zero.
    Sum for Number, T::ZERO, Number::wrapping_add
}
operator! {
    /// Multiplication. Integers wrap.
    Product for Number, T::ONE, Number::wrapping_mul
}
operator! {
    /// The minimum, or NaN if any value is. To ignore NaN, pass `f32::min`.
    Min for Real, T::GREATEST, T::min_or_nan
}
operator! {
    /// The maximum, or NaN if any value is. To ignore NaN, pass `f32::max`.
    Max for Real, T::LEAST, T::max_or_nan
}
operator! {
    /// Bitwise and.
    And for Number + PrimInt, !T::ZERO, T::bitand
}
operator! {
    /// Bitwise or.
    Or for Number + PrimInt, T::ZERO, T::bitor
}
operator! {
    /// Bitwise exclusive or.
    Xor for Number + PrimInt, T::ZERO, T::bitxor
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
