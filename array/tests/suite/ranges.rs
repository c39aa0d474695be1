//! Evenly spaced values.

use crate::support::{assert_all, cases, on_each_device};
use wavesmith_array::{Array, Cast, Context, Element, Error, Real, f16};

#[test]
fn ranges_are_evenly_spaced() {
    fn range<T: Element + Real>(gpu: &Context, start: T, end: T, step: T) -> Vec<T> {
        Array::range(gpu, start, end, step).unwrap().to_vec().unwrap()
    }
    on_each_device(|gpu, _| {
        assert_eq!(range(gpu, i8::MAX, i8::MIN, -85), [127, 42, -43]);
        assert_eq!(range(gpu, 3_u16, 1000, 3), Vec::from_iter((3..1000).step_by(3)));
        assert!(range(gpu, 5, 5, 1).is_empty());
        assert!(range(gpu, 5, 9, -1).is_empty());
        assert_eq!(range(gpu, u64::MAX - 3, u64::MAX, 2), [u64::MAX - 3, u64::MAX - 1]);
        assert_eq!(range(gpu, 1.0_f32, -0.1, -0.5), [1.0, 0.5, 0.0]);
        assert_eq!(range(gpu, f16::ZERO, f16::ONE, 0.75.cast()), [f16::ZERO, 0.75.cast()]);
        for (end, step) in [(1.0, 0.0), (f32::NAN, 1.0), (f32::INFINITY, 1.0)] {
            assert!(matches!(Array::range(gpu, 0.0, end, step), Err(Error::Invalid(_))));
        }
        assert!(matches!(Array::range(gpu, 0.0, 1e30, 1e-30), Err(Error::ShapeTooLarge { .. })));

        let linspace = |start: f64, end, len| Array::linspace(gpu, start, end, len).unwrap();
        let expected = ndarray::Array::linspace(0.1, 0.7, 301).into_dyn();
        assert_all(&linspace(0.1, 0.7, 301), &expected, "linspace", |a, b: f64| {
            (a - b).abs() < 1e-15
        });
        assert_eq!(linspace(0.1, 0.7, 301).get([300]).unwrap(), 0.7);
        assert_eq!(linspace(f64::MIN, f64::MAX, 3).to_vec().unwrap(), [f64::MIN, 0.0, f64::MAX]);
        assert_eq!(
            [0, 1].map(|len| linspace(2.0, 3.0, len).to_vec().unwrap()),
            [vec![], vec![2.0]]
        );
    });
}

#[test]
fn floats_are_spaced_as_numpy_spaces_them() {
    on_each_device(|gpu, _| {
        let hundredths = Array::range(gpu, 0.0_f32, 1.0, 0.01).unwrap();
        assert_eq!((hundredths.len(), hundredths.max().unwrap()), (100, 0.98999995));
        assert_eq!(Array::linspace(gpu, -1.0, 1.0, 11).unwrap().get([5]).unwrap(), 0.0);
        let range = |end: f64, step| Array::range(gpu, 0.0, end, step).unwrap().to_vec().unwrap();
        assert_eq!((range(1e-200, 1e200), range(-1e-200, 1e200)), (vec![0.0], vec![]));
        assert_eq!(range(1.5e-323, 5e-324), [0.0, 5e-324, 1e-323]);
        let tiny = Array::linspace(gpu, 0.0, 1e-323, 5).unwrap().to_vec().unwrap();
        assert_eq!(tiny, [0.0, 0.0, 5e-324, 1e-323, 1e-323]);
        let first = Array::linspace(gpu, -0.0_f32, 1.0, 3).unwrap().get([0]).unwrap();
        assert!(first.is_sign_negative());
    });
}

#[test]
fn a_range_of_decimal_steps_has_their_count_and_not_its_end() {
    on_each_device(|gpu, rng| {
        for _ in 0..cases(50) {
            let (count, step) = (rng.i32(1..400), f64::from(rng.i32(1..100)) / 100.0);
            let step = if rng.bool() { step } else { -step };
            let (end, step) = ((f64::from(count) * step) as f32, step as f32);
            let values = Array::range(gpu, 0.0, end, step).unwrap().to_vec().unwrap();
            assert!(values.iter().all(|value| value.abs() < end.abs()), "{end} by {step}");
            // NumPy divides in `f32`, and has one more where that rounds up.
            let most = (end / step).ceil() as usize;
            assert!((count as usize..=most).contains(&values.len()), "{end} by {step}");
        }
    });
}
