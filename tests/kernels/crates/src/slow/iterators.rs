//! Iterator adaptors.

use crate::data::{Data, digest, mix};
use itertools::Itertools;

cases!(itertools_runs);

fn itertools_runs(seed: u64) -> u64 {
    let samples = Data(seed).bytes::<24>();
    let runs = samples.iter().map(|sample| sample / 100).dedup_with_count();
    let peaks = samples.iter().tuple_windows().positions(|(a, b, c)| b > a && b > c);
    let merged = runs.map(|(count, _)| count).merge(peaks).map(|it| it as u64);
    let pairs = samples[..4].iter().cartesian_product(&samples[20..]).map(|(a, b)| a.abs_diff(*b));
    let (least, most) = pairs.minmax().into_option().unwrap();
    mix(digest(merged), digest([least, most]))
}
