//! Fused attention, against the formula in `f64`.

use crate::support::{Case, Sample, assert_all, cases, for_types, on_each_device};
use fastrand::Rng;
use ndarray::{Array2, ArrayD, ArrayView2, Ix2, s};
use wavesmith_algorithms::attention::Half;
use wavesmith_array::{Array, Attention, Cast, Context, bf16, f16};

fn one_head([q, k, v]: [ArrayView2<'_, f64>; 3], options: Attention) -> Array2<f64> {
    let scale = options.scale.map_or(1.0 / (q.ncols() as f64).sqrt(), f64::from);
    let mut weights = q.dot(&k.t()) * scale;
    for (query, mut row) in weights.outer_iter_mut().enumerate() {
        let seen = if options.is_causal {
            (query + 1 + k.nrows()).saturating_sub(q.nrows())
        } else {
            k.nrows()
        };
        let peak = row.iter().take(seen).copied().fold(f64::MIN, f64::max);
        row.indexed_iter_mut()
            .for_each(|(key, score)| *score = if key < seen { (*score - peak).exp() } else { 0.0 });
        row /= row.sum().max(f64::MIN_POSITIVE);
    }
    weights.dot(&v)
}

/// The inputs have four axes.
fn expected<T: Cast>(inputs: [&ArrayD<T>; 3], options: Attention) -> ArrayD<f64> {
    let [q, k, v] = inputs.map(|input| input.mapv(T::cast::<f64>));
    let (mut out, group) = (q.clone(), q.shape()[1] / k.shape()[1]);
    for (sequence, head) in ndarray::indices([q.shape()[0], q.shape()[1]]) {
        let own = [(&q, head), (&k, head / group), (&v, head / group)];
        let own = own.map(|(all, head)| {
            all.slice(s![sequence, head, .., ..]).into_dimensionality::<Ix2>().unwrap()
        });
        out.slice_mut(s![sequence, head, .., ..]).assign(&one_head(own, options));
    }
    out
}

#[track_caller]
fn assert_attends<T: Sample + Half>(inputs: [&Case<T>; 3], options: Attention) {
    let [q, k, v] = inputs.map(Case::view);
    let what = format!("{options:?} of {:?} over {:?}", q.shape(), k.shape());
    // The values are below 1, and weights and results are rounded to `T`.
    assert_all(
        &q.attention(&k, &v, options).unwrap(),
        &expected(inputs.map(|it| &it.host), options),
        &what,
        |got, wanted| (got.cast::<f64>() - wanted).abs() <= T::EPSILON.cast::<f64>(),
    );
}

#[test]
fn any_lengths_and_groups_agree_with_the_formula() {
    fn check<T: Sample + Half>(gpu: &Context, rng: &mut Rng) {
        // The batch, the heads, those of keys, the queries and the keys.
        let sizes = [
            [1, 1, 1, 150, 150],
            [2, 2, 1, 1, 130],
            [1, 1, 1, 140, 9],
            [1, 6, 2, 17, 64],
            [1, 1, 1, 33, 201],
        ];
        for turn in (rng.usize(..20)..).take(cases(2)) {
            let ([batch, heads, shared, queries, keys], head) =
                (sizes[turn % 5], [64, 128][turn % 2]);
            let shapes = [
                [batch, heads, queries, head],
                [batch, shared, keys, head],
                [batch, shared, keys, head],
            ];
            let inputs = shapes.map(|shape| {
                Case::new(gpu, rng, &shape, |rng| (2.0 * rng.f32() - 1.0).cast::<T>())
            });
            assert_attends(inputs.each_ref(), Attention::FULL);
            assert_attends(inputs.each_ref(), Attention::CAUSAL.scaled(0.7));
        }
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for f16, bf16));
}

/// Scores span far more than `exp` can, and each step's peak is far from the last.
#[test]
fn a_peak_that_moves_rescales_what_came_before() {
    on_each_device(|gpu, rng| {
        for scale in [1.5, 40.0] {
            let whole = |rng: &mut Rng| f16::from_f32(rng.i8(-1..=1).into());
            let inputs = [20, 260, 260].map(|len| Case::new(gpu, rng, &[1, 1, len, 64], whole));
            assert_attends(inputs.each_ref(), Attention::CAUSAL.scaled(scale));
        }
    });
}

#[test]
fn peaks_far_below_zero_are_followed() {
    on_each_device(|gpu, rng| {
        let inputs = [(20, 1, 2), (260, -2, -1), (260, -1, 1)].map(|(len, low, high)| {
            Case::new(gpu, rng, &[1, 1, len, 64], |rng| f16::from_f32(rng.i8(low..=high).into()))
        });
        assert_attends(inputs.each_ref(), Attention::FULL.scaled(4.0));
    });
}

#[test]
fn fewer_axes_and_no_keys_are_taken_and_wrong_shapes_are_named() {
    on_each_device(|gpu, _| {
        let full = |shape: &[usize]| Array::full(gpu, shape, f16::ONE).unwrap();
        let attend = |q: &[usize], k: &[usize], v: &[usize], options| {
            full(q).attention(&full(k), &full(v), options)
        };
        let all = |k: &[usize]| attend(&[3, 64], k, k, Attention::FULL).unwrap().to_vec().unwrap();
        assert_eq!((all(&[5, 64]), all(&[0, 64])), (vec![f16::ONE; 192], vec![f16::ZERO; 192]));
        let wrong: [([&[usize]; 3], &str); 6] = [
            ([&[3, 80], &[3, 80], &[3, 80]], "64 or 128"),
            ([&[3, 64], &[3, 64], &[4, 64]], "one shape"),
            ([&[64], &[64], &[64]], "axes"),
            ([&[3, 1, 64], &[2, 1, 64], &[2, 1, 64]], "multiple"),
            ([&[3, 1, 64], &[0, 1, 64], &[0, 1, 64]], "multiple"),
            ([&[2, 1, 1, 64], &[1, 1, 1, 64], &[1, 1, 1, 64]], "batches"),
        ];
        for ([q, k, v], problem) in wrong {
            let error = attend(q, k, v, Attention::FULL).unwrap_err().to_string();
            assert!(error.contains(problem) && error.contains(&format!("{k:?}")), "{error}");
        }
        for scale in [0.0, -1.0, f32::NAN] {
            let error =
                attend(&[1, 64], &[1, 64], &[1, 64], Attention::FULL.scaled(scale)).unwrap_err();
            assert!(error.to_string().contains("above 0"), "{error}");
        }
    });
}
