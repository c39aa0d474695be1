//! The multiply of the manual's page on tiles.

use wavesmith_device::prelude::*;
use wavesmith_device::tile::{self, Chunk, ColumnMajor, Matrix, Pipeline, RowMajor, Sums, Tile};

/// A workgroup computes this many rows and columns.
pub const SIDE: usize = 128;
const DEPTH: usize = 64;
const WORKGROUP: usize = 256;
/// Blocks of 16 by 16 sums: a wave has two or four down and four across, and two waves stand side by side.
type Results = Sums<f32, { WAVE_SIZE / 16 }, 4, 2>;

/// A second stage pays where copies go straight to LDS.
const STAGES: usize =
    if cfg!(any(wavesmith_family = "cdna4", wavesmith_family = "nvidia")) { 2 } else { 1 };
type Left = Tile<f16, SIDE, DEPTH, RowMajor>;
type Right = Tile<f16, SIDE, DEPTH, ColumnMajor>;
type Stages = Pipeline<Left, Right, WORKGROUP, STAGES>;
/// The results leave through the LDS that the stages used.
const LDS_LEN: usize = Results::lds_len(WORKGROUP, Stages::LDS_LEN);

/// `c = relu(a × b)` for row-major matrices of any size. Launch a workgroup for each tile.
#[kernel(workgroup = WORKGROUP)]
pub fn multiply(m: usize, n: usize, k: usize, a: &[f16], b: &[f16], c: &[Slot<f16>]) {
    let [down, across] = [m, n].map(|len| len.div_ceil(SIDE) as u32);
    let (down, across) = tile::order(workgroup::id().x as u32, down, across);
    let (row, column) = (SIDE * down, SIDE * across);
    let a = Matrix::new(a, m, k, k).skip(row, 0);
    let b = Matrix::new(b, k, n, n).t().skip(column, 0);
    let c = Matrix::new(c, m, n, n).skip(row, column);

    let (lds, mut sums) = (lds!(Chunk; LDS_LEN), Results::zero());
    let sources = |step| (a.skip(0, DEPTH * step), b.skip(0, DEPTH * step));
    Stages::run(lds, k.div_ceil(DEPTH), sources, |_, a, b| sums.add_product(&a, &b));
    sums.store(lds, c, |_, _, sum| sum.max(0.0).cast());
}
