//! Gathers, scatters and masks.

use crate::support::{
    Case, Sample, assert_same, assert_says, broadcastable, cases, for_types, on_each_device,
    shape_and_axis,
};
use fastrand::Rng;
use ndarray::{ArrayD, Axis, Dimension};
use wavesmith_array::{Array, Cast, Complex, Context, Error, Integer, Number, bf16, f16};

/// An array, an axis of it, and indices for it that name elements or else slices.
fn draw<T: Sample, I: Integer>(
    (gpu, rng): (&Context, &mut Rng),
    name_elements: bool,
    element: fn(&mut Rng) -> T,
) -> (Case<T>, usize, Case<I>) {
    let (shape, axis) = shape_and_axis(rng, 600);
    let (len, count) =
        (shape[axis].clamp(1, 120), if shape[axis] == 0 { 0 } else { rng.usize(..9) });
    let mut own = match name_elements {
        true => Vec::from_iter(shape.iter().map(|&len| if rng.u8(..4) == 0 { 1 } else { len })),
        false => vec![2; rng.usize(1..3)],
    };
    own[if name_elements { axis } else { 0 }] = count;
    (
        Case::new(gpu, rng, &shape, element),
        axis,
        Case::new(gpu, rng, &own, |rng| rng.usize(..len).cast()),
    )
}

/// For each position of what is taken, the position in the array.
fn places<I: Integer>(
    shape: &[usize],
    axis: usize,
    indices: &ArrayD<I>,
    name_elements: bool,
) -> ArrayD<Vec<usize>> {
    let own = if name_elements { &indices.shape()[axis..=axis] } else { indices.shape() };
    let taken = [&shape[..axis], own, &shape[axis + 1..]].concat();
    ArrayD::from_shape_fn(&taken[..], |at| {
        let (at, end) = (at.slice(), axis + own.len());
        let index = match name_elements {
            true => indices.broadcast(&taken[..]).unwrap()[at],
            false => indices[&at[axis..end]],
        };
        [&at[..axis], &[index.cast()], &at[end..]].concat()
    })
}

#[test]
fn what_is_taken_and_put_is_where_its_indices_say() {
    fn check<T: Sample, I: Integer>(gpu: &Context, rng: &mut Rng) {
        for name_elements in [true, false].into_iter().cycle().take(cases(4)) {
            let (mut a, axis, indices) = draw::<T, I>((gpu, rng), name_elements, T::any);
            let (places, at) =
                (places(a.host.shape(), axis, &indices.host, name_elements), indices.view());
            let taken = if name_elements {
                a.view().take_along_axis(axis, &at)
            } else {
                a.view().take(axis, &at)
            };
            assert_same(&taken.unwrap(), &places.map(|at| a.host[&at[..]]), "take");

            let shape = broadcastable(rng, places.shape());
            let (values, mut expected) = (Case::new(gpu, rng, &shape, T::any), a.host.clone());
            for (at, value) in places.iter().zip(values.host.broadcast(places.shape()).unwrap()) {
                expected[&at[..]] = *value;
            }
            match name_elements {
                true => a.view_mut().put_along_axis(axis, &at, values.view()).unwrap(),
                false => a.view_mut().put(axis, &at, values.view()).unwrap(),
            }
            a.assert_became(&expected, "put");
        }
    }
    on_each_device(|gpu, rng| {
        check::<bool, u8>(gpu, rng);
        check::<f16, i8>(gpu, rng);
        check::<f32, i16>(gpu, rng);
        check::<i32, u32>(gpu, rng);
        check::<u64, i64>(gpu, rng);
        check::<Complex<f64>, u64>(gpu, rng);
    });
}

#[test]
fn equal_indices_all_add() {
    fn check<T: Sample + Number>(gpu: &Context, rng: &mut Rng) {
        // Their sums are exact in any order.
        let small = |rng: &mut Rng| {
            (0..rng.u8(..4)).fold(T::ZERO.wrapping_sub(T::ONE), |sum, _| sum.wrapping_add(T::ONE))
        };
        for name_elements in [true, false].into_iter().cycle().take(cases(2)) {
            let (mut a, axis, indices) = draw::<T, i32>((gpu, rng), name_elements, small);
            let (places, at) =
                (places(a.host.shape(), axis, &indices.host, name_elements), indices.view());
            let (values, mut expected) =
                (Case::new(gpu, rng, places.shape(), small), a.host.clone());
            for (at, value) in places.iter().zip(&values.host) {
                expected[&at[..]] = expected[&at[..]].wrapping_add(*value);
            }
            match name_elements {
                true => a.view_mut().add_along_axis(axis, &at, values.view()).unwrap(),
                false => a.view_mut().add_at(axis, &at, values.view()).unwrap(),
            }
            a.assert_became(&expected, "add_at");
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for i8, u16, i32, u64, f16, bf16, f32, f64, Complex<f32>, Complex<f64>);
        let mut z = Array::<Complex<f32>>::zeros(gpu, [2]).unwrap();
        z.add_at(0, &Array::full(gpu, [3], 1).unwrap(), Complex::new(1.0, 2.0)).unwrap();
        assert_eq!(z.to_vec().unwrap(), [Complex::ZERO, Complex::new(3.0, 6.0)]);
    });
}

#[test]
fn a_wrong_index_is_named_and_nothing_is_written() {
    on_each_device(|gpu, _| {
        let mut a = Array::range(gpu, 0, 600, 1).unwrap().into_shape([300, 2]).unwrap();
        let [negative, large] =
            [-1, 2].map(|wrong: i8| Array::from_slice(gpu, [3], &[1, wrong, 0]).unwrap());
        assert_says(a.take(0, &negative), "the index -1 along axis 0 is out of bounds");
        assert_says(a.put(1, &large, -7), "the index 2 along axis 1");
        assert_says(a.add_at(0, &negative, -7), "the index -1");
        assert_says(a.take(0, &negative.broadcast([999, 3]).unwrap()), "the index -1");
        assert_says(a.put(2, &large, -7), "no axis 2");
        assert_says(a.take_along_axis(0, &large), "[300, 2] and [3]");
        assert_says(a.take_along_axis(1, &large.reshape([3, 1]).unwrap()), "[300, 2] and [3, 1]");
        assert_says(a.put(0, &large, &Array::zeros(gpu, [3]).unwrap()), "[3] and [3, 2]");
        let twice = Array::<u8>::zeros(gpu, [2, 1]).unwrap();
        assert_says(
            a.slice_mut(0, ..1).unwrap().put_along_axis(1, &twice, 9),
            "cannot be broadcast",
        );
        assert_eq!(a.to_vec().unwrap(), Vec::from_iter(0..600));

        let row = a.row(1).unwrap();
        assert_eq!(row.take_clamped(0, &negative).unwrap().to_vec().unwrap(), [3, 2, 2]);
        assert_eq!(row.take_clamped(0, &large).unwrap().to_vec().unwrap(), [3, 3, 2]);
        let none = a.slice(0, ..0).unwrap().take_clamped(0, &large);
        assert!(matches!(none, Err(Error::OutOfBounds { .. })));
    });
}

#[test]
fn a_mask_selects_and_is_listed() {
    on_each_device(|gpu, rng| {
        for most in [30, 700, 9000].into_iter().cycle().take(cases(6)) {
            let ((shape, axis), share) =
                (shape_and_axis(rng, most), [0.0, 0.02, 0.5, 1.0][rng.usize(..4)]);
            let mask = Case::new(gpu, rng, &shape[..=axis], |rng| rng.f32() < share);
            let a = Case::new(gpu, rng, &shape, i16::any);
            let places = Vec::from_iter((0..).zip(&mask.host).filter(|it| *it.1).map(|it| it.0));
            let flat = a.host.to_shape([&[mask.host.len()], &shape[axis + 1..]].concat()).unwrap();
            assert_same(
                &a.view().select(&mask.view()).unwrap(),
                &flat.select(Axis(0), &places),
                "select",
            );
            assert_eq!(mask.view().count().unwrap(), places.len());

            let found =
                Vec::from_iter(a.host.indexed_iter().filter(|it| *it.1 != 0).map(|it| it.0));
            let indices = a.view().nonzero().unwrap();
            assert_eq!(indices.len(), shape.len());
            for (axis, indices) in indices.iter().enumerate() {
                assert_eq!(
                    indices.to_vec().unwrap(),
                    Vec::from_iter(found.iter().map(|at| at[axis] as u64))
                );
            }
        }
        let (a, mask) = (Array::<u8>::zeros(gpu, [2, 3]).unwrap(), Array::zeros(gpu, [3]).unwrap());
        assert_says(a.select(&mask), "[2, 3] and [3]");
    });
}

/// They are just large enough for a work-item to move several words.
#[test]
fn large_gathers_give_a_work_item_several_words() {
    fn check<T: Sample>(gpu: &Context, rng: &mut Rng) {
        let (shape, axis, count): (&[usize], _, _) = [
            (&[300][..], 0, 100_003),
            (&[331, 50], 1, 401),
            (&[2, 50], 1, 140_001),
            (&[50, 333], 0, 397),
        ][rng.usize(..4)];
        let a = Case::new(gpu, rng, shape, T::any);
        let indices = Case::new(gpu, rng, &[count], |rng| rng.i32(0..shape[axis] as i32));
        let list = Vec::from_iter(indices.host.iter().map(|&index| index as usize));
        let taken = a.view().take(axis, &indices.view()).unwrap();
        assert_same(&taken, &a.host.select(Axis(axis), &list), "take");
    }
    on_each_device(|gpu, rng| {
        for _ in 0..cases(1) {
            for_types!(check(gpu, rng) for u8, f16, f32, i64);
        }
    });
}
