//! Scans and sorts along an axis, searches and distinct elements.

use crate::support::{
    Case, Sample, assert_same, assert_says, cases, for_types, on_each_device, shape_and_axis,
};
use fastrand::Rng;
use ndarray::{ArrayD, Axis, Slice};
use std::cmp::Ordering;
use wavesmith_array::{Array, Cast, Context, Number, Order, Real, bf16, f16};

/// `function` of each line along an axis.
fn by_lines<T: Copy, U: Copy + Default>(
    host: &ArrayD<T>,
    axis: usize,
    function: impl Fn(Vec<T>) -> Vec<U>,
) -> ArrayD<U> {
    let mut results = host.map(|_| U::default());
    for (line, mut result) in host.lanes(Axis(axis)).into_iter().zip(results.lanes_mut(Axis(axis)))
    {
        result.assign(&ndarray::arr1(&function(line.to_vec())));
    }
    results
}

#[test]
fn lines_are_scanned() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        // These are cut into pieces, for groups of lanes and for single ones.
        let long =
            [(vec![2, 1100], 1), (vec![1100, 3], 0), (vec![2, 290, 9], 1)][rng.usize(..3)].clone();
        for (shape, axis) in
            Vec::from_iter((0..cases(1)).map(|_| shape_and_axis(rng, 900)).chain([long]))
        {
            // Their totals are exact in any order.
            let a = Case::new(gpu, rng, &shape, |rng| [-1_i8, 1, 1][rng.usize(..3)].cast::<T>());
            let scanned = |start: T::Wide, fold: fn(T::Wide, T::Wide) -> T::Wide, skipped| {
                by_lines(&a.host, axis, |line| {
                    let mut totals = vec![start];
                    line.iter()
                        .for_each(|it| totals.push(fold(totals[totals.len() - 1], it.widen())));
                    totals.into_iter().skip(skipped).take(line.len()).map(T::narrow).collect()
                })
            };
            let (x, add, multiply) = (a.view(), Number::wrapping_add, Number::wrapping_mul);
            assert_same(
                &x.inclusive_scan_axis(axis).unwrap(),
                &scanned(Number::ZERO, add, 1),
                "sums",
            );
            assert_same(
                &x.exclusive_scan_axis(axis).unwrap(),
                &scanned(Number::ZERO, add, 0),
                "exclusive sums",
            );
            assert_same(
                &x.running_product_axis(axis).unwrap(),
                &scanned(Number::ONE, multiply, 1),
                "products",
            );
        }
    }
    on_each_device(
        |gpu, rng| for_types!(check(gpu, rng) for i8, u16, i32, i64, f16, bf16, f32, f64),
    );
}

#[test]
fn a_scan_keeps_minus_zero() {
    on_each_device(|gpu, _| {
        let zeros = Array::full(gpu, [2, 9000], -0.0_f32).unwrap();
        let negatives = |sums: Array<f32>| {
            sums.to_vec().unwrap().iter().filter(|it| it.is_sign_negative()).count()
        };
        assert_eq!(negatives(zeros.inclusive_scan().unwrap()), 18_000);
        assert_eq!(negatives(zeros.exclusive_scan().unwrap()), 17_999);
        assert_eq!(negatives(zeros.inclusive_scan_axis(1).unwrap()), 18_000);
    });
}

/// NumPy's order.
fn compare<T: Real>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
}

fn check_sort<T: Sample + Real>(
    gpu: &Context,
    rng: &mut Rng,
    (shape, axis): (Vec<usize>, usize),
    order: Order,
) {
    let a = Case::new(gpu, rng, &shape, T::any);
    let sort = |line: &[T]| {
        let mut places = Vec::from_iter(0..line.len());
        places.sort_by(|&a, &b| match order {
            Order::Ascending => compare(&line[a], &line[b]),
            Order::Descending => compare(&line[b], &line[a]),
        });
        places.into_iter()
    };
    let keys = by_lines(&a.host, axis, |line| sort(&line).map(|at| line[at]).collect());
    let places = by_lines(&a.host, axis, |line| sort(&line).map(|at| at as u64).collect());
    assert_same(&a.view().sorted_axis(axis, order).unwrap(), &keys, "sorted");
    assert_same(&a.view().argsort_axis(axis, order).unwrap(), &places, "argsort");
    for k in [9, 128, usize::MAX].map(|most| rng.usize(..=shape[axis].min(most))) {
        let (best, (axis, first)) =
            (a.view().top_k(axis, k, order).unwrap(), (Axis(axis), Slice::from(..k)));
        assert_same(&best.0, &keys.slice_axis(axis, first).to_owned(), "the top k");
        assert_same(&best.1, &places.slice_axis(axis, first).to_owned(), "their places");
    }
}

#[test]
fn lines_are_sorted_stably_either_way() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        for _ in 0..cases(1) {
            let (lines, order) =
                (shape_and_axis(rng, 2600), [Order::Ascending, Order::Descending][rng.usize(..2)]);
            check_sort::<T>(gpu, rng, lines, order);
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for i8, u16, i32, u64, f16, bf16, f32, f64);
        check_sort::<f32>(gpu, rng, (vec![2, 4096], 1), Order::Ascending);
        check_sort::<f16>(gpu, rng, (vec![4097, 3], 0), Order::Descending);
        check_sort::<i8>(gpu, rng, (vec![1, 4200], 1), Order::Ascending);
        check_sort::<u64>(gpu, rng, (vec![3, 1025], 1), Order::Descending);
        check_sort::<u32>(gpu, rng, (vec![70, 19], 1), Order::Ascending);
        let a = Array::<u8>::zeros(gpu, [2, 3]).unwrap();
        assert_says(a.top_k(0, 3, Order::Ascending), "a top 3 along axis 0");
        assert_says(a.sorted_axis(2, Order::Ascending), "no axis 2");
    });
}

#[test]
fn sorted_elements_are_searched_and_told_apart() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        let (shape, _) = shape_and_axis(rng, 400);
        let (a, keys) =
            (Case::new(gpu, rng, &shape, T::any), Case::new(gpu, rng, &[3, 40], T::any));
        let all = Vec::from_iter(a.host.iter().copied());
        let mut places = Vec::from_iter(0..all.len());
        places.sort_by(|&a, &b| compare(&all[a], &all[b]));
        let sorted =
            Array::from_slice(gpu, [all.len()], &Vec::from_iter(places.iter().map(|&at| all[at])))
                .unwrap();
        let counted = |counts: fn(Ordering) -> bool| {
            keys.host.map(|key| all.iter().filter(|it| counts(compare(*it, key))).count() as u64)
        };
        assert_same(
            &sorted.lower_bound(keys.view()).unwrap(),
            &counted(Ordering::is_lt),
            "lower_bound",
        );
        assert_same(
            &sorted.upper_bound(keys.view()).unwrap(),
            &counted(Ordering::is_le),
            "upper_bound",
        );

        let runs = ndarray::Array::from_iter(places.chunk_by(|&a, &b| all[a] == all[b])).into_dyn();
        let (found, values) = (a.view().unique_all().unwrap(), runs.map(|run| all[run[0]]));
        assert_same(&a.view().unique().unwrap(), &values, "unique");
        assert_same(&found.values, &values, "values");
        assert_same(&found.indices, &runs.map(|run| run[0] as u64), "indices");
        assert_same(&found.counts, &runs.map(|run| run.len() as u64), "counts");
        let inverse =
            (0..all.len()).map(|at| runs.iter().position(|run| run.contains(&at)).unwrap() as u64);
        let inverse = ArrayD::from_shape_vec(shape, inverse.collect()).unwrap();
        assert_same(&found.inverse_indices, &inverse, "inverse indices");
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for i8, f16, f32, u64);
        assert!(Array::<u8>::zeros(gpu, [0, 2]).unwrap().unique_all().unwrap().counts.is_empty());
    });
}
