use super::{covering, floats};
use crate::pair::{Counts, Pair};
use twins_kernels::matrices::{self as rust, TILE};
use wavesmith::Grid;

/// Rows have 4 to 28 entries.
pub(super) fn spmv(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let (rows, mut random) = (2000, fastrand::Rng::with_seed(6));
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for _ in 0..rows {
        columns.extend((0..random.usize(4..=28)).map(|_| random.u32(..rows as u32)));
        starts.push(columns.len() as u32);
    }
    let (values, x) = (floats(7, columns.len()), floats(8, rows));
    let term = |j: u32| values[j as usize] * x[columns[j as usize] as usize];
    let expected =
        Vec::from_iter(starts.windows(2).map(|row| (row[0]..row[1]).map(term).sum::<f32>()));

    let mut ours = gpu.zeros(rows)?;
    let (a, b, c) = (gpu.upload(&starts)?, gpu.upload(&columns)?, gpu.upload(&values)?);
    rust::spmv(&pair.rust, Grid::covering(rows), &a, &b, &c, &gpu.upload(&x)?, &mut ours)?;
    let (a, b, c) = (hip.upload(&starts), hip.upload(&columns), hip.upload(&values));
    let (grid, x, theirs) = (covering([rows], [256]), hip.upload(&x), hip.allocate(rows));
    let report = hip.run("spmv", grid, [256], &[&a, &b, &c, &x, &theirs, &(rows as i32)]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}

pub(super) fn multiply(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let sides @ [m, n, k] = [40, 60, 200];
    let (a, b) = (floats(9, m * k), floats(10, k * n));
    let dot = |i: usize| (0..k).map(|j| a[i / n * k + j] * b[j * n + i % n]).sum::<f32>();
    let expected = Vec::from_iter((0..m * n).map(dot));

    let (grid, mut ours) = (Grid::covering((n, m)), gpu.zeros(m * n)?);
    rust::multiply(&pair.rust, grid, m, n, k, &gpu.upload(&a)?, &gpu.upload(&b)?, &mut ours)?;
    let size = [TILE as u32; 2];
    let (grid, theirs) = (covering([n, m], size), hip.allocate(m * n));
    let (a, b, [m, n, k]) = (hip.upload(&a), hip.upload(&b), sides.map(|side| side as i32));
    let report = hip.run("multiply", grid, size, &[&m, &n, &k, &a, &b, &theirs]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}
