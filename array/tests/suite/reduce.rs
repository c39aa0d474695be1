//! Sums and extremes.

use crate::support::{Case, Sample, any_shape, assert_same, cases, for_types, on_each_device};
use fastrand::Rng;
use ndarray::{ArrayD, Axis};
use wavesmith_array::{Array, Cast, Complex, Context, Error, Number, Real, bf16, f16};

/// Shapes whose rows or columns are cut into parts, or shared by a whole workgroup.
const LONG: [&[usize]; 5] = [&[70_001], &[2, 9001], &[200, 48], &[4400, 3], &[2, 130, 16]];

/// Random shapes, and some of the long ones.
fn shapes(rng: &mut Rng, long: usize) -> Vec<Vec<usize>> {
    let long = rng.choose_multiple(LONG, cases(long)).into_iter().map(Vec::from);
    (0..cases(4)).map(|_| any_shape(rng, 2000)).chain(long).collect()
}

/// `fold` of every lane along `axis`, or of all elements in row-major order.
fn folded<T: Copy, U>(a: &ArrayD<T>, axis: Option<usize>, fold: impl Fn(Vec<T>) -> U) -> ArrayD<U> {
    match axis {
        Some(axis) => a.map_axis(Axis(axis), |lane| fold(lane.to_vec())),
        None => ndarray::arr0(fold(a.iter().copied().collect())).into_dyn(),
    }
}

fn axes(shape: &[usize]) -> impl Iterator<Item = Option<usize>> {
    (0..shape.len()).map(Some).chain([None])
}

#[test]
fn sums_agree_along_every_axis() {
    fn check<T: Sample + Number>(
        gpu: &Context,
        rng: &mut Rng,
        long: usize,
        draw: fn(&mut Rng) -> T,
    ) {
        for shape in shapes(rng, long) {
            let a = Case::new(gpu, rng, &shape, draw);
            for axis in axes(&shape) {
                let add = |sum: T::Wide, x: T| sum.wrapping_add(x.widen());
                let sum = |all: Vec<T>| T::narrow(all.into_iter().fold(Number::ZERO, add));
                let what = format!("the sum along {axis:?} with strides {:?}", a.view().strides());
                assert_same(&a.view().sum_axis(axis).unwrap(), &folded(&a.host, axis, sum), &what);
            }
        }
    }
    fn integers<T: Sample + Number>(gpu: &Context, rng: &mut Rng) {
        check(gpu, rng, 1, T::any);
    }
    /// Whole numbers add up exactly in any order. The sums are beyond what 16 bits count exactly.
    fn whole<T: Cast>(rng: &mut Rng) -> T {
        rng.i32(-20..=21).cast()
    }
    on_each_device(|gpu, rng| {
        for_types!(integers(gpu, rng) for i8, i16, i32, i64, u8, u16, u32, u64);
        check::<f16>(gpu, rng, 1, whole);
        check::<bf16>(gpu, rng, 1, whole);
        check::<f32>(gpu, rng, LONG.len(), whole);
        check::<f64>(gpu, rng, 1, whole);
        check::<Complex<f32>>(gpu, rng, 1, |rng| Complex::new(whole(rng), whole(rng)));
        check::<Complex<f64>>(gpu, rng, 1, |rng| Complex::new(whole(rng), whole(rng)));
    });
}

/// The first NaN, or else the first element that no other `beats`.
fn first_best<T: Real>(all: &[T], beats: fn(&T, &T) -> bool) -> usize {
    let best = (0..all.len()).fold(0, |best, i| if beats(&all[i], &all[best]) { i } else { best });
    all.iter().position(|x| x.is_nan()).unwrap_or(best)
}

#[test]
fn extremes_are_the_first_and_nan_wins() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        for shape in shapes(rng, 1).into_iter().filter(|shape| !shape.contains(&0)) {
            // Many ties at the limits; or few, anywhere; or nothing but a limit.
            let (style, limit) = (rng.u8(..6), [T::LEAST, T::GREATEST][rng.usize(..2)]);
            let draw = |rng: &mut Rng| match style {
                0 | 1 => T::any(rng),
                2 => limit,
                _ => (rng.f64() * rng.f64() * 230.0 - 100.0).cast(),
            };
            let a = Case::new(gpu, rng, &shape, draw);
            for axis in axes(&shape) {
                let (view, is_least) = (a.view(), rng.bool());
                let (values, indices, beats): (_, _, fn(&T, &T) -> bool) = match is_least {
                    true => (view.min_axis(axis), view.argmin_axis(axis), T::lt),
                    false => (view.max_axis(axis), view.argmax_axis(axis), T::gt),
                };
                let what = format!("least={is_least} along {axis:?} of {:?}", view.strides());
                let index = folded(&a.host, axis, |all| first_best(&all, beats) as u64);
                assert_same(&indices.unwrap(), &index, &what);
                let value = folded(&a.host, axis, |all| all[first_best(&all, beats)]);
                assert_same(&values.unwrap(), &value, &what);
            }
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64);
    });
}

#[test]
fn every_head_and_tail_is_counted_once() {
    on_each_device(|gpu, _| {
        let all = Array::range(gpu, 1_u16, 300, 1).unwrap();
        for (start, end) in (0..8).flat_map(|start| (250..258).map(move |end| (start, end))) {
            let part = all.slice(0, start..end).unwrap();
            assert_eq!(usize::from(part.sum().unwrap()), (start + 1..=end).sum::<usize>());
            assert_eq!((part.argmin().unwrap(), part.argmax().unwrap()), (0, end - start - 1));
        }
    });
}

#[test]
fn float_sums_are_accurate_and_the_same_on_every_run() {
    on_each_device(|gpu, rng| {
        let host = Vec::from_iter((0..40_000).map(|_| rng.f32()));
        let exact: f64 = host.iter().copied().map(f64::from).sum();
        let a = Array::from_slice(gpu, [host.len()], &host).unwrap();
        let sums = [(); 5].map(|()| a.sum().unwrap());
        assert_eq!(sums.map(f32::to_bits), [sums[0].to_bits(); 5]);
        assert!((f64::from(sums[0]) / exact - 1.0).abs() < 2e-7, "{} for {exact}", sums[0]);
    });
}

#[test]
fn nothing_has_a_sum_but_no_extreme() {
    on_each_device(|gpu, _| {
        let empty = Array::<f32>::zeros(gpu, [0, 3]).unwrap();
        assert_eq!(empty.sum().unwrap(), 0.0);
        assert_eq!(empty.sum_axis(0).unwrap().to_vec().unwrap(), [0.0; 3]);
        assert_eq!(empty.max_axis(1).unwrap().shape(), [0]);
        assert!(matches!(empty.max(), Err(Error::Empty { .. })));
        assert!(matches!(empty.argmin_axis(0), Err(Error::Empty { .. })));
        assert!(matches!(empty.sum_axis(2), Err(Error::NoSuchAxis { axis: 2, .. })));
    });
}
