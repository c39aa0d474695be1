//! Maps, reductions, and kernels that take arrays.

use bytemuck::Zeroable;
use wavesmith_algorithms::view::{ArrayView, ArrayViewMut};
use wavesmith_algorithms::{kernel_id, map, map_reduce, reduce, strided_kernel, transpose};
use wavesmith_device::launch::KernelId;
use wavesmith_device::prelude::*;

/// The ends of a range.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// The least value.
    pub low: i32,
    /// The greatest value.
    pub high: i32,
}

/// A function of inputs of four sizes, and of a struct.
pub fn mix(a: u8, b: i16, c: f32, keep: bool, bounds: Bounds) -> f64 {
    let clamped = i32::from(b).max(bounds.low).min(bounds.high);
    if keep { f64::from(a) * f64::from(c) + f64::from(clamped) } else { -1.0 }
}

fn join(a: Bounds, b: Bounds) -> Bounds {
    Bounds { low: a.low.min(b.low), high: a.high.max(b.high) }
}

map! {
    /// Whether a number is odd.
    pub IsOdd: fn(u32) -> bool = |n| n % 2 == 1
}

map! {
    /// The remainder, which panics for a divisor of zero.
    pub Remainder: fn(u32, u32) -> u32 = |a, b| a % b
}

map! {
    /// Whether a number divides the parameter, which panics for zero.
    pub IsFactor: fn(u32; u32) -> bool = |a, b| b - b / a * a == 0
}

map! {
    /// [`mix`].
    pub Mix: fn(u8, i16, f32, bool; Bounds) -> f64 = mix
}

reduce! {
    /// The exclusive or of all elements.
    pub Parity: u32, identity = 0, combine = |a: u32, b: u32| a ^ b
}

map_reduce! {
    /// The sum of `a * b + c`.
    pub FusedSum: fn(f32, f32, f32) -> f32 = |a, b, c| a * b + c, identity = 0.0, combine = op::Sum
}

map_reduce! {
    /// The least and the greatest of `scale * (a - b)`.
    pub Spread: fn(i16, u8; i32) -> Bounds = |a, b, scale| {
        let value = scale * (i32::from(a) - i32::from(b));
        Bounds { low: value, high: value }
    },
    identity = Bounds { low: i32::MAX, high: i32::MIN },
    combine = join
}

strided_kernel!(transpose_words(transpose::Plan, ()) = transpose::run::<u32>);

/// A transpose that tests can launch by hand.
pub const TRANSPOSE: KernelId = kernel_id!(transpose_words);

/// `out[i][j] = matrix[j][i] + extra[position]`, with the position in row-major order.
#[kernel(workgroup = 64)]
pub fn turn(matrix: ArrayView<i32>, extra: ArrayView<i32>, out: ArrayViewMut<i32>) {
    let geometry = out.geometry();
    for (position, out) in out {
        let [i, j] = geometry.unravel(position);
        *out = matrix[[j, i]].wrapping_add(extra.get_flat(position).copied().unwrap_or(0));
    }
}

/// Doubles a plain slice.
#[kernel(workgroup = 64)]
pub fn double(x: &[i32], y: Disjoint<i32>) {
    for (i, y) in y {
        *y = 2 * x[i];
    }
}
