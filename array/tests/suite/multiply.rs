//! Matrix multiply.

use crate::support::{Case, Sample, assert_all, assert_same, cases, for_types, on_each_device};
use fastrand::Rng;
use ndarray::{Array2, ArrayD, ArrayViewD, Axis, Ix2};
use std::num::Wrapping;
use wavesmith_array::{Array, Cast, Context, Real, bf16, f16};

/// Small whole numbers for floats, whose sums are then exact in `f32`; anything for integers.
fn exact<T: Sample + Real>(rng: &mut Rng) -> T {
    if f32::NAN.cast::<T>().is_nan() { rng.i8(-8..=8).cast() } else { T::any(rng) }
}

/// The product of matrices of whole numbers with equal batch axes, by `ndarray`.
fn product<T: Real>(a: ArrayViewD<'_, T>, b: ArrayViewD<'_, T>) -> ArrayD<T> {
    if a.ndim() > 2 {
        let pairs = a.outer_iter().zip(b.outer_iter());
        let products = Vec::from_iter(pairs.map(|(a, b)| product(a, b)));
        return ndarray::stack(Axis(0), &Vec::from_iter(products.iter().map(|it| it.view())))
            .unwrap();
    }
    let whole = |x: ArrayViewD<'_, T>| {
        x.mapv(|x| Wrapping(x.cast::<i64>())).into_dimensionality::<Ix2>().unwrap()
    };
    whole(a).dot(&whole(b)).mapv(|sum| sum.0.cast()).into_dyn()
}

/// Zeros may have either sign. RDNA 3's products of 16-bit floats are inexact even on small whole
/// numbers, so a sum may be off by a little, and then be rounded the other way.
#[track_caller]
fn assert_product<T: Sample + Real>(actual: &Array<T>, expected: &ArrayD<T>, what: &str) {
    let is_half = f32::NAN.cast::<T>().is_nan() && size_of::<T>() == 2;
    let device = actual.context().device();
    let is_rdna3 = device.arch().family().generation() == 11;
    let may_be_inexact = is_half && (is_rdna3 || device.simulation().is_none());
    let last_place =
        if 257_i32.cast::<T>().cast::<i32>() == 257 { 1.0 / 1024.0 } else { 1.0 / 128.0 };
    assert_all(actual, expected, what, |got, wanted| {
        let slack = 0.02 + last_place * wanted.cast::<f64>().abs();
        got == wanted || may_be_inexact && (got.cast::<f64>() - wanted.cast::<f64>()).abs() <= slack
    });
}

macro_rules! for_each_kernel {
    ($check:ident) => {
        on_each_device(|gpu, rng| {
            for_types!($check(gpu, rng) for u8, i16, u32, i64, f16, bf16, f32, f64);
        })
    };
}

#[test]
fn whole_and_ragged_tiles_are_multiplied_either_way_round() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        // One whole tile with whole steps of depth, and ragged ones in all three directions.
        let side = wavesmith_algorithms::multiply::tile_side::<T>();
        let (rows, depth) = (side + rng.usize(1..9), 64 / size_of::<T>().min(4) + rng.usize(1..9));
        let first = rng.usize(..4);
        for turn in (first..).take(cases(2).min(4)) {
            let columns = side + rng.usize(..2) * rng.usize(1..9);
            let mut factor = |shape: [usize; 2], is_transposed: bool| {
                let host = Array2::from_shape_simple_fn(shape, || exact::<T>(rng));
                let stored = if is_transposed { host.t() } else { host.view() };
                let axes = if is_transposed { [1, 0] } else { [0, 1] };
                (Array::from_ndarray(gpu, &stored).unwrap(), axes, host.into_dyn())
            };
            let (a, b) =
                (factor([rows, depth], turn & 1 != 0), factor([depth, columns], turn & 2 != 0));
            let actual = a.0.permute(a.1).unwrap().matmul(&b.0.permute(b.1).unwrap()).unwrap();
            assert_product(&actual, &product(a.2.view(), b.2.view()), &format!("turn {turn}"));
        }
    }
    for_each_kernel!(check);
}

#[test]
fn views_of_any_size_are_multiplied() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        for _ in 0..cases(2) {
            let [m, k, n] =
                [(); 3].map(|()| [1, rng.usize(1..6), rng.usize(1..50)][rng.usize(..3)]);
            let (a, b) =
                (Case::new(gpu, rng, &[m, k], exact::<T>), Case::new(gpu, rng, &[k, n], exact));
            let what = format!("strides {:?} and {:?}", a.view().strides(), b.view().strides());
            let actual = a.view().matmul(&b.view()).unwrap();
            assert_product(&actual, &product(a.host.view(), b.host.view()), &what);
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for i8, u16, i32, u64, f16, bf16, f32, f64);
    });
}

#[test]
fn a_deep_product_is_cut_into_pieces_unless_they_would_be_rounded() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        let depth = rng.usize(600..1100);
        let a = Case::new(gpu, rng, &[3, depth], exact::<T>);
        let b = Case::new(gpu, rng, &[depth, 5], exact);
        let actual = a.view().matmul(&b.view()).unwrap();
        assert_product(&actual, &product(a.host.view(), b.host.view()), "a deep product");
        if let Some(simulation) = gpu.device().simulation() {
            let was_summed = !simulation.last_report().unwrap().kernel.starts_with("product");
            assert_eq!(was_summed, size_of::<T>() == size_of::<T::Wide>());
        }
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for u8, bf16, f32, i64));
}

#[test]
fn batches_are_broadcast() {
    on_each_device(|gpu, rng| {
        let batches: [[&[usize]; 3]; 6] = [
            [&[3], &[3], &[3]],
            [&[3], &[], &[3]],
            [&[], &[2], &[2]],
            [&[2, 1], &[3], &[2, 3]],
            [&[2, 2], &[1, 1], &[2, 2]],
            [&[2], &[1, 1, 1], &[1, 1, 2]],
        ];
        for [a_batch, b_batch, batch] in batches {
            let (left, right) = ([rng.usize(1..9), 5], [5, rng.usize(1..9)]);
            let a = Case::new(gpu, rng, &[a_batch, &left].concat(), exact::<f64>);
            let b = Case::new(gpu, rng, &[b_batch, &right].concat(), exact);
            let expected = product(
                a.host.broadcast([batch, &left].concat()).unwrap(),
                b.host.broadcast([batch, &right].concat()).unwrap(),
            );
            assert_product(&a.view().matmul(&b.view()).unwrap(), &expected, "a batch");
        }
    });
}

#[test]
fn vectors_and_empty_factors_follow_numpy() {
    on_each_device(|gpu, _| {
        let a = Array::from_slice(gpu, [2, 3], &[1, 2, 3, 4, 5, 6_i64]).unwrap();
        let (row, column) = (a.row(1).unwrap(), a.column(2).unwrap());
        assert_same(&a.matmul(&row).unwrap(), &ndarray::arr1(&[32, 77]).into_dyn(), "a @ row");
        assert_same(&column.matmul(&a).unwrap(), &ndarray::arr1(&[27, 36, 45]).into_dyn(), "@ a");
        assert_same(&row.matmul(&row).unwrap(), &ndarray::arr0(77).into_dyn(), "a dot product");

        let empty = Array::<i64>::zeros(gpu, [0, 3]).unwrap();
        assert_same(&empty.t().matmul(&empty).unwrap(), &ArrayD::zeros(vec![3, 3]), "no depth");
        assert_eq!(empty.matmul(&a.t()).unwrap().shape(), [0, 2]);
    });
}

/// Padding is zero, and zero times NaN is NaN: neither may reach a real element from outside.
#[test]
fn rounding_is_small_and_nan_stays_in_its_row() {
    on_each_device(|gpu, rng| {
        let mut a = Array2::from_shape_simple_fn([20, 41], || rng.f32() - 0.5);
        let b = Array2::from_shape_simple_fn([40, 9], || rng.f32() - 0.5);
        a.column_mut(40).fill(f32::NAN);
        a[[3, 39]] = f32::NAN;
        let expected = a.slice(ndarray::s![.., ..40]).mapv(f64::from).dot(&b.mapv(f64::from));
        let (a, b) = (Array::from_ndarray(gpu, &a).unwrap(), Array::from_ndarray(gpu, &b).unwrap());
        let actual = a.slice(1, ..40).unwrap().matmul(&b).unwrap();
        assert_all(&actual, &expected.into_dyn(), "product", |got, wanted| {
            if wanted.is_nan() { got.is_nan() } else { (f64::from(got) - wanted).abs() < 1e-6 }
        });
    });
}

#[test]
fn shapes_that_do_not_fit_are_named() {
    on_each_device(|gpu, _| {
        let shapes: [[&[usize]; 2]; 3] =
            [[&[2, 3], &[2, 3]], [&[], &[1]], [&[2, 4, 4], &[3, 4, 4]]];
        for [left, right] in shapes {
            let [a, b] = [left, right].map(|shape| Array::<f32>::zeros(gpu, shape).unwrap());
            let error = a.matmul(&b).unwrap_err().to_string();
            assert!(error.contains(&format!("{left:?} and {right:?}")), "{error}");
        }
        let one = Array::<f32>::zeros(gpu, [1, 1]).unwrap();
        let long = one.broadcast([1 << 40, 1]).unwrap();
        assert!(long.matmul(&long.t()).unwrap_err().to_string().contains("too large"));
    });
}
