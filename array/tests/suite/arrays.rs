//! Shapes, views, errors, `Debug` and pooled memory.

use crate::support::{Case, any_shape, assert_same, assert_says, cases, on_each_device};
use ndarray::{ArrayD, Axis};
use wavesmith_array::{Array, Complex, Error, View};

#[test]
fn a_reshape_keeps_the_order_or_asks_for_a_copy() {
    on_each_device(|gpu, rng| {
        let mut strided = 0;
        for _ in 0..cases(60) {
            let mut factors = Vec::from_iter((0..5).map(|_| rng.usize(1..4)));
            let mut group = |rng: &mut fastrand::Rng| {
                factors.rotate_left(usize::from(rng.u8(..4) == 0));
                let runs = factors.chunk_by(|_, _| rng.bool());
                runs.map(|run| run.iter().product()).collect::<Vec<usize>>()
            };
            let (before, after) = (group(rng), group(rng));
            let a = Case::new(gpu, rng, &before, |rng| rng.u16(..));
            match a.view().reshape(&after) {
                Ok(view) => {
                    let expected = a.host.to_shape(after).unwrap().to_owned();
                    assert_same(&view.to_owned().unwrap(), &expected, "reshape");
                    strided += usize::from(!view.is_contiguous());
                }
                refused => {
                    assert!(!a.view().is_contiguous());
                    assert_says(refused, "to_owned");
                }
            }
        }
        assert!(strided > 0);
    });
}

#[test]
fn elements_and_lanes_are_found() {
    on_each_device(|gpu, rng| {
        for shape in Vec::from_iter((0..cases(12)).map(|_| any_shape(rng, 300))) {
            let mut a = Case::new(gpu, rng, &shape, |rng| rng.i64(..));
            if a.host.is_empty() {
                continue;
            }
            let index = Vec::from_iter(shape.iter().map(|&len| rng.usize(..len)));
            assert_eq!(a.view().get(&index).unwrap(), a.host[&index[..]]);
            for (axis, &at) in index.iter().enumerate() {
                let view = a.view().index_axis(axis, at).unwrap().insert_axis(0).unwrap();
                let expected = a.host.index_axis(Axis(axis), at).insert_axis(Axis(0));
                assert_eq!(view.to_ndarray().unwrap(), expected);
            }
            a.view_mut().set(&index, -1).unwrap();
            a.host[&index[..]] = -1;
            a.assert_became(&a.host, "set");
        }
    });
}

#[test]
fn eight_dimensions_work() {
    on_each_device(|gpu, rng| {
        let (shape, order) = ([2, 3, 2, 2, 3, 2, 2, 3], [7, 0, 6, 1, 5, 2, 4, 3]);
        let host = ArrayD::from_shape_simple_fn(&shape[..], || rng.i32(-99..99));
        let (a, host) = (Array::from_ndarray(gpu, &host).unwrap(), host.permuted_axes(&order[..]));
        let a = a.permute(order).unwrap();
        assert_same(&a.add(&a).unwrap(), &(&host + &host), "add");
        assert_same(&a.sum_axis(4).unwrap(), &host.sum_axis(Axis(4)), "sum");
        let greatest = host.iter().max();
        assert_eq!(a.argmax().ok(), host.iter().position(|x| Some(x) == greatest));
        assert_says(a.insert_axis(1), "8 dimensions");
    });
}

#[test]
fn errors_name_the_shapes() {
    on_each_device(|gpu, _| {
        let zeros = |shape: &[usize]| Array::<f32>::zeros(gpu, shape);
        let (mut a, b) = (zeros(&[2, 3]).unwrap(), zeros(&[4, 2, 1]).unwrap());
        assert_says(a.add(a.t()), "cannot add shapes [2, 3] and [3, 2]");
        assert_says(a.greater(a.t()), "cannot compare shapes [2, 3] and [3, 2]");
        assert_says(a.add_assign(&b), "[4, 2, 1] and [2, 3]");
        assert_says(a.assign(&b), "[4, 2, 1] and [2, 3]");
        assert_says(a.reshape([4]), "[2, 3] and [4]");
        assert_says(Array::from_slice(gpu, [2, 2], &[0_u8; 3]), "[3] and [2, 2]");
        assert_says(a.get([2, 0]), "[2, 0] is out of bounds for an array of shape [2, 3]");
        assert_says(a.set([1], 0.0), "[1] is out of bounds");
        assert_says(a.slice(1, ..=usize::MAX), "0..18446744073709551616 along axis 1");
        assert_says(a.column(3), "3 along axis 1");
        assert_says(a.reverse(2), "no axis 2");
        assert_says(a.step(0, 0), "cannot be 0");
        assert_says(a.permute([1, 1]), "each axis");
        assert_eq!(a.step(1, isize::MIN).unwrap().shape(), [2, 1]);
        for shape in [&[1; 9][..], &[1 << 32, 1 << 32], &[usize::MAX], &[0, 1 << 40, 1 << 40]] {
            assert!(matches!(zeros(shape), Err(Error::ShapeTooLarge { .. })), "{shape:?}");
        }
        let long = a.slice(0, ..1).unwrap().slice(1, ..1).unwrap().broadcast([1 << 40, 1]).unwrap();
        assert!(matches!(long.add(long.t()), Err(Error::ShapeTooLarge { .. })));
        assert_says(zeros(&[1 << 50]), "cannot allocate");

        let floats = gpu.device().zeros::<f32>(3).unwrap();
        let odd = floats.slice(1..).unwrap();
        assert_says(View::of_buffer(gpu, [1], &odd.cast::<Complex<f32>>().unwrap()), "aligned");
    });
}

#[test]
fn debug_reads_like_ndarray() {
    on_each_device(|gpu, rng| {
        for shape in [&[][..], &[0, 2], &[2, 3], &[2, 2, 2], &[499], &[1000], &[3, 700]] {
            let host = ArrayD::from_shape_simple_fn(shape, || rng.f32());
            let a = Array::from_ndarray(gpu, &host).unwrap();
            let before_strides = |text: String| text.split(", strides").next().unwrap().to_owned();
            assert_eq!(before_strides(format!("{a:.2?}")), before_strides(format!("{host:.2?}")));
        }
        let one = Array::full(gpu, [], 1_u8).unwrap();
        assert_eq!(
            format!("{:?}", one.broadcast([1 << 40]).unwrap()),
            "[1, 1, 1, 1, 1, ..., 1, 1, 1, 1, 1], shape=[1099511627776], strides=[0]"
        );
    });
}

#[test]
fn warm_operations_reuse_their_memory() {
    on_each_device(|gpu, _| {
        let a = Array::full(gpu, [256, 16], 1.0_f32).unwrap();
        let work = || a.mul(2.0)?.sum_axis(0)?.max_axis(None);
        assert_eq!(work().unwrap().get([]).unwrap(), 512.0);
        let pooled = gpu.trim();
        assert!(pooled > 256 * 16 * 4);
        // Any buffer that the later rounds allocated would end up in the pool too.
        (0..5).for_each(|_| drop(work()));
        assert_eq!((gpu.trim(), gpu.trim()), (pooled, 0));
    });
}

#[test]
fn memory_in_a_graph_is_not_given_to_another_array() {
    on_each_device(|gpu, _| {
        let mut a = Array::full(gpu, [8], 1_u32).unwrap();
        a.add(0).unwrap();
        let (graph, ()) = gpu.stream().capture(|| a.add_assign(&a.mul(2)?)).unwrap();
        let other = Array::full(gpu, [8], 5_u32).unwrap();
        graph.replay().unwrap();
        assert_eq!((a.sum().unwrap(), other.sum().unwrap()), (24, 40));
    });
}
