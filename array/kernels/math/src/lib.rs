//! The maths kernels of `wavesmith-array`. Each chooses its function at run time.

#![no_std]
#![doc(hidden)]

mod derived;

use core::marker::PhantomData;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::{choices, map_kernels};
use wavesmith_device::prelude::*;

choices! {
    /// A function that is so short, or so common, that its code is repeated for each element of a batch.
    pub enum Quick { Sqrt, Rsqrt, Recip, Exp, Ln, Tanh, Floor, Ceil, Round, RoundTiesEven, Trunc, Fract }
}

choices! {
    /// The same, in a kernel of their own because they take more registers.
    pub enum Common { Sin, Cos, Erf }
}

choices! {
    /// Any other function of one number.
    pub enum Function {
        Exp2, ExpM1, Ln1p, Log2, Log10, Tan, Asin, Acos, Atan,
        Sinh, Cosh, Asinh, Acosh, Atanh,
    }
}

choices! {
    /// A function of two numbers.
    pub enum Pairwise { Powf, Atan2, Hypot, LnAddExp, Copysign, NextAfter, Fmin, Fmax }
}

/// Applies a [`Quick`] function.
pub struct EvaluateQuick<T>(PhantomData<T>);

impl<T: Float> Map for EvaluateQuick<T> {
    type Inputs = (T,);
    type Output = T;
    type Parameters = u32;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T,)>, function: u32) -> Wide<T> {
        match Quick::of(function) {
            Quick::Sqrt => batch.map(|(x,)| x.sqrt()),
            Quick::Rsqrt => batch.map(|(x,)| x.rsqrt()),
            Quick::Recip => batch.map(|(x,)| x.recip()),
            Quick::Exp => batch.map(|(x,)| x.exp()),
            Quick::Ln => batch.map(|(x,)| x.ln()),
            Quick::Tanh => batch.map(|(x,)| x.tanh()),
            Quick::Floor => batch.map(|(x,)| x.floor()),
            Quick::Ceil => batch.map(|(x,)| x.ceil()),
            Quick::Round => batch.map(|(x,)| x.round()),
            Quick::RoundTiesEven => batch.map(|(x,)| x.round_ties_even()),
            Quick::Trunc => batch.map(|(x,)| x.trunc()),
            Quick::Fract => batch.map(|(x,)| x.fract()),
        }
    }
}

/// Applies a [`Common`] function.
pub struct EvaluateCommon<T>(PhantomData<T>);

impl<T: Float> Map for EvaluateCommon<T> {
    type Inputs = (T,);
    type Output = T;
    type Parameters = u32;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T,)>, function: u32) -> Wide<T> {
        match Common::of(function) {
            Common::Sin => batch.map(|(x,)| x.sin()),
            Common::Cos => batch.map(|(x,)| x.cos()),
            Common::Erf => batch.map(|(x,)| x.erf()),
        }
    }
}

#[inline]
fn evaluate<T: Float>(function: Function, x: T) -> T {
    match function {
        Function::Exp2 => x.exp2(),
        Function::ExpM1 => x.exp_m1(),
        Function::Ln1p => x.ln_1p(),
        Function::Log2 => x.log2(),
        Function::Log10 => x.log10(),
        Function::Tan => x.tan(),
        Function::Asin => x.asin(),
        Function::Acos => x.acos(),
        Function::Atan => x.atan(),
        Function::Sinh => x.sinh(),
        Function::Cosh => x.cosh(),
        Function::Asinh => derived::asinh(x),
        Function::Acosh => derived::acosh(x),
        Function::Atanh => derived::atanh(x),
    }
}

/// Applies a [`Function`].
pub struct Evaluate<T>(PhantomData<T>);

impl<T: Float<Wide: Float>> Map for Evaluate<T> {
    type Inputs = (T,);
    type Output = T;
    type Parameters = u32;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T,)>, function: u32) -> Wide<T> {
        batch.map_rolled(|(x,)| T::narrow(evaluate(Function::of(function), x.widen())))
    }
}

/// Applies a [`Pairwise`] function.
pub struct EvaluatePair<T>(PhantomData<T>);

impl<T: Float<Wide: Float>> Map for EvaluatePair<T> {
    type Inputs = (T, T);
    type Output = T;
    type Parameters = u32;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T)>, function: u32) -> Wide<T> {
        batch.map_rolled(|(x, y)| match Pairwise::of(function) {
            Pairwise::Powf => x.powf(y),
            Pairwise::Atan2 => x.atan2(y),
            Pairwise::Hypot => x.hypot(y),
            Pairwise::LnAddExp => T::narrow(derived::ln_add_exp(x.widen(), y.widen())),
            Pairwise::Copysign => x.copysign(y),
            Pairwise::Fmin => x.min(y),
            Pairwise::Fmax => x.max(y),
            Pairwise::NextAfter => derived::next_after(x, y),
        })
    }
}

map_kernels! {
    quick_f16 = EvaluateQuick<f16>, quick_bf16 = EvaluateQuick<bf16>,
    quick_f32 = EvaluateQuick<f32>, quick_f64 = EvaluateQuick<f64>,
    common_f16 = EvaluateCommon<f16>, common_bf16 = EvaluateCommon<bf16>,
    common_f32 = EvaluateCommon<f32>, common_f64 = EvaluateCommon<f64>,
    evaluate_f16 = Evaluate<f16>, evaluate_bf16 = Evaluate<bf16>,
    evaluate_f32 = Evaluate<f32>, evaluate_f64 = Evaluate<f64>,
    pair_f16 = EvaluatePair<f16>, pair_bf16 = EvaluatePair<bf16>,
    pair_f32 = EvaluatePair<f32>, pair_f64 = EvaluatePair<f64>,
}
