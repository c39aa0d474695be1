//! Histograms.

use crate::support::{Case, Sample, any_shape, cases, for_types, on_each_device};
use fastrand::Rng;
use wavesmith_array::{Array, Cast, Context, Real, bf16, f16};

/// Counts by searching the edges that NumPy's `linspace` gives.
fn expected(x: impl Iterator<Item = f64>, bins: usize, (low, high): (f64, f64)) -> Vec<u64> {
    let width = (high - low) / bins as f64;
    let edges = Vec::from_iter((0..bins).map(|bin| bin as f64 * width + low));
    let mut counts = vec![0; bins];
    for x in x.filter(|x| (low..=high).contains(x)) {
        counts[edges.partition_point(|&edge| edge <= x) - 1] += 1;
    }
    counts
}

fn check<T: Sample + Real>(
    (gpu, rng): (&Context, &mut Rng),
    shape: &[usize],
    bins: usize,
    (low, high): (f64, f64),
) {
    // Runs of ordinary values take the estimate, and those on or beside an edge test its margin.
    let x = Case::<T>::new(gpu, rng, shape, |rng| {
        let edge = rng.usize(..=bins) as f64 * ((high - low) / bins as f64) + low;
        match rng.u8(..24) {
            0 => T::any(rng),
            1 => edge.cast(),
            2 => [edge.next_down(), edge.next_up()][rng.usize(..2)].cast(),
            3 => [(edge as f32).next_down(), (edge as f32).next_up()][rng.usize(..2)].cast(),
            _ => (low + (high - low) * (1.2 * rng.f64() - 0.1)).cast(),
        }
    });
    let counts = x.view().histogram(bins, low..=high).unwrap().to_vec().unwrap();
    let wanted = expected(x.host.iter().map(|x| x.cast()), bins, (low, high));
    let wrong = (0..bins).find(|&bin| counts[bin] != wanted[bin]);
    let name = std::any::type_name::<T>();
    assert_eq!((counts.len(), wrong), (bins, None), "{name} in {bins} bins of {low}..={high}");
}

#[test]
fn every_type_is_counted_by_numpys_edges() {
    fn check_type<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        check::<T>((gpu, rng), &[3001], 256, (0.0, 256.0));
        for _ in 0..cases(2) {
            let (shape, bins) = (any_shape(rng, 4000), rng.usize(1..300));
            let low = f64::from(rng.i8(..)) / f64::from(rng.u8(1..4));
            let high = low + f64::from(rng.u8(1..)) * [0.1, 1.0][rng.usize(..2)];
            check::<T>((gpu, rng), &shape, bins, (low, high));
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check_type(gpu, rng) for u8, i8, u16, i16, u32, i32, u64, i64);
        for_types!(check_type(gpu, rng) for f16, bf16, f32, f64);
    });
}

#[test]
fn bins_are_counted_on_both_sides_of_what_lds_holds() {
    on_each_device(|gpu, rng| {
        for bins in [1, 158, 159, 2559, 5118, 5119, 10_238, 10_239, 70_000] {
            check::<f32>((gpu, rng), &[2000], bins, (-1.0, 1.0));
        }
        check::<u16>((gpu, rng), &[50_003], 100, (0.0, 1000.0));
    });
}

#[test]
fn ranges_that_f32_cannot_resolve_are_counted_exactly() {
    on_each_device(|gpu, rng| {
        for range in [(1e9, 1e9 + 50.0), (-1e300, 1e300), (0.0, 1e-200), (1000.0, 1000.01)] {
            check::<f64>((gpu, rng), &[1000], 50, range);
            check::<f32>((gpu, rng), &[1000], 50, range);
        }
        check::<i64>((gpu, rng), &[1000], 64, (-(2.0_f64.powi(62)), 2.0_f64.powi(62)));
        check::<u32>((gpu, rng), &[1000], 10, (4e9, 4e9 + 20.0));
    });
}

#[test]
fn bins_that_make_no_sense_are_refused() {
    on_each_device(|gpu, _| {
        let x = Array::<f32>::zeros(gpu, [4]).unwrap();
        let ranges = [(1.0, 1.0), (1.0, 0.0), (0.0, f64::INFINITY), (f64::NAN, 1.0)];
        let ranges = ranges.into_iter().chain([(f64::MIN, f64::MAX), (1.0, 1.0_f64.next_up())]);
        let counts = [0, (1 << 30) + 1, usize::MAX].map(|bins| (bins, (0.0, 1.0)));
        for (bins, (low, high)) in ranges.map(|range| (3, range)).chain(counts) {
            let error = x.histogram(bins, low..=high).unwrap_err().to_string();
            assert!(error.contains(&format!("into {bins} bins")), "{error}");
        }
    });
}
