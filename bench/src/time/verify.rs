//! Checking each result against the CPU.

use super::{Inputs, Operation};
use std::iter::zip;

pub(super) const BINS: usize = 256;

/// What an operation gave.
pub(super) enum Outcome {
    Floats(Vec<f32>),
    Keys(Vec<u32>),
    Counts(Vec<u64>),
}

fn are_exactly(found: &[f32], expected: impl Iterator<Item = f32>) -> bool {
    found.iter().copied().eq(expected)
}

/// Whether `found` is a sum of `terms` values of about 1, to within rounding. Any one term that
/// was lost from a short sum is more than that.
fn is_near(found: f32, expected: f64, terms: usize) -> bool {
    (f64::from(found) - expected).abs() <= 1e-5 * (terms as f64).sqrt() + 1e-5
}

fn are_sums(found: &[f32], expected: &[f64], terms: usize) -> bool {
    found.len() == expected.len() && zip(found, expected).all(|(&a, &b)| is_near(a, b, terms))
}

fn sum(values: &[f32]) -> f64 {
    values.iter().map(|&value| f64::from(value)).sum()
}

/// The same for any order of the same keys.
fn fingerprint(keys: &[u32]) -> u64 {
    keys.iter().map(|&key| fastrand::Rng::with_seed(key.into()).u64(..)).fold(0, u64::wrapping_add)
}

pub(super) fn is_right(operation: Operation, inputs: &Inputs, outcome: &Outcome) -> bool {
    let Inputs { side, ref x, ref y, ref z, ref keys } = *inputs;
    let found = match outcome {
        Outcome::Floats(found) => found,
        Outcome::Keys(found) => {
            return found.is_sorted() && fingerprint(found) == fingerprint(keys);
        }
        Outcome::Counts(found) => {
            let mut counts = [0; BINS];
            x.iter()
                .for_each(|&x| counts[((f64::from(x) + 1.0) / 2.0 * BINS as f64) as usize] += 1);
            return *found == counts;
        }
    };
    match operation {
        Operation::Copy => found == x,
        Operation::Add => are_exactly(found, zip(x, y).map(|(x, y)| x + y)),
        Operation::AddRow => {
            are_exactly(found, zip(x, y[..side].iter().cycle()).map(|(x, y)| x + y))
        }
        Operation::Filter => are_exactly(found, x.iter().copied().filter(|&x| x > 0.0)),
        Operation::Transpose => {
            // In bands, which keeps the CPU's cache useful.
            let band = |first: usize| {
                let columns = first..side.min(first + 16);
                (0..side).all(|r| columns.clone().all(|c| found[c * side + r] == x[r * side + c]))
            };
            found.len() == x.len() && (0..side).step_by(16).all(band)
        }
        Operation::Sum => are_sums(found, &[sum(x)], x.len()),
        Operation::SumAxis1 => are_sums(found, &Vec::from_iter(x.chunks(side).map(sum)), side),
        Operation::SumAxis0 => {
            let mut sums = vec![0.0; side];
            for row in x.chunks(side) {
                zip(&mut sums, row).for_each(|(sum, &x)| *sum += f64::from(x));
            }
            are_sums(found, &sums, side)
        }
        Operation::Fused => {
            let terms = zip(zip(x, y), z).map(|((x, y), z)| f64::from(x * y + z));
            are_sums(found, &[terms.sum()], x.len())
        }
        Operation::Scan => {
            let mut total = 0.0;
            let is_total = |(index, (&found, &x))| {
                total += f64::from(x);
                is_near(found, total, index + 1)
            };
            found.len() == x.len() && zip(found, x).enumerate().all(is_total)
        }
        Operation::Multiply => {
            let n = inputs.factor_side();
            // One element of every row and of every column.
            let is_product = |row: usize| {
                let column = n - 1 - row;
                let terms =
                    (0..n).map(|k| f64::from(x[row * n + k]) * f64::from(y[k * n + column]));
                is_near(found[row * n + column], terms.sum(), n)
            };
            found.len() == n * n && (0..n).all(is_product)
        }
        Operation::Histogram | Operation::Sort => false,
    }
}
