//! Functions of floats.

use crate::element::by_float;
use crate::map::Mapping;
use crate::operand::sealed::Value;
use crate::storage::Storage;
use crate::{Array, Element, Float, Operand, Result};
use wavesmith::{Kernels, include_kernels};
use wavesmith_array_math::{Evaluate, Function};

static KERNELS: Kernels = include_kernels!("wavesmith-array-math");

macro_rules! functions {
    ($($(#[$doc:meta])* $method:ident = $function:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self) -> Result<Array<T>> {
            self.evaluate(Function::$function, Value::Scalar(T::ZERO))
        }
    )*};
}

/// The methods of [`Float`], for each element. They give the same bits on every GPU and on the
/// host. For any other function, or for several in one pass, see [`Context::map`](crate::Context::map).
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2], &[9.0_f32, 2.25])?;
/// assert_eq!(a.sqrt()?.floor()?.to_vec()?, [3.0, 1.0]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Float, S: Storage<T>> Array<T, S> {
    functions! {
        /// The square roots.
        sqrt = Sqrt;
        /// e to the power of each element.
        exp = Exp;
        /// The natural logarithms.
        #[doc(alias = "log")]
        ln = Ln;
        /// The logarithms to base 2.
        log2 = Log2;
        /// The logarithms to base 10.
        log10 = Log10;
        /// The sines of angles in radians.
        sin = Sin;
        /// The cosines of angles in radians.
        cos = Cos;
        /// The tangents of angles in radians.
        tan = Tan;
        /// The hyperbolic tangents.
        tanh = Tanh;
        /// The error function.
        erf = Erf;
        /// Each element rounded down.
        floor = Floor;
        /// Each element rounded up.
        ceil = Ceil;
        /// The nearest integers, with halves rounded away from zero.
        round = Round;
        /// Each element rounded towards zero.
        trunc = Trunc;
    }

    /// Each element to a power: a scalar, or an array that is broadcast with this one.
    #[doc(alias = "power")]
    pub fn powf(&self, exponent: impl Operand<T>) -> Result<Array<T>> {
        self.evaluate(Function::Powf, exponent.value())
    }

    fn evaluate(&self, function: Function, mut second: Value<'_, T>) -> Result<Array<T>> {
        let (operation, parameters) = ("take powers of", function as u32);
        by_float!(T, U, {
            let mapping = Mapping::<Evaluate<U>> { kernels: &KERNELS, operation, parameters };
            // SAFETY: `U` is `T`.
            unsafe { mapping.create(self.context(), &mut [&mut Value::of(self), &mut second]) }
        })
    }
}
