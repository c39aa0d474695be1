//! Copies, transposes and fills.

use crate::support::{Case, Sample, any_shape, assert_same, cases, for_types, on_each_device};
use fastrand::Rng;
use ndarray::ArrayD;
use wavesmith_array::{Array, Complex, Context, f16};

#[test]
fn any_view_is_copied_into_any_other() {
    fn check<T: Sample>(gpu: &Context, rng: &mut Rng) {
        for _ in 0..cases(12) {
            let shape = any_shape(rng, 5000);
            let (from, mut to) =
                (Case::new(gpu, rng, &shape, T::any), Case::new(gpu, rng, &shape, T::any));
            assert_same(&from.view().to_owned().unwrap(), &from.host, "to_owned");
            to.view_mut().assign(&from.view()).unwrap();
            to.assert_became(&from.host, "assign");
            let value = T::any(rng);
            to.view_mut().fill(value).unwrap();
            to.assert_became(&ArrayD::from_elem(shape, value), "fill");
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for bool, i8, f16, f32, u64, Complex<f32>, Complex<f64>);
    });
}

#[test]
fn whole_tiles_have_no_bank_conflicts() {
    fn check<T: Sample>(gpu: &Context) {
        Array::<T>::zeros(gpu, [128, 128]).unwrap().t().to_owned().unwrap();
        if let Some(report) = gpu.device().simulation().and_then(|it| it.last_report()) {
            assert!(report.counters.lds_bytes > 0);
            assert_eq!(report.counters.lds_bank_conflicts, 0, "{}", report.kernel);
        }
    }
    on_each_device(|gpu, _| for_types!(check(gpu) for u8, i16, f32, f64, Complex<f64>));
}

#[test]
fn transposes_cover_whole_ragged_and_unaligned_tiles() {
    fn check<T: Sample>(gpu: &Context, rng: &mut Rng) {
        let shapes: [(&[usize], &[usize]); 4] = [
            (&[144, 160], &[1, 0]),
            (&[131, 67], &[1, 0]),
            (&[3, 64, 80], &[0, 2, 1]),
            (&[9, 2, 3, 17], &[3, 1, 2, 0]),
        ];
        for (shape, axes) in shapes {
            let host = ArrayD::from_shape_simple_fn(shape, || T::any(rng));
            let copy = Array::from_ndarray(gpu, &host).unwrap().permute(axes).unwrap().to_owned();
            assert_same(&copy.unwrap(), &host.permuted_axes(axes), "permute");
            if let Some(simulation) = gpu.device().simulation() {
                assert!(simulation.last_report().unwrap().kernel.starts_with("transpose"));
            }
        }
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for u8, i16, f32, f64, Complex<f64>));
}
