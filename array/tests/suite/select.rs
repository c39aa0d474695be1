//! Users' filters and searches.

use crate::KERNELS;
use crate::scan::{shapes_around, tiling};
use crate::support::{Case, Sample, assert_same, cases, on_each_device};
use fastrand::Rng;
use ndarray::Array1;
use wavesmith_algorithms::select::{FilterKernel, tile_len};
use wavesmith_array::{Array, Context, Error};
use wavesmith_array_test_kernels::predicates::*;

fn check_filter<T: Sample, F: FilterKernel<Element = T> + Copy>(
    (gpu, rng): (&Context, &mut Rng),
    (filter, parameters): (F, F::Parameters),
    passes: impl Fn(&T) -> bool,
) {
    for shape in shapes_around(rng, tile_len::<T>(tiling(gpu))) {
        let x = Case::new(gpu, rng, &shape, T::any);
        let expected = Array1::from_iter(x.host.iter().copied().filter(&passes)).into_dyn();
        let kept = x.view().filter(&KERNELS, filter, parameters).unwrap();
        assert_same(&kept, &expected, "filter");
        assert_eq!(kept.into_buffer().len(), expected.len());
    }
}

#[test]
fn a_filter_keeps_order() {
    on_each_device(|gpu, rng| {
        for limit in [f32::NEG_INFINITY, 0.0, 9.9, f32::INFINITY] {
            check_filter((gpu, rng), (Above, limit), |&x| x > limit);
        }
        check_filter((gpu, rng), (NonZero, ()), |&x| x != 0);
        check_filter((gpu, rng), (Within, [-3, 1 << 62]), |&x| (-3..1 << 62).contains(&x));
        check_filter((gpu, rng), (UpperHalf, ()), |z| z.im > 0.0);
    });
}

#[test]
fn a_filter_counts_across_groups_of_tiles() {
    on_each_device(|gpu, rng| {
        let len = 70 * tile_len::<i64>(tiling(gpu));
        let x = Array1::from_shape_simple_fn(len, || rng.i64(0..100));
        let kept = Array::from_ndarray(gpu, &x).unwrap().filter(&KERNELS, Within, [10, 20]);
        let expected = Array1::from_iter(x.into_iter().filter(|x| (10..20).contains(x)));
        assert_same(&kept.unwrap(), &expected.into_dyn(), "filter");
    });
}

#[test]
fn filtering_into_a_short_array_fills_it_and_counts_the_rest() {
    on_each_device(|gpu, _| {
        let x = Array::from_slice(gpu, [8], &[0, 1, 2, 0, 3, 4, 0, 5_u8]).unwrap();
        let mut out = Array::full(gpu, [5], 9).unwrap();
        let count = x.filter_into(&KERNELS, NonZero, (), &mut out.slice_mut(0, 1..4).unwrap());
        assert_eq!(count.unwrap().get([]).unwrap(), 5);
        assert_eq!(out.to_vec().unwrap(), [9, 1, 2, 3, 9]);

        let mut stepped = out.view_mut().into_step(0, 2).unwrap();
        let error = x.filter_into(&KERNELS, NonZero, (), &mut stepped).unwrap_err();
        assert!(error.to_string().contains("contiguous"), "{error}");
    });
}

#[test]
fn a_search_gives_the_first_match() {
    on_each_device(|gpu, rng| {
        for shape in shapes_around(rng, tile_len::<f32>(tiling(gpu))) {
            let x = Case::new(gpu, rng, &shape, Rng::f32);
            for limit in [-1.0, 0.99, 0.9999, 1.0] {
                let found = x.view().search(&KERNELS, FirstAbove, limit).unwrap();
                assert_eq!(found, x.host.iter().position(|&x| x > limit), "{shape:?}");
            }
        }
        let len = 5 * tile_len::<bool>(tiling(gpu)) + 7;
        for first in (0..cases(4)).map(|_| rng.usize(..len)).chain([len - 1]) {
            let mut flags = Array::full(gpu, [len], false).unwrap();
            flags.slice_mut(0, first..).unwrap().fill(true).unwrap();
            assert_eq!(flags.search(&KERNELS, FirstTrue, ()).unwrap(), Some(first));
        }
    });
}

/// `divides` panics on zero, which is what a careless kernel would pad a tile with.
#[test]
fn a_test_sees_only_real_elements() {
    on_each_device(|gpu, _| {
        let x = Array::from_slice(gpu, [11], &[5, 7, 3, 9, 8, 4, 5, 7, 11, 13, 6_u16]).unwrap();
        assert_eq!(x.filter(&KERNELS, Divides, 12).unwrap().to_vec().unwrap(), [3, 4, 6]);
        assert_eq!(x.search(&KERNELS, FirstDivisor, 26).unwrap(), Some(9));
    });
}

#[test]
fn a_panic_in_any_wave_of_the_first_tile_is_an_error_and_not_a_hang() {
    fn assert_panicked<T: std::fmt::Debug>(result: Result<T, Error>) {
        let Err(Error::Device(error)) = result else { panic!("{result:?}") };
        let text = error.to_string();
        assert!(text.contains("zero divides nothing") && text.contains("predicates.rs"), "{text}");
    }
    on_each_device(|gpu, _| {
        let tile = tile_len::<u16>(tiling(gpu));
        for zero in [0, tile - 1] {
            let mut x = Array::full(gpu, [12 * tile], 5_u16).unwrap();
            x.set([zero], 0).unwrap();
            assert_panicked(x.filter(&KERNELS, Divides, 10));
            assert_panicked(x.search(&KERNELS, FirstDivisor, 11));
            // The waves that outlive the panic read what the dead one never wrote.
            drop(gpu.device().simulation().map(|simulation| simulation.take_warnings()));

            x.set([zero], 3).unwrap();
            assert_eq!(x.filter(&KERNELS, Divides, 9).unwrap().to_vec().unwrap(), [3]);
        }
    });
}
