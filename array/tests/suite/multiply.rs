//! Matrix multiply.

use crate::KERNELS;
use crate::support::{Case, Sample, assert_all, assert_same, cases, for_types, on_each_device};
use fastrand::Rng;
use ndarray::{Array2, ArrayD, ArrayViewD, Axis, Ix2};
use std::collections::BTreeSet;
use std::num::Wrapping;
use wavesmith_array::{Array, Cast, Context, Real, bf16, f8e4m3, f16};
use wavesmith_array_test_kernels::products::{Layer, layer};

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

/// The kernel that ran last, on a simulator.
fn last_kernel(gpu: &Context) -> Option<String> {
    Some(gpu.device().simulation()?.last_report()?.kernel)
}

/// Two factors and their product. Their lines are drawn from a few, which keeps the CPU's work small.
/// A factor is stored transposed if its bit of `turn` is set, in rows that are padded to `alignment`.
fn large<T: Sample + Real>(
    gpu: &Context,
    rng: &mut Rng,
    [rows, columns, depth]: [usize; 3],
    turn: usize,
    alignment: usize,
) -> (Array<T>, ArrayD<T>) {
    let [a, b] = [[13, depth], [depth, 11]]
        .map(|shape| Array2::from_shape_simple_fn(shape, || exact::<T>(rng)));
    let [down, across] = [(rows, 13), (columns, 11)]
        .map(|(len, few)| Vec::from_iter((0..len).map(|_| rng.usize(..few))));
    let expected = product(a.view().into_dyn(), b.view().into_dyn())
        .select(Axis(0), &down)
        .select(Axis(1), &across);
    let stored = |host: Array2<T>, is_transposed: bool| {
        let host = if is_transposed { host.reversed_axes() } else { host };
        let mut padded = Array2::from_elem(
            [host.nrows(), host.ncols().next_multiple_of(alignment)],
            T::GREATEST,
        );
        padded.slice_mut(ndarray::s![.., ..host.ncols()]).assign(&host);
        (
            Array::from_ndarray(gpu, &padded).unwrap(),
            host.ncols(),
            if is_transposed { [1, 0] } else { [0, 1] },
        )
    };
    let factors = [
        stored(a.select(Axis(0), &down), turn & 1 != 0),
        stored(b.select(Axis(1), &across), turn & 2 != 0),
    ];
    let [a, b] = factors
        .each_ref()
        .map(|(array, len, axes)| array.slice(1, ..*len).unwrap().permute(axes).unwrap());
    (a.matmul(&b).unwrap(), expected)
}

/// The sizes suit the simulator's 8 compute units. A real GPU gets them 11 times as tall.
#[test]
fn every_shape_of_tile_is_chosen_and_right() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng, kernels: &mut BTreeSet<String>) {
        let (step, is_real) = (128 / size_of::<T>(), gpu.device().simulation().is_none());
        let large_one =
            if size_of::<T>() <= 2 && gpu.device().arch().family().is_cdna() { 1000 } else { 500 };
        for (shape, sides) in
            [[large_one, 500], [250, 500], [120, 250], [14, 250]].into_iter().enumerate()
        {
            // Only the narrow types have larger tiles than the second on an AMD GPU.
            let turns = if shape == 0 && size_of::<T>() > 2 && !is_real { 0 } else { cases(1) };
            for turn in (rng.usize(..4)..).take(turns) {
                let [rows, columns] = sides.map(|side| side + rng.usize(..3));
                let sizes = [
                    if is_real && shape < 3 { 11 * rows } else { rows },
                    if is_real { 3 * columns } else { columns },
                    4 * step + rng.usize(1..step),
                ];
                let alignment = [1, 16][rng.usize(..2)];
                let (actual, expected) = large::<T>(gpu, rng, sizes, turn, alignment);
                kernels.extend(last_kernel(gpu));
                assert_product(
                    &actual,
                    &expected,
                    &format!("{sizes:?} in turn {turn}, aligned to {alignment}"),
                );
            }
        }
    }
    on_each_device(|gpu, rng| {
        let mut kernels = BTreeSet::new();
        match if cases(1) > 1 { None } else { Some(rng.bool()) } {
            None => for_types!(check(gpu, rng, &mut kernels) for i8, f16, bf16, f32, f64),
            Some(true) => for_types!(check(gpu, rng, &mut kernels) for f16),
            Some(false) => for_types!(check(gpu, rng, &mut kernels) for bf16),
        }
        let shapes = BTreeSet::from_iter(kernels.iter().filter_map(|name| name.chars().last()));
        let has_cores = gpu.device().arch().family().is_cdna()
            || gpu.device().arch().family().generation() >= 11;
        let wanted = if has_cores { "0123" } else { "123" };
        assert!(
            kernels.is_empty() || wanted.chars().all(|shape| shapes.contains(&shape)),
            "{kernels:?}"
        );
    });
}

#[test]
fn a_deep_product_is_cut_into_pieces_that_are_not_rounded() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        for [rows, columns] in [[7, 9], [1, 1]] {
            let depth = if rows == 1 { rng.usize(70_000..80_000) } else { rng.usize(2600..3100) };
            let (actual, expected) = large::<T>(gpu, rng, [rows, columns, depth], 2, 1);
            let launch = gpu.device().simulation().map(|it| it.last_report().unwrap());
            assert_product(&actual, &expected, "a deep product");
            // The launch that adds the pieces reads far less than the factors.
            assert!(
                launch.is_none_or(|it| it.counters.global_loads.bytes
                    < ((rows + columns) * depth * size_of::<T>() / 2) as u64),
                "{rows} rows are not cut"
            );
        }
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for u8, bf16, f32, i64));
}

#[test]
fn a_matrix_and_a_vector_are_multiplied_every_way_round() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        for turn in (rng.usize(..8)..).take(cases(2)) {
            let (len, depth) =
                (rng.usize(1..300), [rng.usize(1..40), rng.usize(300..700)][rng.usize(..2)]);
            let sizes = if turn & 4 == 0 { [len, 1, depth] } else { [1, len, depth] };
            let alignment = [1, 16][rng.usize(..2)];
            let (actual, expected) = large::<T>(gpu, rng, sizes, turn, alignment);
            assert_product(
                &actual,
                &expected,
                &format!("{sizes:?} in turn {turn}, aligned to {alignment}"),
            );
        }
    }
    for_each_kernel!(check);
}

#[test]
fn wide_results_keep_what_the_factors_type_cannot() {
    fn check<T: Sample + wavesmith_array::Widening>(gpu: &Context, rng: &mut Rng) {
        for [rows, columns, depth] in [[20, 35, 70], [3, 1, 50], [9, 8, 3000]] {
            let any = |rng: &mut Rng| rng.i8(0..=70).cast::<T>();
            let (a, b) = (
                Case::new(gpu, rng, &[rows, depth], any),
                Case::new(gpu, rng, &[depth, columns], any),
            );
            let expected =
                product(a.host.mapv(T::cast::<i64>).view(), b.host.mapv(T::cast::<i64>).view());
            assert_all(
                &a.view().matmul_wide(&b.view()).unwrap(),
                &expected,
                "a wide product",
                |got, wanted| {
                    (got.cast::<f64>() - wanted as f64).abs() <= 0.02 + 2e-5 * wanted as f64
                },
            );
        }
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for i8, i16, f16, bf16));
}

#[test]
fn a_users_function_gets_each_sum_and_its_own_extras() {
    on_each_device(|gpu, rng| {
        // Tiles, a vector on either side, a product that is cut, and no depth.
        let cases: [[&[usize]; 5]; 5] = [
            [&[2, 70, 150], &[150, 45], &[2, 70, 45], &[2, 70, 1], &[45]],
            [&[3, 20, 40], &[40], &[3, 20], &[20], &[3, 1]],
            [&[40], &[3, 40, 20], &[3, 20], &[3, 1], &[20]],
            [&[6, 3000], &[3000, 7], &[6, 7], &[6, 1], &[7]],
            [&[9, 0], &[0, 8], &[9, 8], &[], &[9, 8]],
        ];
        for [left, right, shape, scales, biases] in cases {
            let [a, b] = [left, right]
                .map(|shape| Case::new(gpu, rng, shape, |rng| f32::from(rng.i8(-4..=4))));
            let scales = Case::new(gpu, rng, scales, |rng| f32::from(rng.u8(1..5)) / 4.0);
            let biases = Case::new(gpu, rng, biases, |rng| rng.i16(-50..50));
            let narrow = [&a, &b].map(|it| it.view().cast::<f8e4m3>().unwrap());
            let actual = gpu
                .matmul(
                    &KERNELS,
                    Layer,
                    (&narrow[0], &narrow[1]),
                    (scales.view(), biases.view()),
                    -20.0,
                )
                .unwrap();

            let a = if left.len() == 1 { a.host.insert_axis(Axis(0)) } else { a.host };
            let b = if right.len() == 1 { b.host.insert_axis(Axis(1)) } else { b.host };
            let batch =
                if a.ndim() > b.ndim() { &a.shape()[..1] } else { &b.shape()[..b.ndim() - 2] };
            let [a, b] = [&a, &b]
                .map(|it| it.broadcast([batch, &it.shape()[it.ndim() - 2..]].concat()).unwrap());
            let sums = product(a, b).to_shape(shape).unwrap().to_owned();
            let all =
                ndarray::Zip::from(&sums).and_broadcast(&scales.host).and_broadcast(&biases.host);
            assert_product(
                &actual,
                &all.map_collect(|&sum, &scale, &bias| layer(sum, scale, bias, -20.0)),
                "a layer",
            );
        }
        let (a, wrong) = (Array::zeros(gpu, [4, 4]).unwrap(), Array::zeros(gpu, [3]).unwrap());
        let error =
            gpu.matmul(&KERNELS, Layer, (&a, &a), (&wrong, 0), 0.0).unwrap_err().to_string();
        assert!(error.contains("[3]") && error.contains("[4, 4]"), "{error}");
    });
}

#[test]
fn eight_bit_floats_are_cast_as_on_the_host() {
    use wavesmith_array::{Element, f8e4m3fnuz, f8e5m2, f8e5m2fnuz};
    fn check<T: Element + Cast>(gpu: &Context, rng: &mut Rng) {
        let x = Case::new(gpu, rng, &[3, 50], f64::any);
        let expected = x.host.mapv(|x| x.cast::<T>().cast::<f32>());
        assert_same(
            &x.view().cast::<T>().unwrap().t().cast().unwrap(),
            &expected.reversed_axes(),
            "from f64",
        );
        let expected = x.host.mapv(|x| x.cast::<f16>().cast::<T>().cast::<i16>());
        assert_same(
            &x.view().cast::<f16>().unwrap().cast::<T>().unwrap().cast().unwrap(),
            &expected,
            "from f16",
        );
    }
    on_each_device(
        |gpu, rng| for_types!(check(gpu, rng) for f8e4m3, f8e5m2, f8e4m3fnuz, f8e5m2fnuz),
    );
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

#[test]
fn a_product_with_extras_uses_no_scratch() {
    for arch in KERNELS.archs().unwrap() {
        let object = KERNELS.object_for(arch).unwrap();
        let layers = object.kernels().iter().filter(|it| it.name.starts_with("Layer"));
        assert_eq!(Vec::from_iter(layers.map(|it| it.scratch_bytes)), [0; 5], "on {arch}");
    }
}
