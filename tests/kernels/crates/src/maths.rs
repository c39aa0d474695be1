//! Real and complex numbers, and integers of many limbs.

use crate::data::{Data, digest, float_digest, mix};
use core::array::from_fn;
use crypto_bigint::{NonZero, U256};
use num_complex::Complex32;

cases!(libm_functions, micromath_heading, num_complex_roots, crypto_bigint_division);

fn libm_functions(seed: u64) -> u64 {
    let mut data = Data(seed);
    let (x, y) = (data.double(), data.float());
    // Large angles take the long way through argument reduction.
    let angle = libm::scalbn(x, data.below(80) as i32);
    let doubles = [libm::sin(angle), libm::pow(x.abs(), 7.5), libm::erf(x), libm::lgamma(9.0 * x)];
    let floats = [libm::expf(80.0 * y), libm::atan2f(y, x as f32), libm::cbrtf(y), libm::tanhf(y)];
    mix(float_digest(doubles), float_digest(floats))
}

fn micromath_heading(seed: u64) -> u64 {
    let mut data = Data(seed);
    let [x, y] = [(); 2].map(|()| micromath::F32(data.float()));
    let (heading, range) = (y.atan2(x), x.hypot(y));
    float_digest([heading.sin(), heading.cos(), range.ln(), range.powf(y)].map(|it| it.0))
}

/// Newton's method for a cube root of 1.
fn num_complex_roots(seed: u64) -> u64 {
    let mut data = Data(seed);
    let mut z = Complex32::from_polar(1.5 + data.float(), 3.0 * data.float());
    for _ in 0..20 {
        let step = (z.powu(3) - 1.0) / (3.0 * z * z);
        z -= step;
        if step.norm() < 1e-2 {
            break;
        }
    }
    float_digest([z, z.sqrt(), z.ln()].into_iter().flat_map(|it| [it.re, it.im]))
}

fn crypto_bigint_division(seed: u64) -> u64 {
    let mut data = Data(seed);
    let [a, b] = [(); 2].map(|()| U256::from_words(from_fn(|_| data.word())));
    let divisor = NonZero::new(b >> data.below(256) as u32 | U256::ONE).unwrap();
    let (quotient, remainder) = a.wrapping_mul(&b).div_rem(&divisor);
    mix(digest(quotient.to_words()), digest(remainder.to_words()))
}
