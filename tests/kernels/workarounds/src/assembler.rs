//! Kernels that go wrong on NVIDIA GPUs.

use wavesmith_device::prelude::*;

/// A bound of one, which NaN gives way to, and then one of zero.
#[kernel(workgroup = 64)]
#[allow(clippy::manual_clamp)]
pub fn bounded_product(factor: f32, x: Disjoint<f32>) {
    for (_, x) in x {
        *x = (*x * factor).min(1.0).max(0.0);
    }
}

/// Whether the greater of two has a magnitude above a negative bound, as all but NaN have.
#[kernel(workgroup = 64)]
pub fn above_negative(x: &[[f32; 2]], out: Disjoint<u32>) {
    for (i, out) in out {
        *out = u32::from(x[i][0].max(x[i][1]).abs() > -0.25);
    }
}

/// Sets the bits of a 16-bit magnitude, which may be negative.
#[kernel(workgroup = 64)]
pub fn wide_magnitude(x: &[i16], out: Disjoint<i64>) {
    for (i, out) in out {
        *out |= i64::from(x[i].wrapping_abs());
    }
}

/// A saturating magnitude, plus nine.
#[kernel(workgroup = 64)]
pub fn saturated_magnitude(x: Disjoint<i16>) {
    for (_, x) in x {
        *x = x.saturating_abs().wrapping_add(9);
    }
}

/// -0 for a positive value, and one for any other.
#[kernel(workgroup = 64)]
pub fn chosen_zero(x: &[f32], out: Disjoint<f32>) {
    for (i, out) in out {
        *out = if x[i] > 0.0 { -0.0 } else { 1.0 };
    }
}

/// The second byte with its sign, as an unsigned word and then as a float.
#[kernel(workgroup = 64)]
pub fn unsigned_field(x: &[i32], out: Disjoint<f32>) {
    for (i, out) in out {
        *out = (x[i].rotate_left(1) ^ x[i]).wrapping_shl(16).wrapping_shr(24) as u32 as f32;
    }
}

/// Parts of the bits of sums: of an `f64` that is stored at an odd place, then the low 32, 16 and 8
/// bits of one, and the low 16 and 8 bits of an `f32`.
#[kernel(workgroup = 64)]
pub fn parts_of_floats(x: &[f64], out: Disjoint<Parts>) {
    for (i, out) in out {
        let wide = |addend: f64| (x[i] + addend).to_bits();
        let narrow = |addend: f32| (x[i] as f32 + addend).to_bits();
        out.whole = x[i] + 1.0;
        out.word = wide(2.0) as u32;
        (out.halves[0], out.bytes[0]) = (wide(3.0) as u16, wide(4.0) as u8);
        (out.halves[2], out.bytes[3]) = (narrow(5.0) as u16, narrow(6.0) as u8);
    }
}

/// What [`parts_of_floats`] writes.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
#[allow(missing_docs)]
pub struct Parts {
    pub word: u32,
    pub whole: f64,
    pub halves: [u16; 4],
    pub bytes: [u8; 4],
}
