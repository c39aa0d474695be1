//! The ways in which a map's work is divided: tiles, long lines and elements that lie apart.

use crate::KERNELS;
use crate::elementwise::zip;
use crate::support::{Case, Sample, assert_same, broadcastable, cases, for_types, on_each_device};
use fastrand::Rng;
use ndarray::{ArrayD, Axis, Slice};
use wavesmith_array::{Array, Cast, Complex, Context, Number, Real, f16};
use wavesmith_array_test_kernels::maps::IsFactor;

fn drawn<T: Sample>(gpu: &Context, rng: &mut Rng, shape: &[usize]) -> (Array<T>, ArrayD<T>) {
    let host = ArrayD::from_shape_simple_fn(shape, || T::any(rng));
    (Array::from_ndarray(gpu, &host).unwrap(), host)
}

/// Two or three axes, with sides that are short, ragged, or whole chunks.
fn sides(rng: &mut Rng) -> Vec<usize> {
    let side = |rng: &mut Rng| match rng.u8(..4) {
        0 => rng.usize(2..20),
        1 => rng.usize(20..300),
        _ => 16 * rng.usize(1..10),
    };
    let mut shape = vec![side(rng), side(rng)];
    if rng.u8(..4) == 0 {
        shape.insert(rng.usize(..3), 2);
    }
    shape
}

#[test]
fn transposed_inputs_are_mapped_into_rows() {
    fn check<T: Sample + Number>(gpu: &Context, rng: &mut Rng) {
        for _ in 0..cases(4) {
            let shape = sides(rng);
            let (a, other) = (Case::new(gpu, rng, &shape, T::any), broadcastable(rng, &shape));
            let b = Case::new(
                gpu,
                rng,
                &[&shape[..shape.len() - other.len()], &other].concat(),
                T::any,
            );
            let expected = zip(&a.host, &b.host, T::wrapping_sub).reversed_axes();
            assert_same(&a.view().t().sub(b.view().t()).unwrap(), &expected, "sub");
        }
    }
    fn check_sizes<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        let shape = sides(rng);
        let (a, limit) = (Case::new(gpu, rng, &shape, T::any), T::any(rng));
        let (view, host) = (a.view().t(), a.host.t());
        assert_same(&view.less(limit).unwrap(), &host.mapv(|x| x < limit), "less");
        assert_same(&view.cast::<f64>().unwrap(), &host.mapv(Cast::cast), "a cast");
        assert_same(&view.cast::<i16>().unwrap(), &host.mapv(Cast::cast), "a cast");
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for u8, f16, i32, f64, Complex<f64>);
        for_types!(check_sizes(gpu, rng) for i8, f16, f32, u64);
    });
}

#[test]
fn a_transposed_input_goes_through_lds() {
    on_each_device(|gpu, _| {
        let a = Array::<f32>::zeros(gpu, [1024, 1024]).unwrap();
        a.t().add(1.0).unwrap();
        if let Some(report) = gpu.device().simulation().and_then(|it| it.last_report()) {
            assert!(report.counters.lds_bytes > 0, "{}", report.kernel);
        }
    });
}

#[test]
fn a_panic_in_a_tile_leaves_valid_elements() {
    on_each_device(|gpu, _| {
        let mut divisors = Array::full(gpu, [64, 64], 1).unwrap();
        divisors.set([9, 9], 0).unwrap();
        let results = gpu.map(&KERNELS, IsFactor, &divisors.t(), 6).unwrap();
        assert!(gpu.synchronize().unwrap_err().to_string().contains("zero"));
        let bytes = results.as_buffer_of::<u8>().unwrap();
        let mut stored = vec![0; results.len()];
        gpu.stream().copy_to_host(&bytes, &mut stored).unwrap();
        assert!(stored.iter().all(|&byte| byte <= 1) && stored.contains(&0) && stored.contains(&1));
    });
}

/// They are just large enough for a work-item to take several batches.
#[test]
fn large_arrays_are_taken_in_turns() {
    on_each_device(|gpu, rng| {
        let (a, host) = drawn::<i64>(gpu, rng, &[3 * 174_767]);
        assert_same(&a.abs().unwrap(), &host.mapv(i64::wrapping_abs), "a line");
        let reversed = host.slice_axis(Axis(0), Slice::from(..).step_by(-1));
        assert_same(
            &a.reverse(0).unwrap().neg().unwrap(),
            &reversed.mapv(i64::wrapping_neg),
            "back",
        );
        let (a, host) = drawn::<i64>(gpu, rng, &[1047, 502]);
        let padded = host.slice_axis(Axis(1), Slice::from(..501)).to_owned();
        assert_same(&a.slice(1, ..501).unwrap().to_owned().unwrap(), &padded, "padded rows");
    });
}
