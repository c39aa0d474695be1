//! The maths kernels of `wavesmith-array`. Each chooses its function at run time.

#![no_std]
#![doc(hidden)]

use core::marker::PhantomData;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::map_kernels;
use wavesmith_device::prelude::*;

/// A function of `x`, and of `y` if it takes two numbers.
#[derive(Debug, Clone, Copy)]
#[repr(u32)]
#[allow(missing_docs, reason = "each is the method of `Float` with that name")]
pub enum Function {
    Sqrt,
    Exp,
    Ln,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Tanh,
    Erf,
    Floor,
    Ceil,
    Round,
    Trunc,
    Powf,
}

#[inline]
fn evaluate<T: Float>(function: u32, x: T, y: T) -> T {
    let is = |candidate: Function| function == candidate as u32;
    match function {
        _ if is(Function::Sqrt) => x.sqrt(),
        _ if is(Function::Exp) => x.exp(),
        _ if is(Function::Ln) => x.ln(),
        _ if is(Function::Log2) => x.log2(),
        _ if is(Function::Log10) => x.log10(),
        _ if is(Function::Sin) || is(Function::Cos) => {
            let (sin, cos) = x.sin_cos();
            if is(Function::Sin) { sin } else { cos }
        }
        _ if is(Function::Tan) => x.tan(),
        _ if is(Function::Tanh) => x.tanh(),
        _ if is(Function::Erf) => x.erf(),
        _ if is(Function::Floor) => x.floor(),
        _ if is(Function::Ceil) => x.ceil(),
        _ if is(Function::Round) => x.round(),
        _ if is(Function::Trunc) => x.trunc(),
        _ => x.powf(y),
    }
}

/// Applies a [`Function`].
pub struct Evaluate<T>(PhantomData<T>);

impl<T: Float<Wide: Float>> Map for Evaluate<T> {
    type Inputs = (T, T);
    type Output = T;
    type Parameters = u32;
    const IS_SHORT: bool = false;

    #[inline]
    fn apply(batch: Batch<(T, T)>, function: u32) -> Wide<T> {
        batch.map_rolled(|(x, y)| T::narrow(evaluate(function, x.widen(), y.widen())))
    }
}

map_kernels! {
    evaluate_f16 = Evaluate<f16>, evaluate_bf16 = Evaluate<bf16>,
    evaluate_f32 = Evaluate<f32>, evaluate_f64 = Evaluate<f64>,
}
