//! Users' maps, reductions and kernels.

use crate::KERNELS;
use crate::support::{Case, Sample, any_shape, assert_same, broadcastable, cases, on_each_device};
use ndarray::{Axis, Zip};
use wavesmith::Grid;
use wavesmith_array::{Array, Error, View, ViewMut};
use wavesmith_array_test_kernels::maps::{
    Bounds, FusedSum, IsOdd, Mix, Parity, Remainder, Spread, double, mix, turn,
};

#[test]
fn a_map_takes_four_inputs_and_a_struct() {
    on_each_device(|gpu, rng| {
        for _ in 0..cases(12) {
            let (shape, bounds) = (any_shape(rng, 3000), Bounds { low: -300, high: rng.i32(..) });
            let others = [(); 2].map(|()| broadcastable(rng, &shape));
            let a = Case::new(gpu, rng, &shape, u8::any);
            let b = Case::new(gpu, rng, &others[0], i16::any);
            let (c, keep) = (f32::any(rng), Case::new(gpu, rng, &others[1], bool::any));
            let all = Zip::from(&a.host).and_broadcast(&b.host).and_broadcast(&keep.host);
            let expected = all.map_collect(|&a, &b, &keep| mix(a, b, c, keep, bounds));
            let inputs = || (a.view(), b.view(), c, keep.view());
            assert_same(&gpu.map(&KERNELS, Mix, inputs(), bounds).unwrap(), &expected, "map");
            let mut to = Case::new(gpu, rng, &shape, f64::any);
            to.view_mut().assign_map(&KERNELS, Mix, inputs(), bounds).unwrap();
            to.assert_became(&expected, "assign_map");
        }
    });
}

#[test]
fn a_map_sees_only_real_elements_and_reports_its_panic() {
    on_each_device(|gpu, _| {
        let mut a = Array::range(gpu, 0_u32, 4099, 1).unwrap();
        let odd = gpu.map(&KERNELS, IsOdd, &a, ()).unwrap().to_vec().unwrap();
        assert!(odd.iter().enumerate().all(|(n, &odd)| odd == (n % 2 == 1)));

        let mut divisors = Array::full(gpu, [4099], 7).unwrap();
        a.map_in_place(&KERNELS, Remainder, (&divisors,), ()).unwrap();
        assert!(a.to_vec().unwrap().into_iter().eq((0..4099).map(|n| n % 7)));
        divisors.set([4098], 0).unwrap();
        a.map_in_place(&KERNELS, Remainder, &divisors, ()).unwrap();
        let Err(Error::Device(error)) = gpu.synchronize() else { panic!("it divided by zero") };
        assert!(error.as_panic().unwrap().file().unwrap().ends_with("maps.rs"), "{error}");
    });
}

#[test]
fn reductions_take_any_views() {
    on_each_device(|gpu, rng| {
        for shape in Vec::from_iter((0..cases(10)).map(|_| any_shape(rng, 6000))) {
            let words = Case::new(gpu, rng, &shape, u32::any);
            let parity = words.host.fold(0, |a, b| a ^ b);
            assert_eq!(gpu.reduce(&KERNELS, Parity, &words.view(), ()).unwrap(), parity);

            let other = broadcastable(rng, &shape);
            let (a, b) =
                (Case::new(gpu, rng, &shape, i16::any), Case::new(gpu, rng, &other, u8::any));
            let scaled = (a.host.mapv(i32::from) - b.host.mapv(i32::from)) * -3;
            let low = scaled.fold(i32::MAX, |a, &b| a.min(b));
            let expected = Bounds { low, high: scaled.fold(i32::MIN, |a, &b| a.max(b)) };
            assert_eq!(gpu.reduce(&KERNELS, Spread, (a.view(), b.view()), -3).unwrap(), expected);

            let mut whole = |shape| Case::new(gpu, rng, shape, |rng| f32::from(rng.i8(-9..9)));
            let (a, b) = (whole(&shape), whole(&other));
            let terms = &a.host * &b.host + 2.0;
            for axis in 0..shape.len() {
                let sums = gpu.reduce_axis(&KERNELS, FusedSum, (a.view(), b.view(), 2.0), axis, ());
                assert_same(&sums.unwrap(), &terms.sum_axis(Axis(axis)), "a fused sum");
            }
            let sum = gpu.reduce(&KERNELS, FusedSum, (a.view(), a.view(), a.view()), ());
            assert_eq!(sum.unwrap(), (&a.host * &a.host + &a.host).sum());
        }
    });
}

#[test]
fn views_are_arguments_of_kernels() {
    on_each_device(|gpu, rng| {
        let (module, grid) = (gpu.module(&KERNELS).unwrap(), Grid::workgroups(2));
        for _ in 0..cases(6) {
            let mut small = |shape| Case::new(gpu, rng, shape, |rng| rng.i32(-999..999));
            let (matrix, extra, mut out) = (small(&[21, 10]), small(&[5, 6, 7]), small(&[10, 21]));
            turn(&module, grid, &matrix.view(), &extra.view(), &mut out.view_mut()).unwrap();
            let expected = &matrix.host.t() + &extra.host.to_shape([10, 21]).unwrap();
            out.assert_became(&expected, "turn");
        }
        for shape in [&[3, 2][..], &[9]] {
            let (a, mut out) =
                (Array::zeros(gpu, shape).unwrap(), Array::zeros(gpu, [3, 3]).unwrap());
            turn(&module, grid, &a, &a, &mut out).unwrap();
            let message = gpu.synchronize().unwrap_err().to_string();
            assert!(message.contains(if shape.len() == 2 { "bounds" } else { "number of axes" }));
        }
    });
}

#[test]
fn arrays_are_buffers_and_back_with_no_copy() {
    on_each_device(|gpu, _| {
        let (module, grid) = (gpu.module(&KERNELS).unwrap(), Grid::workgroups(1));
        let buffer = gpu.device().upload(&[1, 2, 3, 4, 5, 6]).unwrap();
        let address = buffer.as_ptr();
        let (a, mut b) =
            (Array::from_buffer(gpu, [2, 3], buffer).unwrap(), Array::zeros(gpu, [2, 3]).unwrap());
        double(&module, grid, &a, &mut b).unwrap();
        let (from, mut to) = (a.row(1).unwrap(), b.row_mut(0).unwrap());
        double(&module, grid, &from.as_buffer().unwrap(), &mut to.as_buffer_mut().unwrap())
            .unwrap();
        assert_eq!(b.to_vec().unwrap(), [8, 10, 12, 8, 10, 12]);
        assert!(matches!(a.column(0).unwrap().as_buffer(), Err(Error::Invalid(_))));

        let mut buffer = a.into_buffer();
        assert_eq!(buffer.as_ptr(), address);
        let mut part = buffer.slice_mut(1..5).unwrap();
        ViewMut::of_buffer_mut(gpu, [2, 2], &mut part)
            .unwrap()
            .column_mut(0)
            .unwrap()
            .fill(0)
            .unwrap();
        assert_eq!(
            View::of_buffer(gpu, [6], &buffer).unwrap().to_vec().unwrap(),
            [1, 0, 3, 0, 5, 6]
        );
    });
}
