//! Reductions along several axes.

use crate::support::{
    Case, Sample, any_shape, assert_all, assert_same, assert_says, cases, for_types, on_each_device,
};
use fastrand::Rng;
use ndarray::{ArrayD, Axis};
use wavesmith_array::{Array, Cast, Complex, Context, Error, Float, Integer, bf16, f16};

fn shape_and_axes(rng: &mut Rng) -> (Vec<usize>, Vec<usize>) {
    let shape = match rng.bool() {
        true => any_shape(rng, 1500),
        false => Vec::from_iter((0..4).map(|_| rng.usize(1..7))),
    };
    let mut axes = Vec::from_iter((0..shape.len()).filter(|_| rng.u8(..3) != 0));
    rng.shuffle(&mut axes);
    (shape, axes)
}

/// `function` of the elements that make each result.
fn reduced<T: Copy, U>(
    host: &ArrayD<T>,
    axes: &[usize],
    function: impl Fn(&[T]) -> U,
) -> ArrayD<U> {
    let mut groups = host.mapv(|it| vec![it]);
    for axis in (0..host.ndim()).rev().filter(|axis| axes.contains(axis)) {
        groups = groups.fold_axis(Axis(axis), Vec::new(), |all, more| [&all[..], more].concat());
    }
    groups.map(|group| function(group))
}

#[test]
fn integers_and_truths_are_reduced_exactly() {
    fn check<T: Sample + Integer + Ord>(gpu: &Context, rng: &mut Rng) {
        for _ in 0..cases(2) {
            let (shape, axes) = shape_and_axes(rng);
            // Odd factors keep a product from wrapping to 0.
            let a = Case::new(gpu, rng, &shape, |rng| (T::any(rng).cast::<u64>() | 1).cast::<T>());
            let folded = |start, fold: fn(T, T) -> T| {
                reduced(&a.host, &axes, |all| all.iter().copied().fold(start, fold))
            };
            let x = a.view();
            assert_same(&x.sum_axes(&axes).unwrap(), &folded(T::ZERO, T::wrapping_add), "sum");
            assert_same(
                &x.product_axes(&axes).unwrap(),
                &folded(T::ONE, T::wrapping_mul),
                "product",
            );
            if axes.iter().any(|&axis| shape[axis] == 0) {
                assert!(matches!(x.max_axes(&axes), Err(Error::Empty { .. })));
            } else {
                assert_same(&x.max_axes(&axes).unwrap(), &folded(T::LEAST, Ord::max), "max");
                assert_same(&x.min_axes(&axes).unwrap(), &folded(T::GREATEST, Ord::min), "min");
            }

            let share = [0.03, 0.97][rng.usize(..2)];
            let mask = Case::new(gpu, rng, &shape, |rng| rng.f32() < share);
            let (x, host) = (mask.view(), &mask.host);
            assert_same(
                &x.any_axes(&axes).unwrap(),
                &reduced(host, &axes, |all| all.contains(&true)),
                "any",
            );
            assert_same(
                &x.all_axes(&axes).unwrap(),
                &reduced(host, &axes, |all| !all.contains(&false)),
                "all",
            );
            let counts = reduced(host, &axes, |all| all.iter().filter(|it| **it).count() as u64);
            assert_same(&x.count_axes(&axes).unwrap(), &counts, "count");
        }
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for i8, u16, i32, u64));
}

#[test]
fn means_and_variances_agree_with_f64() {
    fn check<T: Sample + Float<Wide: Float>>(gpu: &Context, rng: &mut Rng) {
        for correction in [0, 1].into_iter().cycle().take(cases(2)) {
            let (shape, axes) = shape_and_axes(rng);
            // Their sums overflow `f16`, and their squares hide their variance.
            let a = Case::new(gpu, rng, &shape, |rng| (900.0 + 40.0 * rng.f64()).cast::<T>());
            let (x, host) = (a.view(), a.host.mapv(T::cast::<f64>));
            let mean = |all: &[f64]| all.iter().sum::<f64>() / all.len() as f64;
            let variances = reduced(&host, &axes, |all| {
                let (mean, count) = (mean(all), all.len().saturating_sub(correction) as f64);
                all.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count
            });
            let error = T::EPSILON.cast::<f64>() * if size_of::<T>() == 2 { 0.51 } else { 64.0 };
            let agree = |got: T, exact: f64| {
                got.same(exact.cast()) || (got.cast::<f64>() - exact).abs() <= error * exact
            };
            assert_all(&x.mean_axes(&axes).unwrap(), &reduced(&host, &axes, mean), "mean", agree);
            assert_all(&x.variance_axes(&axes, correction).unwrap(), &variances, "variance", agree);
            assert_all(&x.std_axes(&axes, correction).unwrap(), &variances.sqrt(), "std", agree);
        }
        // It takes several workgroups, and some pivots are far from the mean.
        let long = Case::new(gpu, rng, &[40_000], |rng| {
            (if rng.u16(..999) == 0 { 90.0 } else { rng.f64() }).cast::<T>()
        });
        let (exact, got) =
            (long.host.mapv(T::cast::<f64>).var(0.0), long.view().variance(0).unwrap());
        assert!(
            (got.cast::<f64>() / exact - 1.0).abs()
                < (64.0 * T::Wide::EPSILON.cast::<f64>()).max(T::EPSILON.cast()).max(1e-12)
        );
        assert!(
            Array::from_slice(gpu, [2], &[T::ONE, T::INFINITY])
                .unwrap()
                .variance(0)
                .unwrap()
                .is_nan()
        );
        let factors = [300.0, 400.0, 0.5, 0.125].map(f64::cast::<T>);
        assert_eq!(
            Array::from_slice(gpu, [4], &factors).unwrap().product().unwrap(),
            7500.0.cast()
        );
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for f16, bf16, f32, f64));
}

#[test]
fn nothing_has_its_usual_totals_and_wrong_axes_are_named() {
    on_each_device(|gpu, _| {
        let (none, mask) =
            (Array::<f32>::zeros(gpu, [2, 0]).unwrap(), Array::zeros(gpu, [0]).unwrap());
        assert!(none.mean().unwrap().is_nan() && none.product().unwrap() == 1.0);
        assert!(mask.all().unwrap() && !mask.any().unwrap());
        let turns = Array::full(gpu, [3], Complex::new(0.0, 2.0_f64)).unwrap();
        assert_eq!(turns.product().unwrap(), Complex::new(0.0, -8.0));
        assert_says(none.sum_axes([1, 0, 1]), "axis 1 twice");
        assert_says(none.mean_axes(2), "no axis 2");
    });
}
