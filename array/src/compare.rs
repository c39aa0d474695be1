//! Comparisons, tests and limits, element by element.

use crate::arithmetic::with_sign;
use crate::element::{Class, by_bits, by_part, by_real};
use crate::layout::Layout;
use crate::map::Mapping;
use crate::operand::sealed::{AnyValue, Value};
use crate::storage::Storage;
use crate::{Array, Element, Float, Operand, Real, Result, family};
use wavesmith_array_arithmetic::{Compare, Comparison, Limit, Limiting};

/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [3], &[1.0, f32::NAN, -0.0])?;
/// assert_eq!(a.equal(0.0)?.to_vec()?, [false, false, true]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element, S: Storage<T>> Array<T, S> {
    /// Where `self == other`.
    pub fn equal(&self, other: impl Operand<T>) -> Result<Array<bool>> {
        self.equality(Comparison::Equal, other.value())
    }

    /// Where `self != other`, as it is wherever either is NaN.
    pub fn not_equal(&self, other: impl Operand<T>) -> Result<Array<bool>> {
        self.equality(Comparison::NotEqual, other.value())
    }

    fn equality(&self, comparison: Comparison, mut other: Value<'_, T>) -> Result<Array<bool>> {
        match T::KIND.class() {
            Class::Plain(_) => self.compare(comparison, false, other),
            Class::EightBit(_) => {
                let other = other.stored(self.context())?.converted::<f32>()?;
                self.converted::<f32>()?.equality(comparison, Value::of(&other))
            }
            Class::Complex => {
                let other = other.stored(self.context())?;
                let [re, im] = [0, 1].map(|part| {
                    by_part!(
                        T,
                        U,
                        self.with_part(part, |own| {
                            other.with_part::<U, _>(part, |other| own.equal(other))
                        })
                    )
                });
                let (re, im) = (re?, im?);
                // The bytes of `bool`s are 0 or 1, and the sum of two tells whether both are true.
                let count = re.with_part::<u8, _>(0, |re| im.with_part(0, |im| re.add(im)))?;
                count.compare(comparison, false, Value::Scalar(2))
            }
        }
    }

    /// `T` is real or `bool`.
    fn compare(
        &self,
        comparison: Comparison,
        is_swapped: bool,
        mut other: Value<'_, T>,
    ) -> Result<Array<bool>> {
        let (kernels, operation) = (family::arithmetic()?, "compare");
        let parameters = with_sign::<T>(comparison as u32);
        // The error names the shapes in the caller's order.
        Layout::common(operation, self.shape(), other.shape())?;
        let inputs: &mut [&mut dyn AnyValue] = &mut [&mut Value::of(self), &mut other];
        if is_swapped {
            inputs.reverse();
        }
        by_real!(T, U, {
            let mapping = Mapping::<Compare<U>> { kernels, operation, parameters };
            // SAFETY: it takes two numbers of the size of `T`, and gives a `bool`.
            unsafe { mapping.create(self.context(), inputs) }
        })
    }
}

macro_rules! comparisons {
    ($($(#[$doc:meta])* $method:ident = $comparison:ident, swapped = $swapped:literal;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self, other: impl Operand<T>) -> Result<Array<bool>> {
            self.compare(Comparison::$comparison, $swapped, other.value())
        }
    )*};
}

impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    comparisons! {
        /// Where `self < other`.
        less = Less, swapped = false;
        /// Where `self <= other`.
        less_equal = LessOrEqual, swapped = false;
        /// Where `self > other`.
        greater = Less, swapped = true;
        /// Where `self >= other`.
        greater_equal = LessOrEqual, swapped = true;
    }

    /// The lesser of each pair, or NaN if either is.
    pub fn minimum(&self, other: impl Operand<T>) -> Result<Array<T>> {
        self.limit(Limiting::Clamp, "take the minimum of", [None, Some(other.value())])
    }

    /// The greater of each pair, or NaN if either is.
    pub fn maximum(&self, other: impl Operand<T>) -> Result<Array<T>> {
        self.limit(Limiting::Clamp, "take the maximum of", [Some(other.value()), None])
    }

    /// The [`maximum`](Self::maximum) with `low`, and then the [`minimum`](Self::minimum) with `high`.
    #[doc(alias = "clip")]
    pub fn clamp(&self, low: impl Operand<T>, high: impl Operand<T>) -> Result<Array<T>> {
        self.limit(Limiting::Clamp, "clamp between", [Some(low.value()), Some(high.value())])
    }

    /// The absolute values. The least signed integer stays itself.
    pub fn abs(&self) -> Result<Array<T>> {
        self.limit(Limiting::Abs, "take the magnitude of", [None, None])
    }

    /// -1, 0 or 1 for each element, or NaN for NaN. Unlike `f32::signum`, it is 0 for both zeros.
    #[doc(alias = "signum")]
    pub fn sign(&self) -> Result<Array<T>> {
        self.limit(Limiting::Sign, "take the sign of", [None, None])
    }

    fn limit(
        &self,
        limiting: Limiting,
        operation: &'static str,
        [low, high]: [Option<Value<'_, T>>; 2],
    ) -> Result<Array<T>> {
        let (kernels, parameters) = (family::arithmetic()?, with_sign::<T>(limiting as u32));
        let mut low = low.unwrap_or(Value::Scalar(T::LEAST));
        let mut high = high.unwrap_or(Value::Scalar(T::GREATEST));
        by_real!(T, U, {
            let mapping = Mapping::<Limit<U>> { kernels, operation, parameters };
            // SAFETY: it takes and gives numbers of the size of `T`.
            unsafe {
                mapping.create(self.context(), &mut [&mut Value::of(self), &mut low, &mut high])
            }
        })
    }
}

impl<T: Element + Float, S: Storage<T>> Array<T, S> {
    /// Where it is NaN.
    #[doc(alias = "isnan")]
    pub fn is_nan(&self) -> Result<Array<bool>> {
        self.not_equal(self)
    }

    /// Where it is an infinity.
    #[doc(alias = "isinf")]
    pub fn is_infinite(&self) -> Result<Array<bool>> {
        self.compare(Comparison::AsLarge, false, Value::Scalar(T::INFINITY))
    }

    /// Where it is neither an infinity nor NaN.
    #[doc(alias = "isfinite")]
    pub fn is_finite(&self) -> Result<Array<bool>> {
        self.compare(Comparison::Smaller, false, Value::Scalar(T::INFINITY))
    }

    /// Where its sign bit is set, as that of -0 is.
    #[doc(alias = "signbit")]
    pub fn is_sign_negative(&self) -> Result<Array<bool>> {
        by_bits!(T, U, self.with_part::<U, _>(0, |bits| bits.greater(U::MAX >> 1)))
    }
}
