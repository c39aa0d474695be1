//! Right kernels, with effects that must happen once or that Rust leaves open.

use core::sync::atomic::{self, AtomicU32};
use wavesmith_device::{prelude::*, println};

wavesmith_device::statics! {
    pub static STEP: Constant<u32> = 1;
    pub static TOTAL: Global<u32> = 0;
}

static UNEXPORTED: AtomicU32 = AtomicU32::new(0);

#[kernel(workgroup = 64)]
pub fn advance(x: Disjoint<u32>) {
    for (i, x) in x {
        *x += *STEP + UNEXPORTED.load(atomic::Ordering::Relaxed);
        TOTAL.atomic().fetch_add(*x, Relaxed);
        if i == 0 {
            println!("now {}", *x);
        }
    }
}

#[kernel(workgroup = 64)]
pub fn set_unexported(value: u32) {
    UNEXPORTED.store(value, atomic::Ordering::Relaxed);
}

#[kernel(workgroup = 64)]
pub fn copy(from: &[u32], to: Disjoint<u32>) {
    for (i, to) in to {
        *to = from[i]; // the copy
    }
}

/// Each side of the branch switches on the other's lanes to add across the wave.
#[kernel(workgroup = 64)]
pub fn sum_by_sign(x: &[f64], sums: Disjoint<[f64; 2]>) {
    let add = |x| [wave::scan(x, op::Sum).inclusive, wave::reduce(x, op::Sum)];
    for (i, sums) in sums {
        *sums = if x[i] > 0.0 { add(x[i]) } else { add(-x[i]) };
    }
}

/// Composes maps that scale and then move a point. LLVM works on them as vectors of 48-bit integers.
#[kernel(workgroup = 64)]
pub fn compose(maps: &[[u16; 3]], out: Disjoint<[u16; 3]>) {
    let then = |first: [u16; 3], next: [u16; 3]| {
        let moved = |axis: usize| next[0].wrapping_mul(first[axis]).wrapping_add(next[axis]);
        [first[0].wrapping_mul(next[0]), moved(1), moved(2)]
    };
    for (i, out) in out {
        *out = wave::reduce(maps[i], then);
    }
}

#[kernel(workgroup = 64)]
pub fn addresses(out: Disjoint<[u64; 2]>) {
    for (_, out) in out {
        *out = ["a constant".as_ptr() as u64, TOTAL.as_ptr() as u64];
    }
}

/// LLVM moves negations and swaps operands, which changes NaNs, and has a clamp for the last.
#[kernel(workgroup = 64)]
pub fn open_floats(x: &[[f32; 2]], out: Disjoint<[f32; 4]>) {
    for (i, out) in out {
        let [a, b] = x[i];
        let at_least_zero = (a * b).max(0.0);
        *out = [-(a * b), -Number::mul_add(a, b, a), (-a).min(-b), at_least_zero.min(1.0)];
    }
}
