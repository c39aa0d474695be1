//! Arithmetic on 16-bit floats, integers and complex numbers.

use wavesmith_device::number::f16x2;
use wavesmith_device::prelude::*;

/// The operations of `Number`.
pub fn operations<T: Number>([x, y, z]: [T; 3]) -> [T; 6] {
    let quotient = if y == T::ZERO { T::ZERO } else { x.wrapping_div(y) };
    let (sum, difference) = (x.wrapping_add(y), x.wrapping_sub(y));
    [sum, difference, x.wrapping_mul(y), quotient, x.wrapping_neg(), x.mul_add(y, z)]
}

/// [`operations`] on each triple.
#[kernel(workgroup = 64, T = [i8, i64, f16, bf16, Complex<f32>, Complex<f64>])]
pub fn arithmetic<T: Number>(input: &[[T; 3]], out: Disjoint<[T; 6]>) {
    for (i, out) in out {
        *out = operations(input[i]);
    }
}

/// The interface that a device build's 16-bit floats share with the `half` crate's.
pub trait Half: Float {
    /// The bits of many constants and results. `wide` is converted.
    fn interface(self, other: Self, wide: f32) -> [u16; 32];
}

macro_rules! half_interface {
    ($($type:ident),*) => {$(
        impl Half for $type {
            fn interface(self, y: Self, wide: f32) -> [u16; 32] {
                let x = self;
                let flags = [
                    x < y, x <= y, x > y, x >= y, x == y, x.is_nan(), x.is_infinite(),
                    x.is_finite(), x.is_normal(), x.is_sign_positive(), x.total_cmp(&y).is_lt(),
                    x.partial_cmp(&y).is_some(),
                ];
                let mut scaled = x;
                scaled *= &y;
                let values = [
                    Self::from_f32(wide), Self::from_f32_const(wide), Self::from_f64(x.to_f64()),
                    if x.is_nan() { y } else { x.max(y) }, if x.is_nan() { y } else { x.min(y) }, x.clamp(Self::NEG_ONE, Self::PI), x.signum(), x.copysign(y),
                    x % y, scaled, [x, y, x].iter().sum(), [x, y].into_iter().product(),
                    Self::from(x.to_bits() as i8), x.min_or_nan(y), x.max_or_nan(y), x.sqrt(),
                    Float::exp(x), Float::floor(x), Self::EPSILON, Self::MAX, Self::MIN,
                    Self::MIN_POSITIVE, Self::MIN_POSITIVE_SUBNORMAL, Self::NEG_INFINITY, Self::NAN,
                    Self::NEG_ZERO, Self::E, Self::LN_2, Self::SQRT_2, Self::LOG10_2, Self::FRAC_1_PI,
                ];
                tuning::array(|i| match values.get(i) {
                    Some(value) if value.is_nan() => Self::NAN.to_bits(),
                    Some(value) => value.to_bits(),
                    None => flags.iter().fold(0, |bits, &flag| bits << 1 | u16::from(flag)),
                })
            }
        }
    )*};
}
half_interface!(f16, bf16);

/// [`Half::interface`] on each pair.
#[kernel(workgroup = 64, T = [f16, bf16])]
pub fn halves<T: Half>(pairs: &[[T; 2]], wide: &[f32], out: Disjoint<[u16; 32]>) {
    for (i, out) in out {
        *out = pairs[i][0].interface(pairs[i][1], wide[i]);
    }
}

/// One `f16` addition, whose instruction the tests look for.
#[kernel(workgroup = 64)]
pub fn add_f16(x: f16, y: Disjoint<f16>) {
    for (_, y) in y {
        *y += x;
    }
}

/// Sum, difference, product, negation and fused product, then the dot product plus one.
#[kernel(workgroup = 64)]
pub fn packed(input: &[[f16x2; 3]], out: Disjoint<[f16x2; 5]>, dots: Disjoint<f32>) {
    for ((i, out), (_, dot)) in out.into_iter().zip(dots) {
        let [x, y, z] = input[i];
        *out = [x + y, x - y, x * y, -x, x.mul_add(y, z)];
        *dot = x.dot(y, 1.0);
    }
}

/// The exponential, logarithm and square root, then the norm and the angle.
#[kernel(workgroup = 64)]
pub fn complex_maths(z: &[Complex<f32>], out: Disjoint<[Complex<f32>; 4]>) {
    for (i, out) in out {
        let z = z[i];
        *out = [z.exp(), z.ln(), z.sqrt(), Complex::new(z.norm(), z.arg())];
    }
}
