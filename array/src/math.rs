//! Functions of floats.

use crate::element::by_float;
use crate::map::Mapping;
use crate::operand::sealed::{AnyValue, Value};
use crate::storage::Storage;
use crate::{Array, Element, Float, Operand, Result, family};
use wavesmith_algorithms::map::MapKernel;
use wavesmith_array_math::{
    Common, Evaluate, EvaluateCommon, EvaluatePair, EvaluateQuick, Function, Pairwise, Quick,
};

macro_rules! functions {
    ($($(#[$doc:meta])* $method:ident = $kernel:ident($function:expr);)*) => {$(
        $(#[$doc])*
        pub fn $method(&self) -> Result<Array<T>> {
            by_float!(T, U, self.evaluate::<$kernel<U>>(($function as u32, "map over"), None))
        }
    )*};
}

macro_rules! pairwise {
    ($($(#[$doc:meta])* $method:ident = $function:ident, $verb:literal;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self, other: impl Operand<T>) -> Result<Array<T>> {
            let (function, other) = ((Pairwise::$function as u32, $verb), Some(other.value()));
            by_float!(T, U, self.evaluate::<EvaluatePair<U>>(function, other))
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
        sqrt = EvaluateQuick(Quick::Sqrt);
        /// One over the square roots.
        rsqrt = EvaluateQuick(Quick::Rsqrt);
        /// One over each element.
        #[doc(alias = "reciprocal")]
        recip = EvaluateQuick(Quick::Recip);
        /// e to the power of each element.
        exp = EvaluateQuick(Quick::Exp);
        /// 2 to the power of each element.
        exp2 = Evaluate(Function::Exp2);
        /// `exp() - 1`, accurate near zero.
        #[doc(alias = "expm1")]
        exp_m1 = Evaluate(Function::ExpM1);
        /// The natural logarithms.
        #[doc(alias = "log")]
        ln = EvaluateQuick(Quick::Ln);
        /// `ln(1 + x)`, accurate near zero.
        #[doc(alias = "log1p")]
        ln_1p = Evaluate(Function::Ln1p);
        /// The logarithms to base 2.
        log2 = Evaluate(Function::Log2);
        /// The logarithms to base 10.
        log10 = Evaluate(Function::Log10);
        /// The sines of angles in radians.
        sin = EvaluateCommon(Common::Sin);
        /// The cosines of angles in radians.
        cos = EvaluateCommon(Common::Cos);
        /// The tangents of angles in radians.
        tan = Evaluate(Function::Tan);
        /// The inverse sines.
        asin = Evaluate(Function::Asin);
        /// The inverse cosines.
        acos = Evaluate(Function::Acos);
        /// The inverse tangents.
        atan = Evaluate(Function::Atan);
        /// The hyperbolic sines.
        sinh = Evaluate(Function::Sinh);
        /// The hyperbolic cosines.
        cosh = Evaluate(Function::Cosh);
        /// The hyperbolic tangents.
        tanh = EvaluateQuick(Quick::Tanh);
        /// The inverse hyperbolic sines.
        asinh = Evaluate(Function::Asinh);
        /// The inverse hyperbolic cosines.
        acosh = Evaluate(Function::Acosh);
        /// The inverse hyperbolic tangents.
        atanh = Evaluate(Function::Atanh);
        /// The error function.
        erf = EvaluateCommon(Common::Erf);
        /// Each element rounded down.
        floor = EvaluateQuick(Quick::Floor);
        /// Each element rounded up.
        ceil = EvaluateQuick(Quick::Ceil);
        /// The nearest integers, with halves rounded away from zero.
        round = EvaluateQuick(Quick::Round);
        /// The nearest integers, with halves rounded to the even one.
        #[doc(alias = "rint")]
        round_ties_even = EvaluateQuick(Quick::RoundTiesEven);
        /// Each element rounded towards zero.
        trunc = EvaluateQuick(Quick::Trunc);
        /// What is left after each integer part, with its sign.
        fract = EvaluateQuick(Quick::Fract);
    }

    pairwise! {
        /// Each element to a power.
        #[doc(alias = "power")]
        powf = Powf, "take powers of";
        /// The angle of each point `(other, self)`, from -π to π.
        atan2 = Atan2, "take the angles of";
        /// `√(self² + other²)`, without overflow on the way.
        hypot = Hypot, "take the hypotenuses of";
        /// `ln(exp(self) + exp(other))`, without overflow on the way.
        #[doc(alias = "logaddexp")]
        ln_add_exp = LnAddExp, "add the exponentials of";
        /// Each element with the sign of `other`.
        copysign = Copysign, "copy signs between";
        /// The lesser of each pair, ignoring a NaN.
        fmin = Fmin, "take the minimum of";
        /// The greater of each pair, ignoring a NaN.
        fmax = Fmax, "take the maximum of";
        /// The float next to each element, on the side of `other`.
        #[doc(alias = "nextafter")]
        next_after = NextAfter, "step between";
    }

    /// `M` gives a `T`, and takes one, or two if there is a `second`.
    fn evaluate<M: MapKernel<Parameters = u32>>(
        &self,
        (parameters, operation): (u32, &'static str),
        mut second: Option<Value<'_, T>>,
    ) -> Result<Array<T>> {
        let (mapping, mut first) =
            (Mapping::<M> { kernels: family::math()?, operation, parameters }, Value::of(self));
        let inputs: &mut [&mut dyn AnyValue] = match &mut second {
            Some(second) => &mut [&mut first, second],
            None => &mut [&mut first],
        };
        // SAFETY: the macros above pair each kernel with its inputs.
        unsafe { mapping.create(self.context(), inputs) }
    }
}
