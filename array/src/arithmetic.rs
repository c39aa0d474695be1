//! Arithmetic, element by element.

use crate::element::{Class, by_number, by_part, by_real};
use crate::layout::Layout;
use crate::map::Mapping;
use crate::operand::sealed::{AnyValue, Value};
use crate::storage::{Storage, Writable};
use crate::{
    Array, Complex, Context, Element, Error, Integer, Number, Operand, Real, Result, family,
};
use wavesmith_algorithms::map::MapKernel;
use wavesmith_array_arithmetic::{Basic, Divide, Division, Quotient, Ring, SIGNED};

#[derive(Clone, Copy)]
enum Operation {
    Ring(Basic),
    Divide(Division),
}

/// An operation, and the verb for it.
type Named = (Operation, &'static str);

const ADD: Named = (Operation::Ring(Basic::Add), "add");
const SUBTRACT: Named = (Operation::Ring(Basic::Subtract), "subtract");
const MULTIPLY: Named = (Operation::Ring(Basic::Multiply), "multiply");
const DIVIDE: Named = (Operation::Divide(Division::Quotient), "divide");
const REMAINDER: Named = (Operation::Divide(Division::Remainder), "divide");
const FLOOR_DIVIDE: Named = (Operation::Divide(Division::FloorQuotient), "divide");
const FLOOR_REMAINDER: Named = (Operation::Divide(Division::FloorRemainder), "divide");
const POWER: Named = (Operation::Divide(Division::Power), "take powers of");

pub(crate) fn with_sign<T: Element>(operation: u32) -> u32 {
    if T::KIND.is_signed_integer() { operation | SIGNED } else { operation }
}

/// Writes `left` combined with `right` to `output`. Without `left`, that is the output itself.
fn combine<T: Element + Number>(
    output: &mut Array<T, impl Writable<T>>,
    (operation, verb): Named,
    mut left: Option<Value<'_, T>>,
    mut right: Value<'_, T>,
) -> Result<()> {
    fn run<M: MapKernel<Parameters = u32>, T: Element>(
        output: &mut Array<T, impl Writable<T>>,
        (parameters, operation): (u32, &'static str),
        inputs: &mut [&mut dyn AnyValue],
    ) -> Result<()> {
        let mapping = Mapping::<M> { kernels: family::arithmetic()?, operation, parameters };
        // SAFETY: `M` takes and gives numbers of the size of `T`.
        unsafe { mapping.write(output, inputs.len() == 1, inputs) }
    }

    if let (Operation::Divide(division), Value::Scalar(divisor)) = (operation, &right)
        && division != Division::Power
        && T::KIND.is_integer()
        && *divisor == T::ZERO
    {
        return Err(Error::DivisionByZero);
    }
    let inputs: &mut [&mut dyn AnyValue] = match &mut left {
        Some(left) => &mut [left, &mut right],
        None => &mut [&mut right],
    };
    match operation {
        Operation::Ring(it) => {
            by_number!(T, U, run::<Ring<U>, T>(output, (it as u32, verb), inputs))
        }
        Operation::Divide(_) if T::KIND.class() == Class::Complex => {
            by_part!(T, U, run::<Quotient<Complex<U>>, T>(output, (0, verb), inputs))
        }
        Operation::Divide(it) => {
            by_real!(T, U, run::<Divide<U>, T>(output, (with_sign::<T>(it as u32), verb), inputs))
        }
    }
}

fn combined<T: Element + Number>(
    context: &Context,
    operation: Named,
    left: Value<'_, T>,
    right: Value<'_, T>,
) -> Result<Array<T>> {
    let layout = Layout::common(operation.1, left.shape(), right.shape())?;
    let mut output = Array::unwritten(context, layout.shape())?;
    combine(&mut output, operation, Some(left), right)?;
    Ok(output)
}

macro_rules! binary {
    ($($(#[$doc:meta])* $method:ident = $operation:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self, other: impl Operand<T>) -> Result<Array<T>> {
            combined(self.context(), $operation, Value::of(self), other.value())
        }
    )*};
}

/// `other` is an array, a view or a scalar, and shapes are broadcast as in NumPy. Integers wrap.
/// The operators `+ - * /` on references do the same, and also give a `Result`.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
/// let mut b = a.sub(a.row(0)?)?;
/// b.mul_assign(10.0)?;
/// assert_eq!((1.0 - &b)?.to_vec()?, [1.0, 1.0, -19.0, -19.0]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Number, S: Storage<T>> Array<T, S> {
    binary! {
        /// `self + other`.
        add = ADD;
        /// `self - other`.
        sub = SUBTRACT;
        /// `self * other`.
        mul = MULTIPLY;
        /// `self / other`. Integers round towards zero, and a zero among their divisors is
        /// [`Error::DivisionByZero`]: at once for a scalar, and otherwise from the next wait.
        div = DIVIDE;
    }

    /// `-self`.
    pub fn neg(&self) -> Result<Array<T>> {
        // Only subtracting from minus zero turns the sign of both zeros.
        combined(self.context(), SUBTRACT, Value::Scalar(T::ZERO.wrapping_neg()), Value::of(self))
    }
}

macro_rules! in_place {
    ($($(#[$doc:meta])* $method:ident = $operation:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(&mut self, other: impl Operand<T>) -> Result<()> {
            combine(self, $operation, None, other.value())
        }
    )*};
}

/// Arithmetic in place. `other` is broadcast to this array's shape.
impl<T: Element + Number, S: Writable<T>> Array<T, S> {
    in_place! {
        /// `self += other`.
        add_assign = ADD;
        /// `self -= other`.
        sub_assign = SUBTRACT;
        /// `self *= other`.
        mul_assign = MULTIPLY;
        /// `self /= other`. After a zero in an array of integer divisors, some elements have been
        /// divided and some have not.
        div_assign = DIVIDE;
    }
}

/// A zero among integer divisors is an error, as in [`div`](Self::div).
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2], &[7, -7])?;
/// assert_eq!((a.div(3)?.to_vec()?, a.rem(3)?.to_vec()?), (vec![2, -2], vec![1, -1]));
/// assert_eq!((a.div_floor(3)?.to_vec()?, a.rem_floor(3)?.to_vec()?), (vec![2, -3], vec![1, 2]));
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    binary! {
        /// `self % other`, which has the sign of `self`.
        #[doc(alias = "fmod")]
        rem = REMAINDER;
        /// The quotient, rounded down.
        #[doc(alias = "floor_divide")]
        div_floor = FLOOR_DIVIDE;
        /// What [`div_floor`](Self::div_floor) leaves, which has the sign of `other`.
        #[doc(alias("remainder", "mod"))]
        rem_floor = FLOOR_REMAINDER;
    }
}

impl<T: Integer, S: Storage<T>> Array<T, S> {
    binary! {
        /// Each element to a power, wrapping. A negative power is 0, except of 1 and -1.
        pow = POWER;
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operation:ident),*) => {$(
        impl<T: Element + Number, S: Storage<T>, O: Operand<T>> std::ops::$trait<O> for &Array<T, S> {
            type Output = Result<Array<T>>;

            fn $method(self, other: O) -> Result<Array<T>> {
                Array::$method(self, other)
            }
        }

        operators!(@scalars $trait $method $operation:
            i8, i16, i32, i64, u8, u16, u32, u64, crate::f16, crate::bf16, f32, f64,
            Complex<f32>, Complex<f64>);
    )*};
    (@scalars $trait:ident $method:ident $operation:ident: $($type:ty),*) => {$(
        impl<S: Storage<$type>> std::ops::$trait<&Array<$type, S>> for $type {
            type Output = Result<Array<$type>>;

            fn $method(self, other: &Array<$type, S>) -> Self::Output {
                combined(other.context(), $operation, Value::Scalar(self), Value::of(other))
            }
        }
    )*};
}
operators!(Add add ADD, Sub sub SUBTRACT, Mul mul MULTIPLY, Div div DIVIDE);

impl<T: Element + Real, S: Storage<T>, O: Operand<T>> std::ops::Rem<O> for &Array<T, S> {
    type Output = Result<Array<T>>;

    fn rem(self, other: O) -> Result<Array<T>> {
        Array::rem(self, other)
    }
}

impl<T: Element + Number, S: Storage<T>> std::ops::Neg for &Array<T, S> {
    type Output = Result<Array<T>>;

    fn neg(self) -> Result<Array<T>> {
        Array::neg(self)
    }
}
