//! The kernels that read weights.

use wavesmith_device::prelude::*;
use wavesmith_nn_device::blocks::{
    Blocks, GROUP, Q4_0, Q4_1, Q4K, Q5_0, Q5_1, Q5K, Q6K, Q8_0, Quantized,
};
use wavesmith_nn_device::product::{self, Split, Sums};
use wavesmith_nn_device::{Activation, Digits};

/// What becomes of a product's sums.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Ending {
    /// One of the constants below.
    pub kind: u32,
    /// An [`Activation`].
    pub activation: u32,
    /// The output's columns.
    pub width: u32,
    /// The first that is written.
    pub first: u32,
}

#[allow(missing_docs, reason = "each is named after the variant of `Finish` that asks for it")]
impl Ending {
    pub const STORE: u32 = 0;
    pub const ADD: u32 = 1;
    pub const MULTIPLY: u32 = 2;
    pub const ACTIVATE: u32 = 3;
    pub const GATE: u32 = 4;

    /// The sums of one result, as a power of two.
    #[inline]
    pub fn sum_bits(&self) -> u32 {
        (self.kind == Self::GATE).into()
    }

    /// Reads what the result with this row and number needs besides its sums.
    #[inline]
    fn prepare<'a>(
        &self,
        bias: &[f32],
        out: &'a [Slot<f32>],
        [row, result]: [usize; 2],
    ) -> Pending<'a> {
        let slot = &out[row * self.width as usize + self.first as usize + result];
        let (first, bias) =
            (result << self.sum_bits(), |at: usize| bias.get(at).copied().unwrap_or(0.0));
        let other = match self.kind {
            Self::ADD | Self::MULTIPLY => slot.get(),
            _ => bias(first + 1),
        };
        Pending { slot, first, bias: bias(first), other }
    }

    #[inline]
    fn store(
        &self,
        Pending { slot, first, bias, other }: Pending<'_>,
        sum_of: impl Fn(usize) -> f32,
    ) {
        let sum = sum_of(first) + bias;
        slot.set(match self.kind {
            Self::STORE => sum,
            Self::ADD => sum + other,
            Self::MULTIPLY => sum * other,
            kind => {
                let active = Activation::of(self.activation).apply(sum);
                if kind == Self::GATE { active * (sum_of(first + 1) + other) } else { active }
            }
        });
    }

    /// What the results need arrives while the workgroup multiplies.
    #[inline]
    fn run(&self, split: &Split, bias: &[f32], out: &[Slot<f32>], multiply: impl FnOnce() -> Sums) {
        let [first, end] =
            [split.rows().start, split.rows().end].map(|row| row as u32 >> self.sum_bits());
        let result = first + work_item::rank() as u32;
        let pending =
            (result < end).then(|| self.prepare(bias, out, [workgroup::id().y, result as usize]));
        let sums = multiply();
        if let Some(pending) = pending {
            self.store(pending, |row| sums.of(row));
        }
    }
}

/// A result that waits for its sums.
struct Pending<'a> {
    slot: &'a Slot<f32>,
    /// The row of its first sum, and that row's bias.
    first: usize,
    bias: f32,
    /// What the slot held, or for a gate the next row's bias.
    other: f32,
}

/// The grid's second axis counts the rows of `x`.
#[kernel(workgroup = (product::WORKGROUP, 1), waves_per_eu = product::WAVES_PER_EU, F = [Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q4K, Q5K, Q6K])]
pub fn multiply_blocks<F: Quantized>(
    split: Split,
    ending: Ending,
    blocks: &[Wide<u32>],
    x: &[Digits],
    bias: &[f32],
    out: &[Slot<f32>],
) {
    let x = &x[(workgroup::id().y as u32 * (split.shape()[1] / GROUP) as u32) as usize..];
    ending.run(&split, bias, out, || split.quantized::<F>(blocks, x));
}

/// The grid's second axis counts the rows of `x`.
#[kernel(workgroup = (product::WORKGROUP, 1), waves_per_eu = product::WAVES_PER_EU * 3 / 2, T = [f16, bf16, f32])]
pub fn multiply_floats<T: Float<Wide = f32>>(
    split: Split,
    ending: Ending,
    weights: &[Wide<T>],
    x: &[Wide<f32>],
    bias: &[f32],
    out: &[Slot<f32>],
) {
    let x = &x[workgroup::id().y * (split.shape()[1] / 4)..];
    ending.run(&split, bias, out, || split.floats(weights, x));
}

/// `multiply_floats` by the RMS norm of `x`.
#[kernel(workgroup = (product::WORKGROUP, 1), waves_per_eu = product::WAVES_PER_EU * 3 / 2, T = [f16, bf16, f32])]
#[allow(clippy::too_many_arguments)]
pub fn multiply_norm<T: Float<Wide = f32>>(
    split: Split,
    ending: Ending,
    weights: &[Wide<T>],
    x: &[Wide<f32>],
    gain: &[Wide<f32>],
    epsilon: f32,
    bias: &[f32],
    out: &[Slot<f32>],
) {
    let x = &x[workgroup::id().y * (split.shape()[1] / 4)..];
    ending.run(&split, bias, out, || split.floats_of_norm(weights, x, gain, epsilon));
}

/// Ends a product of many rows, each of `len` sums. The grid covers the results by the rows.
#[kernel(workgroup = (256, 1))]
pub fn finish(ending: Ending, len: usize, sums: &[f32], bias: &[f32], out: &[Slot<f32>]) {
    for row in (workgroup::id().y..sums.len() / len).step_by(grid::workgroups().y) {
        let result = work_item::global_id().x;
        if result < len >> ending.sum_bits() {
            ending.store(ending.prepare(bias, out, [row, result]), |at| sums[row * len + at]);
        }
    }
}

/// The whole matrix, for a product of many rows. The grid covers the groups of 8 pairs by the sixteens of rows.
#[kernel(workgroup = (256, 1), F = [Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q4K, Q5K, Q6K])]
pub fn expand<F: Quantized>(
    blocks: &[Wide<u32>],
    rows: usize,
    columns: usize,
    out: &[Slot<Wide<bf16>>],
) {
    let item = work_item::global_id().x;
    let (pair, group) = (workgroup::id().y * 8 + item % 8, item / 8);
    if group >= columns / GROUP {
        return;
    }
    let [both] = Blocks::<F>::new(blocks, rows, columns).pairs(pair, group);
    tuning::repeat::<2>(|odd| {
        if 2 * pair + odd < rows {
            let out = &out[((2 * pair + odd) * columns + group * GROUP) / 8..][..GROUP / 8];
            let values = both[odd].values();
            tuning::repeat::<{ GROUP / 8 }>(|chunk| {
                out[chunk].set(Wide::from_fn(|at| values[8 * chunk + at].cast()));
            });
        }
    });
}

#[inline]
fn row_of(tokens: &[u32], rows: usize) -> usize {
    let token = tokens[workgroup::id().x] as usize;
    assert!(token < rows, "the token {token} is past the end of a vocabulary of {rows}");
    token
}

/// A workgroup copies each token's row.
#[kernel(workgroup = 128, F = [Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q4K, Q5K, Q6K])]
pub fn embed_blocks<F: Quantized>(
    blocks: &[Wide<u32>],
    rows: usize,
    columns: usize,
    tokens: &[u32],
    out: &[Slot<Wide<f32>>],
) {
    let (weights, row) = (Blocks::<F>::new(blocks, rows, columns), row_of(tokens, rows));
    for group in workgroup::stride(columns / GROUP) {
        let out = &out[(workgroup::id().x * columns + group * GROUP) / 4..][..GROUP / 4];
        let values = weights.group(row, group).values();
        tuning::repeat::<{ GROUP / 4 }>(|chunk| {
            out[chunk].set(Wide::from_fn(|at| values[4 * chunk + at]))
        });
    }
}

/// A workgroup copies each token's row.
#[kernel(workgroup = 1024, T = [f16, bf16, f32])]
pub fn embed_floats<T: Float<Wide = f32>>(
    weights: &[T],
    rows: usize,
    columns: usize,
    tokens: &[u32],
    out: &[Slot<f32>],
) {
    let row = &weights[row_of(tokens, rows) * columns..][..columns];
    let out = &out[workgroup::id().x * columns..][..columns];
    workgroup::stride(columns).for_each(|at| out[at].set(row[at].widen()));
}
