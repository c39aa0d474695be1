//! Every method of `Float`, picked at run time.

use wavesmith_device::prelude::*;

macro_rules! functions {
    ($($name:ident $(($second:ident))?),*) => {
        /// The methods' names, in the order that [`evaluate`] numbers them.
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];

        /// Calls one method. Those of one argument ignore `y`.
        pub fn evaluate<T: Float>(function: usize, x: T, y: T) -> T {
            #[allow(non_camel_case_types)]
            enum Index { $($name),* }
            match function {
                $(_ if function == Index::$name as usize => x.$name($({ let $second = y; $second })?),)*
                _ => x.powi(y.cast()),
            }
        }
    };
}
functions! {
    floor, ceil, trunc, fract, round, round_ties_even, abs, recip, min(y), max(y), min_or_nan(y),
    max_or_nan(y), copysign(y), sqrt, rsqrt, hypot(y), exp, exp2, exp_m1, ln, ln_1p, log2, log10,
    powf(y), sin, cos, tan, asin, acos, atan, atan2(y), sinh, cosh, tanh, erf, fast_recip,
    fast_div(y), fast_sqrt, fast_rsqrt, fast_exp2, fast_exp, fast_log2, fast_ln, fast_powf(y),
    fast_sin, fast_cos, fast_tanh
}

/// [`evaluate`] on each pair. One number past the last name is `powi`.
#[kernel(workgroup = 64, T = [f32, f64])]
pub fn maths<T: Float>(function: usize, x: &[T], y: &[T], out: Disjoint<T>) {
    for (i, out) in out {
        *out = evaluate(function, x[i], y[i]);
    }
}
