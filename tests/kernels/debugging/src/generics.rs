//! Generic kernels, and loops with unrolling hints.

use wavesmith_device::op::{Max, Operator, Sum};
use wavesmith_device::prelude::*;

/// Combines each run of `N` elements, in the wide type.
#[kernel(workgroup = 64, T = [u8, f16], Op = [Sum, Max], N = [2, 3])]
pub fn runs<T: Number, Op: Operator<T::Wide> + Default, const N: usize>(
    x: &[[T; N]],
    out: Disjoint<T::Wide>,
) {
    for (i, out) in out {
        let combine = |left, right| Op::default().combine(left, right);
        *out = x[i].into_iter().map(T::widen).reduce(combine).unwrap_or_default();
    }
}

/// Forty rounds of a hash, unrolled `N` times, or wholly for 0.
#[kernel(workgroup = 64, N = [0, 1, 4])]
pub fn rounds<const N: usize>(out: Disjoint<u32>) {
    for (_, out) in out {
        for _ in 0..40 {
            match N {
                0 => tuning::unroll(),
                1 => tuning::unroll_by::<1>(),
                _ => tuning::unroll_by::<4>(),
            }
            *out = out.reverse_bits().wrapping_add(12345);
        }
    }
}
