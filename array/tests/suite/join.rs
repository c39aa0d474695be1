//! Joining, repeating, padding, triangles, and arrays of any `Pod` type.

use crate::KERNELS;
use crate::support::{
    Case, Sample, assert_same, assert_says, cases, on_each_device, shape_and_axis,
};
use fastrand::Rng;
use ndarray::{ArrayD, Axis, Dimension};
use wavesmith::Grid;
use wavesmith_array::{Array, Context, Error, Padding, Storable, View};
use wavesmith_array_test_kernels::plain::{add_quads, swap_pairs};
use wavesmith_device::memory::Wide;

#[test]
fn parts_are_joined_repeated_and_rolled() {
    on_each_device(|gpu, rng| {
        for _ in 0..cases(8) {
            let (mut shape, axis) = shape_and_axis(rng, 300);
            let ([a, b], len) =
                ([(); 2].map(|()| Case::new(gpu, rng, &shape, i16::any)), shape[axis]);
            let (x, picked) = (a.view(), |places: Vec<usize>| a.host.select(Axis(axis), &places));
            let stacked = ndarray::stack(Axis(axis + 1), &[a.host.view(), b.host.view()]).unwrap();
            assert_same(&Array::stack(axis + 1, &[a.view(), b.view()]).unwrap(), &stacked, "stack");

            let (count, shift) = (rng.usize(..4), rng.isize(-700..700));
            let repeated = picked((0..len * count).map(|at| at / count).collect());
            assert_same(&x.repeat(axis, count).unwrap(), &repeated, "repeat");
            let counts = Case::new(gpu, rng, &[len], |rng| rng.i8(0..3));
            let places = (0..len).flat_map(|at| vec![at; counts.host[[at]] as usize]);
            assert_same(
                &x.repeat_each(axis, &counts.view()).unwrap(),
                &picked(places.collect()),
                "repeat_each",
            );
            let places = (0..len as isize).map(|at| (at - shift).rem_euclid(len as isize) as usize);
            assert_same(&x.roll(axis, shift).unwrap(), &picked(places.collect()), "roll");

            let counts = Vec::from_iter(
                (0..rng.usize(..=shape.len() + 1)).map(|_| [0, 1, 1, 2, 2, 2][rng.usize(..6)]),
            );
            let mut tiled = a.host.clone();
            if counts.len() > shape.len() {
                tiled.insert_axis_inplace(Axis(0));
            }
            for (axis, count) in (0..tiled.ndim()).rev().zip(counts.iter().rev()) {
                let len = tiled.shape()[axis];
                tiled =
                    tiled.select(Axis(axis), &Vec::from_iter((0..len * count).map(|at| at % len)));
            }
            assert_same(&x.tile(&counts).unwrap(), &tiled, "tile");

            shape[axis] = rng.usize(..5);
            let c = Case::new(gpu, rng, &shape, i16::any);
            let joined =
                ndarray::concatenate(Axis(axis), &[a.host.view(), c.host.view(), b.host.view()]);
            assert_same(
                &Array::concatenate(axis, &[x, c.view(), b.view()]).unwrap(),
                &joined.unwrap(),
                "join",
            );
        }
    });
}

#[test]
fn padding_follows_numpy() {
    on_each_device(|gpu, _| {
        let a = Array::from_slice(gpu, [1, 3], &[1, 2, 3]).unwrap();
        let rows = [
            (Padding::Edge, [1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3]),
            (Padding::Reflect, [2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3]),
            (Padding::Wrap, [2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1]),
        ];
        for (padding, row) in rows {
            let padded = a.pad([(0, 1), (5, 4)], padding).unwrap();
            assert_eq!((padded.shape(), padded.to_vec().unwrap()), (&[2, 12][..], row.repeat(2)));
        }
        let padded = a.t().pad([(1, 0), (0, 1)], Padding::Constant(9)).unwrap();
        assert_eq!(padded.to_vec().unwrap(), [9, 9, 1, 9, 2, 9, 3, 9]);
        let empty = a.slice(1, ..0).unwrap();
        assert_eq!(
            empty.pad([(0, 0), (1, 1)], Padding::Constant(9)).unwrap().to_vec().unwrap(),
            [9, 9]
        );
        assert!(matches!(empty.pad([(0, 0), (1, 1)], Padding::Wrap), Err(Error::Empty { .. })));
    });
}

#[test]
fn triangles_and_diagonals() {
    on_each_device(|gpu, rng| {
        for shape in [&[5, 9][..], &[2, 33, 4], &[3, 0, 2], &[1, 1]] {
            let (a, last) = (Case::new(gpu, rng, shape, f32::any), shape.len() - 1);
            for diagonal in [isize::MIN, -2, 0, 3, isize::MAX] {
                let kept = |keeps: fn(&isize, &isize) -> bool| {
                    ArrayD::from_shape_fn(shape, |at| {
                        if keeps(&(at[last] as isize - at[last - 1] as isize), &diagonal) {
                            a.host[at]
                        } else {
                            0.0
                        }
                    })
                };
                assert_same(&a.view().tril(diagonal).unwrap(), &kept(isize::le), "tril");
                assert_same(&a.view().triu(diagonal).unwrap(), &kept(isize::ge), "triu");
            }
            let short = [&shape[..last - 1], &[shape[last].min(shape[last - 1])]].concat();
            let diagonal = ArrayD::from_shape_fn(short, |at| {
                a.host[&[at.slice(), &[at[last - 1]]].concat()[..]]
            });
            assert_same(&a.view().diagonal().unwrap().to_owned().unwrap(), &diagonal, "diagonal");
        }
        assert_eq!(Array::<u8>::eye(gpu, 2, 3).unwrap().to_vec().unwrap(), [1, 0, 0, 0, 1, 0]);
    });
}

#[test]
fn wrong_shapes_are_named_and_give_the_array_back() {
    on_each_device(|gpu, _| {
        let a = Array::range(gpu, 0, 6, 1).unwrap().into_shape([2, 3]).unwrap();
        assert_says(Array::concatenate(0, &[a.view(), a.t()]), "[2, 3] and [3, 2]");
        assert_says(Array::stack(0, &[a.view(), a.t()]), "[2, 3] and [3, 2]");
        assert_says(Array::<u8>::concatenate(0, &[]), "nothing to join");
        assert_says(a.roll(2, 1), "no axis 2");
        assert_says(a.pad([(1, 1)], Padding::Edge), "a pair for each axis");
        assert_says(a.row(0).unwrap().tril(0), "two axes");
        assert_says(a.repeat_each(0, &Array::full(gpu, [2], -1).unwrap()), "-1 times");
        let huge = Array::full(gpu, [2], 1_u64 << 63).unwrap();
        let wide = a.pad([(usize::MAX, 1), (0, 0)], Padding::Wrap);
        for result in [a.repeat(0, usize::MAX), a.tile([1 << 62]), a.repeat_each(0, &huge), wide] {
            assert!(matches!(result, Err(Error::ShapeTooLarge { .. })), "{result:?}");
        }

        let refused = a.try_into_shape([4]).unwrap_err();
        assert!(refused.to_string().contains("[2, 3] and [4]"), "{refused}");
        let refused =
            Array::try_from_buffer(gpu, [7], refused.into_inner().into_buffer()).unwrap_err();
        assert_eq!(refused.into_inner().download().unwrap(), [0, 1, 2, 3, 4, 5]);
    });
}

#[test]
fn any_pod_type_is_made_viewed_and_gathered() {
    fn check<T: Storable + PartialEq + std::fmt::Debug>(
        gpu: &Context,
        rng: &mut Rng,
        element: fn(&mut Rng) -> T,
    ) {
        let host = ArrayD::from_shape_simple_fn(&[7, 3, 5][..], || element(rng));
        let mut a = Array::from_ndarray(gpu, &host).unwrap();
        let turned = a.t().reverse(1).unwrap().to_ndarray().unwrap();
        assert_eq!(turned, host.t().select(Axis(1), &[2, 1, 0]));
        let at = Array::from_slice(gpu, [3], &[2_u8, 0, 2]).unwrap();
        for axis in 0..3 {
            assert_eq!(
                a.take(axis, &at).unwrap().to_ndarray().unwrap(),
                host.select(Axis(axis), &[2, 0, 2])
            );
        }
        let (value, mut expected) = (element(rng), host);
        a.row_mut(6).unwrap().fill(value).unwrap();
        a.put(2, &at, value).unwrap();
        for (axis, index) in [(0, 6), (2, 0), (2, 2)] {
            expected.index_axis_mut(Axis(axis), index).fill(value);
        }
        assert_eq!(a.to_ndarray().unwrap(), expected);
        assert_eq!(Array::<T>::zeros(gpu, [2]).unwrap().to_vec().unwrap(), [T::zeroed(); 2]);
    }
    on_each_device(|gpu, rng| {
        check(gpu, rng, |rng| [(); 3].map(|()| rng.u8(..)));
        check(gpu, rng, |rng| [(); 2].map(|()| rng.u32(..)));
        check(gpu, rng, |rng| [(); 3].map(|()| rng.f32()));
        check(gpu, rng, |rng| [(); 6].map(|()| rng.u64(..)));
        check(gpu, rng, |rng| rng.char(..));
    });
}

#[test]
fn kernels_take_any_pod_type_and_wide_runs() {
    on_each_device(|gpu, _| {
        let (module, grid) = (gpu.module(&KERNELS).unwrap(), Grid::covering(2));
        let mut pairs = Array::from_slice(gpu, [2], &[[1, 2], [3, 4]]).unwrap();
        swap_pairs(&module, grid, &mut pairs).unwrap();
        assert_eq!(pairs.to_vec().unwrap(), [[2, 1], [4, 3]]);

        let (x, mut y) =
            (Array::range(gpu, 0, 12, 1).unwrap(), Array::full(gpu, [8], 100).unwrap());
        let tail = x.slice(0, 4..).unwrap();
        add_quads(&module, grid, &tail.as_buffer_of().unwrap(), &mut y.as_buffer_of_mut().unwrap())
            .unwrap();
        assert_eq!(y.to_vec().unwrap(), Vec::from_iter(104..112));
        let wide = |view: View<'_, u32>| view.as_buffer_of::<Wide<u32>>().map(drop);
        assert_says(wide(x.slice(0, ..6).unwrap()), "24 bytes are not a whole number");
        assert_says(wide(x.slice(0, 1..5).unwrap()), "multiple of 16 bytes");
        assert_says(wide(x.step(0, 3).unwrap()), "not contiguous");
    });
}
