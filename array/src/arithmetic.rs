//! Arithmetic and comparisons, element by element.

use crate::element::{Kind, by_kind, by_number, by_real};
use crate::layout::Layout;
use crate::map::Mapping;
use crate::operand::sealed::{AnyValue, Value};
use crate::storage::{Storage, Writable};
use crate::{Array, Complex, Context, Element, Error, Number, Operand, Real, Result};
use wavesmith::{Kernels, include_kernels};
use wavesmith_algorithms::map::MapKernel;
use wavesmith_array_arithmetic::{Compare, Quotient, Rest, Ring, compare, rest, ring};

static KERNELS: Kernels = include_kernels!("wavesmith-array-arithmetic");

#[derive(Clone, Copy)]
enum Operation {
    Ring(u32),
    Rest(u32),
}

/// An operation, and the verb for it.
type Named = (Operation, &'static str);

const ADD: Named = (Operation::Ring(ring::ADD), "add");
const SUBTRACT: Named = (Operation::Ring(ring::SUBTRACT), "subtract");
const MULTIPLY: Named = (Operation::Ring(ring::MULTIPLY), "multiply");
const DIVIDE: Named = (Operation::Rest(rest::DIVIDE), "divide");
const MINIMUM: Named = (Operation::Rest(rest::MINIMUM), "take the minimum of");
const MAXIMUM: Named = (Operation::Rest(rest::MAXIMUM), "take the maximum of");
const ABS: Named = (Operation::Rest(rest::ABS), "take the magnitude of");

fn with_sign<T: Element>(operation: u32) -> u32 {
    if T::KIND.is_signed_integer() { operation | rest::SIGNED } else { operation }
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
        let mapping = Mapping::<M> { kernels: &KERNELS, operation, parameters };
        // SAFETY: `M` takes and gives numbers of the size of `T`.
        unsafe { mapping.write(output, inputs.len() == 1, inputs) }
    }

    if let (Operation::Rest(rest::DIVIDE), Value::Scalar(divisor)) = (operation, &right)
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
        Operation::Ring(code) => by_number!(T, U, run::<Ring<U>, T>(output, (code, verb), inputs)),
        Operation::Rest(code) if matches!(T::KIND, Kind::C32 | Kind::C64) => by_kind!(
            T, U = { C32 => f32, C64 => f64 },
            run::<Quotient<Complex<U>>, T>(output, (code, verb), inputs)
        ),
        Operation::Rest(code) => {
            by_real!(T, U, run::<Rest<U>, T>(output, (with_sign::<T>(code), verb), inputs))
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

macro_rules! comparisons {
    ($($(#[$doc:meta])* $method:ident = $operation:ident, swapped = $swapped:literal;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self, other: impl Operand<T>) -> Result<Array<bool>> {
            self.compare(compare::$operation, $swapped, other.value())
        }
    )*};
}

impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    binary! {
        /// The lesser of each pair, or NaN if either is.
        minimum = MINIMUM;
        /// The greater of each pair, or NaN if either is.
        maximum = MAXIMUM;
    }

    /// The absolute values. The least signed integer stays itself.
    pub fn abs(&self) -> Result<Array<T>> {
        combined(self.context(), ABS, Value::of(self), Value::Scalar(T::ZERO))
    }

    comparisons! {
        /// Where `self == other`.
        equal = EQUAL, swapped = false;
        /// Where `self != other`, as it is wherever either is NaN.
        not_equal = NOT_EQUAL, swapped = false;
        /// Where `self < other`.
        less = LESS, swapped = false;
        /// Where `self <= other`.
        less_equal = LESS_OR_EQUAL, swapped = false;
        /// Where `self > other`.
        greater = LESS, swapped = true;
        /// Where `self >= other`.
        greater_equal = LESS_OR_EQUAL, swapped = true;
    }

    fn compare(&self, code: u32, is_swapped: bool, mut other: Value<'_, T>) -> Result<Array<bool>> {
        let (operation, parameters) = ("compare", with_sign::<T>(code));
        // The error names the shapes in the caller's order.
        Layout::common(operation, self.shape(), other.shape())?;
        let inputs: &mut [&mut dyn AnyValue] = &mut [&mut Value::of(self), &mut other];
        if is_swapped {
            inputs.reverse();
        }
        by_real!(T, U, {
            let mapping = Mapping::<Compare<U>> { kernels: &KERNELS, operation, parameters };
            // SAFETY: it takes two numbers of the size of `T`, and gives a `bool`.
            unsafe { mapping.create(self.context(), inputs) }
        })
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

impl<T: Element + Number, S: Storage<T>> std::ops::Neg for &Array<T, S> {
    type Output = Result<Array<T>>;

    fn neg(self) -> Result<Array<T>> {
        Array::neg(self)
    }
}
