//! Softmax along the rows of a matrix, in safe code.

#![no_std]

use wavesmith_device::prelude::*;
use wavesmith_device::view::{PerWave, PerWorkgroup, RowOwner, Rows};

/// The work-items in a workgroup of either kernel.
pub const WORKGROUP: usize = 256;

/// For short rows: a wave each, and no barrier.
#[kernel(workgroup = WORKGROUP)]
pub fn softmax_by_wave(matrix: Rows<f32, PerWave>) {
    softmax(matrix, |x| wave::reduce(x, op::Max), wave::sum);
}

/// For long rows: a workgroup each.
#[kernel(workgroup = WORKGROUP)]
pub fn softmax_by_workgroup(matrix: Rows<f32, PerWorkgroup>) {
    softmax(matrix, |x| workgroup::reduce(x, op::Max), workgroup::sum);
}

/// Reads each row twice and writes it once. The two collectives span the row's owner.
fn softmax<Owner: RowOwner>(
    matrix: Rows<f32, Owner>,
    max_of_all: impl Fn(f32) -> f32,
    sum_of_all: impl Fn(f32) -> f32,
) {
    for (_, mut row) in matrix {
        // The sum is kept relative to the greatest value so far, so that `exp` cannot overflow.
        // That starts finite, so that a masked logit of minus infinity adds zero and not NaN.
        let (mut my_max, mut my_sum) = (f32::MIN, 0.0);
        for (_, &mut x) in row.iter_mut() {
            let ratio = (-(x - my_max).abs()).exp();
            (my_max, my_sum) =
                if x > my_max { (x, ratio.mul_add(my_sum, 1.0)) } else { (my_max, my_sum + ratio) };
        }
        let max = max_of_all(my_max);
        let scale = 1.0 / sum_of_all(my_sum * (my_max - max).exp());
        for (_, x) in row {
            *x = (*x - max).exp() * scale;
        }
    }
}
