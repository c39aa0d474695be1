//! Bits, remainders, limits, tests of floats, choices and the parts of complex numbers.

use crate::elementwise::{Binary, pair, zip};
use crate::support::{
    Case, Sample, any_shape, assert_all, assert_same, broadcastable, for_types, on_each_device,
};
use fastrand::Rng;
use ndarray::Zip;
use wavesmith_array::{
    Array, Cast, Complex, Context, Error, Float, Integer, Real, bf16, f8e4m3, f16,
};

type Row<T, Wide> = (&'static str, Binary<T, T>, fn(Wide, Wide) -> Wide);

#[test]
fn integers_agree_with_wider_ones() {
    fn check<T: Sample + Integer>(gpu: &Context, rng: &mut Rng) {
        let rows: [Row<T, i128>; _] = [
            ("and", |a, b| a & b, |a, b| a & b),
            ("or", |a, b| a | b, |a, b| a | b),
            ("xor", |a, b| a ^ b, |a, b| a ^ b),
            ("not", |a, _| !a, |a, _| !a),
            ("shl", |a, b| a << b, |a, b| if (0..64).contains(&b) { a << b } else { 0 }),
            ("shr", |a, b| a >> b, |a, b| a >> if (0..64).contains(&b) { b } else { 64 }),
            ("rem", |a, b| a % b, |a, b| a % b),
            ("rem_floor", |a, b| a.rem_floor(b), |a, b| (a % b + b) % b),
            ("div_floor", |a, b| a.div_floor(b), |a, b| (a - (a % b + b) % b) / b),
            ("sign", |a, _| a.sign(), |a, _| a.signum()),
            (
                "pow",
                |a, b| a.pow(b),
                |a, b| match (a, b) {
                    (1 | -1, ..0) => a.pow((b & 1) as u32),
                    (_, ..0) => 0,
                    _ => a
                        .wrapping_pow(1 << 31)
                        .wrapping_pow(2)
                        .wrapping_pow((b >> 32) as u32)
                        .wrapping_mul(a.wrapping_pow(b as u32)),
                },
            ),
        ];
        for (name, on_device, on_host) in rows {
            let (a, b) = pair::<T>(gpu, rng);
            let expected = zip(&a.host.mapv(T::cast), &b.host.mapv(T::cast), on_host);
            assert_same(&on_device(&a.view(), b.view()).unwrap(), &expected.mapv(i128::cast), name);
        }
        let one = Array::full(gpu, [1], T::ONE).unwrap();
        assert!(matches!(one.rem_floor(T::ZERO), Err(Error::DivisionByZero)));
        assert_eq!(one.pow(T::ZERO).unwrap().to_vec().unwrap(), [T::ONE]);
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for i8, i16, i32, i64, u8, u16, u32, u64));
}

#[test]
fn floats_have_exact_remainders_signs_and_classes() {
    fn check<T: Sample + Float>(gpu: &Context, rng: &mut Rng) {
        let rows: [Row<T, f64>; _] = [
            ("rem", |a, b| a % b, libm::fmod),
            ("sign", |a, _| a.sign(), |a, _| if a == 0.0 { 0.0 } else { a.signum() }),
        ];
        for (name, on_device, on_host) in rows {
            let [a, b] = [(); 2].map(|()| Case::new(gpu, rng, &[2, 99], T::any));
            let expected = zip(&a.host.mapv(T::cast), &b.host.mapv(T::cast), on_host);
            assert_same(&on_device(&a.view(), b.view()).unwrap(), &expected.mapv(f64::cast), name);
        }
        let a = Case::new(gpu, rng, &[3, 70], T::any);
        let (x, wide) = (a.view(), a.host.mapv(T::cast::<f64>));
        assert_same(&x.is_nan().unwrap(), &wide.mapv(f64::is_nan), "is_nan");
        assert_same(&x.is_finite().unwrap(), &wide.mapv(f64::is_finite), "is_finite");
        assert_same(&x.is_infinite().unwrap(), &wide.mapv(f64::is_infinite), "is_infinite");
        assert_same(
            &x.is_sign_negative().unwrap(),
            &wide.mapv(f64::is_sign_negative),
            "the sign bit",
        );

        // What Python's `divmod` gives.
        const INFINITY: f64 = f64::INFINITY;
        let table = [
            [7.5, 2.0, 3.0, 1.5],
            [-7.5, 2.0, -4.0, 0.5],
            [7.5, -2.0, -4.0, -0.5],
            [-7.5, -2.0, 3.0, -1.5],
            [-4.0, 2.0, -2.0, 0.0],
            [4.0, -2.0, -2.0, -0.0],
            [-0.0, 3.0, -0.0, 0.0],
            [0.5, 3.0, 0.0, 0.5],
            [-1.0, INFINITY, -1.0, INFINITY],
            [1.0, INFINITY, 0.0, 1.0],
            // Here it raises an error, and these are NumPy's.
            [1.0, 0.0, INFINITY, f64::NAN],
            [INFINITY, 2.0, f64::NAN, f64::NAN],
        ];
        let columns =
            [0, 1, 2, 3].map(|at| ndarray::arr1(&table.map(|row| row[at].cast::<T>())).into_dyn());
        let [a, b] = [0, 1].map(|at| Array::from_ndarray(gpu, &columns[at]).unwrap());
        assert_same(&a.div_floor(&b).unwrap(), &columns[2], "div_floor");
        assert_same(&a.rem_floor(&b).unwrap(), &columns[3], "rem_floor");
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for f16, bf16, f32, f64);
        assert_eq!(
            Array::full(gpu, [], 1.0).unwrap().div_floor(0.1).unwrap().get([]).unwrap(),
            9.0
        );
        let [a, b] = [(); 2].map(|()| Case::new(gpu, rng, &[300], f32::any));
        let expected = zip(&a.host, &b.host, libm::nextafterf);
        assert_same(&a.view().next_after(b.view()).unwrap(), &expected, "next_after");
        let [a, b] = [(); 2].map(|()| Case::new(gpu, rng, &[300], f64::any));
        let expected = zip(&a.host, &b.host, libm::nextafter);
        assert_same(&a.view().next_after(b.view()).unwrap(), &expected, "next_after");
    });
}

#[test]
fn a_clamp_takes_a_floor_and_then_a_ceiling() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        let ((a, low), high) = (pair::<T>(gpu, rng), T::any(rng));
        let expected = Zip::from(&a.host).and_broadcast(&low.host).map_collect(|&x, &low| {
            let x = if x < low || low.is_nan() { low } else { x };
            if x > high || high.is_nan() { high } else { x }
        });
        let agree = |a: T, b: T| a == b || a.is_nan() && b.is_nan();
        assert_all(&a.view().clamp(low.view(), high).unwrap(), &expected, "clamp", agree);
    }
    on_each_device(
        |gpu, rng| for_types!(check(gpu, rng) for i8, u16, i32, u32, i64, f16, bf16, f32, f64),
    );
}

#[test]
fn masks_combine_and_choose() {
    fn check<T: Sample>(gpu: &Context, rng: &mut Rng) {
        let shape = any_shape(rng, 2500);
        let (other, scalar) = (broadcastable(rng, &shape), T::any(rng));
        let [p, q] = [&shape, &other].map(|shape| Case::new(gpu, rng, shape, bool::any));
        let mask =
            (&(&p.view() ^ q.view()).unwrap() & &(!&q.view()).unwrap()).unwrap().or(false).unwrap();
        let on_host = zip(&p.host, &q.host, |p, q| p && !q);
        assert_same(&mask, &on_host, "logic");
        let a = Case::new(gpu, rng, &other, T::any);
        let chosen = mask.choose(a.view(), scalar).unwrap();
        let all = Zip::from(&on_host).and_broadcast(&a.host);
        let expected = all.map_collect(|&is, &a| if is { a } else { scalar });
        assert_same(&chosen, &expected, "choose");
        assert_same(
            &chosen.equal(a.view()).unwrap(),
            &zip(&expected, &a.host, |a, b| a == b),
            "equal",
        );
        assert_same(
            &chosen.not_equal(scalar).unwrap(),
            &expected.mapv(|it| it != scalar),
            "not_equal",
        );
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for bool, i8, f16, f32, u64, Complex<f32>, Complex<f64>);
        let bytes =
            Array::from_slice(gpu, [3], &[0x00, 0x80, 0x7f].map(f8e4m3::from_bits)).unwrap();
        assert_eq!(
            bytes
                .equal(bytes.reverse(0).unwrap().slice(0, 2..).unwrap())
                .unwrap()
                .to_vec()
                .unwrap(),
            [true, true, false]
        );
    });
}

#[test]
fn complex_numbers_come_apart_and_together() {
    on_each_device(|gpu, rng| {
        for shape in [(); 4].map(|()| any_shape(rng, 500)) {
            let z = Case::new(gpu, rng, &shape, Complex::<f32>::any);
            let (re, im) = (z.view().re().unwrap(), z.view().im().unwrap());
            assert_same(&re, &z.host.mapv(|z| z.re), "re");
            assert_same(&Array::from_re_im(&re, &im).unwrap(), &z.host, "from_re_im");
            assert_same(
                &z.view().conj().unwrap(),
                &z.host.mapv(|z| Complex::new(z.re, -z.im)),
                "conj",
            );
            let agree = |a: f32, b: f32| a.same(b) || (a - b).abs() <= 1e-6 * b.abs() + 1e-37;
            assert_all(
                &z.view().norm().unwrap(),
                &z.host.mapv(|z| z.re.hypot(z.im)),
                "norm",
                agree,
            );
            assert_all(&z.view().arg().unwrap(), &z.host.mapv(|z| z.im.atan2(z.re)), "arg", agree);
        }
    });
}
