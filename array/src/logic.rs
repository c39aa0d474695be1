//! Logic, bits, and choosing by a mask.

use crate::element::{by_bits, by_size};
use crate::map::Mapping;
use crate::operand::sealed::{AnyValue, Value};
use crate::storage::Storage;
use crate::{Array, Bitwise, Element, Integer, Operand, Result, family};
use wavesmith_array_logic::{self as kernels, Choose, Operation};

/// Logic on `bool`s, and on each bit of integers. Shapes are broadcast. The operators `& | ^ !` on
/// references do the same.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::range(&Context::open()?, 0, 5, 1)?;
/// let is_inner = a.greater(0)?.and(&a.less(4)?)?;
/// assert_eq!(is_inner.choose(&a.shl(4)?, -1)?.to_vec()?, [-1, 16, 32, 48, -1]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Bitwise, S: Storage<T>> Array<T, S> {
    /// `self & other`.
    #[doc(alias("logical_and", "bitwise_and"))]
    pub fn and(&self, other: impl Operand<T>) -> Result<Array<T>> {
        self.bitwise(Operation::And, other.value())
    }

    /// `self | other`.
    #[doc(alias("logical_or", "bitwise_or"))]
    pub fn or(&self, other: impl Operand<T>) -> Result<Array<T>> {
        self.bitwise(Operation::Or, other.value())
    }

    /// `self ^ other`.
    #[doc(alias("logical_xor", "bitwise_xor"))]
    pub fn xor(&self, other: impl Operand<T>) -> Result<Array<T>> {
        self.bitwise(Operation::Xor, other.value())
    }

    /// `!self`.
    #[doc(alias("logical_not", "bitwise_invert"))]
    pub fn not(&self) -> Result<Array<T>> {
        self.xor(!T::zeroed())
    }

    fn bitwise(&self, operation: Operation, mut other: Value<'_, T>) -> Result<Array<T>> {
        let (kernels, parameters) = (family::logic()?, operation as u32);
        by_bits!(T, U, {
            let mapping =
                Mapping::<kernels::Bitwise<U>> { kernels, operation: "combine", parameters };
            // SAFETY: the sizes are those of `T`, and `bool`s are not shifted, so they stay 0 or 1.
            unsafe { mapping.create(self.context(), &mut [&mut Value::of(self), &mut other]) }
        })
    }
}

/// As in NumPy, a count that is negative, or no less than the width, shifts every bit out.
impl<T: Integer, S: Storage<T>> Array<T, S> {
    /// `self << count`.
    #[doc(alias = "bitwise_left_shift")]
    pub fn shl(&self, count: impl Operand<T>) -> Result<Array<T>> {
        self.bitwise(Operation::ShiftLeft, count.value())
    }

    /// `self >> count`, which keeps the sign.
    #[doc(alias = "bitwise_right_shift")]
    pub fn shr(&self, count: impl Operand<T>) -> Result<Array<T>> {
        match T::KIND.is_signed_integer() {
            true => self.bitwise(Operation::ShiftRightSigned, count.value()),
            false => self.bitwise(Operation::ShiftRight, count.value()),
        }
    }
}

impl<S: Storage<bool>> Array<bool, S> {
    /// `if_true` where this mask is true, and `if_false` elsewhere. All three are broadcast to one shape.
    #[doc(alias = "where")]
    pub fn choose<T: Element>(
        &self,
        if_true: impl Operand<T>,
        if_false: impl Operand<T>,
    ) -> Result<Array<T>> {
        let (kernels, operation) = (family::logic()?, "choose between");
        let inputs: &mut [&mut dyn AnyValue] =
            &mut [&mut Value::of(self), &mut if_true.value(), &mut if_false.value()];
        by_size!(T, U, {
            let mapping = Mapping::<Choose<U>> { kernels, operation, parameters: () };
            // SAFETY: it gives the bits of one of two `T`s.
            unsafe { mapping.create(self.context(), inputs) }
        })
    }
}

macro_rules! operators {
    ($($trait:ident $operator:ident = $method:ident for $bound:ident;)*) => {$(
        impl<T: $bound, S: Storage<T>, O: Operand<T>> std::ops::$trait<O> for &Array<T, S> {
            type Output = Result<Array<T>>;

            fn $operator(self, other: O) -> Result<Array<T>> {
                Array::$method(self, other)
            }
        }
    )*};
}
operators! {
    BitAnd bitand = and for Bitwise;
    BitOr bitor = or for Bitwise;
    BitXor bitxor = xor for Bitwise;
    Shl shl = shl for Integer;
    Shr shr = shr for Integer;
}

impl<T: Bitwise, S: Storage<T>> std::ops::Not for &Array<T, S> {
    type Output = Result<Array<T>>;

    fn not(self) -> Result<Array<T>> {
        Array::not(self)
    }
}
