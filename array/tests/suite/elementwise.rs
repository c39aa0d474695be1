//! Arithmetic, comparisons, maths and casts.

use crate::support::{
    Case, Sample, any_shape, assert_all, assert_same, broadcastable, cases, for_types,
    on_each_device,
};
use fastrand::Rng;
use ndarray::{ArrayD, Zip};
use wavesmith_array::{
    Array, Cast, Complex, Context, Error, Float, Number, Real, Result, View, ViewMut, bf16, f16,
};

pub(crate) type Binary<T, U> = fn(&View<'_, T>, View<'_, T>) -> Result<Array<U>>;
type InPlace<T> = fn(&mut ViewMut<'_, T>, View<'_, T>) -> Result<()>;

pub(crate) fn zip<T: Copy, U>(a: &ArrayD<T>, b: &ArrayD<T>, function: fn(T, T) -> U) -> ArrayD<U> {
    Zip::from(a).and_broadcast(b).map_collect(|&a, &b| function(a, b))
}

/// A random array, and another that broadcasts to its shape and holds no integer zero.
pub(crate) fn pair<T: Sample + Number>(gpu: &Context, rng: &mut Rng) -> (Case<T>, Case<T>) {
    let shape = any_shape(rng, 1500);
    let is_integer = T::ONE / (T::ONE + T::ONE) == T::ZERO;
    let nonzero = |rng: &mut Rng| Some(T::any(rng)).filter(|&x| !is_integer || x != T::ZERO);
    let other = broadcastable(rng, &shape);
    let b = Case::new(gpu, rng, &other, |rng| nonzero(rng).unwrap_or(T::ONE));
    (Case::new(gpu, rng, &shape, T::any), b)
}

#[test]
fn arithmetic_broadcasts_any_views() {
    fn check<T: Sample + Number>(gpu: &Context, rng: &mut Rng) {
        type Row<T> = (&'static str, Binary<T, T>, InPlace<T>, fn(T, T) -> T);
        let operations: [Row<T>; 4] = [
            ("add", |a, b| a + b, |a, b| a.add_assign(b), T::wrapping_add),
            ("sub", |a, b| a - b, |a, b| a.sub_assign(b), T::wrapping_sub),
            ("mul", |a, b| a * b, |a, b| a.mul_assign(b), T::wrapping_mul),
            ("div", |a, b| a / b, |a, b| a.div_assign(b), T::wrapping_div),
        ];
        for (name, create, update, on_host) in operations.into_iter().cycle().take(cases(8)) {
            let (mut a, b) = pair::<T>(gpu, rng);
            let expected = zip(&a.host, &b.host, on_host);
            assert_same(&create(&a.view(), b.view()).unwrap(), &expected, name);
            assert_same(&a.view().neg().unwrap(), &a.host.mapv(T::wrapping_neg), "neg");
            let swapped = zip(&a.host, &b.host, |a, b| b.wrapping_sub(a));
            assert_same(&b.view().sub(a.view()).unwrap(), &swapped, "sub from the smaller");
            update(&mut a.view_mut(), b.view()).unwrap();
            a.assert_became(&expected, name);
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for i8, i16, i32, i64, u8, u16, u32, u64);
        for_types!(check(gpu, rng) for f16, bf16, f32, f64, Complex<f32>, Complex<f64>);
    });
}

#[test]
fn long_arrays_and_scalars_take_the_flat_path_and_its_tail() {
    fn check<T: Sample + Number>(gpu: &Context, rng: &mut Rng) {
        let len = 17_000 / size_of::<T>() + rng.usize(..16);
        let [a, b] = [(); 2].map(|()| ArrayD::from_shape_simple_fn(vec![len], || T::any(rng)));
        let [mut x, y] = [&a, &b].map(|host| Array::from_ndarray(gpu, host).unwrap());
        let scalar = T::any(rng);
        assert_same(&x.sub(&y).unwrap(), &zip(&a, &b, T::wrapping_sub), "sub");
        assert_same(&x.add(scalar).unwrap(), &a.mapv(|a| a.wrapping_add(scalar)), "add a scalar");
        x.mul_assign(&y).unwrap();
        assert_same(&x, &zip(&a, &b, T::wrapping_mul), "mul_assign");
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for u8, i16, i32, u64, f16, bf16, f32, f64);
        for_types!(check(gpu, rng) for Complex<f32>, Complex<f64>);
    });
}

#[test]
fn large_broadcasts_give_a_work_item_several_rows() {
    on_each_device(|gpu, rng| {
        let pairs: [[&[usize]; 2]; 4] = [
            [&[259, 516], &[516]],
            [&[2, 131, 515], &[131, 1]],
            [&[11_001, 3], &[3]],
            [&[1025, 1024], &[1024, 1025]],
        ];
        for shapes in pairs {
            let [a, mut b] =
                shapes.map(|shape| ArrayD::from_shape_simple_fn(shape, || rng.i32(..)));
            let [x, y] = [&a, &b].map(|host| Array::from_ndarray(gpu, host).unwrap());
            let mut y = y.view();
            if b.len() == a.len() {
                (y, b) = (y.t(), b.reversed_axes());
            }
            assert_same(&x.sub(y).unwrap(), &zip(&a, &b, i32::wrapping_sub), "sub");
        }
    });
}

#[test]
fn reals_are_compared() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        type Row<T, U> = (&'static str, Binary<T, U>, fn(T, T) -> U);
        let comparisons: [Row<T, bool>; 6] = [
            ("equal", |a, b| a.equal(b), |a, b| a == b),
            ("not_equal", |a, b| a.not_equal(b), |a, b| a != b),
            ("less", |a, b| a.less(b), |a, b| a < b),
            ("less_equal", |a, b| a.less_equal(b), |a, b| a <= b),
            ("greater", |a, b| a.greater(b), |a, b| a > b),
            ("greater_equal", |a, b| a.greater_equal(b), |a, b| a >= b),
        ];
        let choices: [Row<T, T>; 3] = [
            ("minimum", |a, b| a.minimum(b), T::min_or_nan),
            ("maximum", |a, b| a.maximum(b), T::max_or_nan),
            ("abs", |a, _| a.abs(), |a, _| a.wrapping_abs()),
        ];
        let whole = [(); 2].map(|()| Case::new(gpu, rng, &[515], T::any));
        let random = Vec::from_iter((0..cases(1)).map(|_| pair::<T>(gpu, rng).into()));
        for [a, b] in random.into_iter().chain([whole]) {
            for (name, on_device, on_host) in comparisons {
                let expected = zip(&a.host, &b.host, on_host);
                assert_same(&on_device(&a.view(), b.view()).unwrap(), &expected, name);
            }
            for (name, on_device, on_host) in choices {
                let expected = zip(&a.host, &b.host, on_host);
                assert_same(&on_device(&a.view(), b.view()).unwrap(), &expected, name);
            }
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64);
    });
}

#[test]
fn maths_agrees_with_std() {
    fn check<T: Sample + Float>(gpu: &Context, rng: &mut Rng) {
        type Row<T> = (&'static str, fn(&View<'_, T>) -> Result<Array<T>>, fn(f64) -> f64);
        let functions: [Row<T>; _] = [
            ("sqrt", |a| a.sqrt(), f64::sqrt),
            ("exp", |a| a.exp(), f64::exp),
            ("ln", |a| a.ln(), f64::ln),
            ("log2", |a| a.log2(), f64::log2),
            ("log10", |a| a.log10(), f64::log10),
            ("sin", |a| a.sin(), f64::sin),
            ("cos", |a| a.cos(), f64::cos),
            ("tan", |a| a.tan(), f64::tan),
            ("tanh", |a| a.tanh(), f64::tanh),
            ("erf", |a| a.erf(), libm::erf),
            ("floor", |a| a.floor(), f64::floor),
            ("ceil", |a| a.ceil(), f64::ceil),
            ("round", |a| a.round(), f64::round),
            ("trunc", |a| a.trunc(), f64::trunc),
            ("rsqrt", |a| a.rsqrt(), |x| x.sqrt().recip()),
            ("recip", |a| a.recip(), f64::recip),
            ("exp2", |a| a.exp2(), f64::exp2),
            ("exp_m1", |a| a.exp_m1(), f64::exp_m1),
            ("ln_1p", |a| a.ln_1p(), f64::ln_1p),
            ("asin", |a| a.asin(), f64::asin),
            ("acos", |a| a.acos(), f64::acos),
            ("atan", |a| a.atan(), f64::atan),
            ("sinh", |a| a.sinh(), f64::sinh),
            ("cosh", |a| a.cosh(), f64::cosh),
            ("asinh", |a| a.asinh(), libm::asinh),
            // `libm` gives numbers for some negative arguments.
            ("acosh", |a| a.acosh(), |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
            ("atanh", |a| a.atanh(), libm::atanh),
            ("round_ties_even", |a| a.round_ties_even(), f64::round_ties_even),
            ("fract", |a| a.fract(), f64::fract),
            ("atan2", |a| a.atan2((-1.5).cast::<T>()), |x| x.atan2(-1.5)),
            ("hypot", |a| a.hypot(1.5.cast::<T>()), |x| x.hypot(1.5)),
            ("fmin", |a| a.fmin(T::ONE), |x| x.min(1.0)),
            ("fmax", |a| a.fmax(T::ONE), |x| x.max(1.0)),
            ("copysign", |a| a.copysign(-T::ZERO), |x| -x.abs()),
            (
                "ln_add_exp",
                |a| a.ln_add_exp(T::ONE),
                |x| if x > 700.0 { x } else { (x.exp() + 1.0_f64.exp()).ln() },
            ),
            ("powf", |a| a.powf(1.5.cast::<T>()), |x| x.powf(1.5)),
        ];
        let is_close = |got: T, exact: f64| {
            let nearest = exact.cast::<T>();
            let (error, epsilon) = ((got - nearest).cast::<f64>().abs(), T::EPSILON.cast::<f64>());
            got.same(nearest) || error <= 4.0 * epsilon * exact.abs().max(1e-4)
        };
        for (name, on_device, on_host) in functions {
            let a = Case::new(gpu, rng, &[2, 67], T::any);
            let expected = a.host.mapv(|x| on_host(x.cast()));
            assert_all(&on_device(&a.view()).unwrap(), &expected, name, is_close);
        }
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for f16, bf16, f32, f64));
}

/// Every argument in a full run or on a GPU, and else a sample.
#[test]
fn maths_of_16_bits_is_as_near_as_the_manual_says_and_has_the_hosts_bits() {
    fn check<T: Sample + Float>(gpu: &Context, rng: &mut Rng) {
        type Row<T> = (&'static str, fn(&Array<T>) -> Result<Array<T>>, fn(T) -> T, fn(f64) -> f64);
        let functions: [Row<T>; _] = [
            ("exp", Array::exp, T::exp, f64::exp),
            ("ln", Array::ln, T::ln, f64::ln),
            ("sin", Array::sin, T::sin, f64::sin),
            ("cos", Array::cos, T::cos, f64::cos),
            ("tanh", Array::tanh, T::tanh, f64::tanh),
            ("erf", Array::erf, T::erf, libm::erf),
        ];
        let all = Vec::from_iter((0..=u16::MAX).map(bytemuck::cast::<u16, T>));
        let step = if cases(1) > 1 { 1 } else { 31 };
        let some =
            ndarray::Array::from_iter(all[rng.usize(..step)..].iter().step_by(step).copied());
        let (on_gpu, some) = (Array::from_ndarray(gpu, &some).unwrap(), some.into_dyn());
        for (name, on_device, on_host, exactly) in functions {
            assert_same(&on_device(&on_gpu).unwrap(), &some.mapv(on_host), name);
            for &x in &all {
                let (got, exact) = (on_host(x), exactly(x.cast()));
                let [near, far] = [exact.cast::<T>(), got].map(Cast::cast::<f64>);
                let is_close = near != far && (far - exact).abs() <= 0.501 * (far - near).abs();
                assert!(
                    got.same(exact.cast()) || is_close,
                    "{name}({x:?}) is {got:?}, not {exact}"
                );
            }
        }
    }
    on_each_device(|gpu, rng| for_types!(check(gpu, rng) for f16, bf16));
}

#[test]
fn every_type_is_cast_to_every_other() {
    fn to<T: Sample + Cast, U: Sample + Cast>(from: &Case<T>) {
        let what = format!("a cast from {}", std::any::type_name::<T>());
        assert_same(&from.view().cast::<U>().unwrap(), &from.host.mapv(T::cast), &what);
    }
    fn check<T: Sample + Cast>(gpu: &Context, rng: &mut Rng) {
        let from = Case::new(gpu, rng, &[cases(130) + 1], T::any);
        macro_rules! targets {
            ($($type:ty),*) => { $(to::<T, $type>(&from);)* };
        }
        targets!(bool, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64);
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for bool, i8, i16, i32, i64, u8, u16, u32, u64);
        for_types!(check(gpu, rng) for f16, bf16, f32, f64);
    });
}

#[test]
fn dividing_integers_by_zero_is_an_error() {
    on_each_device(|gpu, _| {
        let a = Array::from_slice(gpu, [3], &[i32::MIN, 7, -7]).unwrap();
        assert!(matches!(a.div(0), Err(Error::DivisionByZero)));
        let quotients = a.div(&Array::from_slice(gpu, [3], &[1, 0, 1]).unwrap()).unwrap();
        assert!(matches!(quotients.to_vec(), Err(Error::DivisionByZero)));
        let divisors = Array::from_slice(gpu, [3], &[-1, -2, 2]).unwrap();
        assert_eq!(a.div(&divisors).unwrap().to_vec().unwrap(), [i32::MIN, -3, -3]);
        assert_eq!((21 / &a).unwrap().to_vec().unwrap(), [0, 3, -3]);
        assert_eq!(
            Array::full(gpu, [], 1.0).unwrap().div(0.0).unwrap().sum().unwrap(),
            f64::INFINITY
        );
    });
}
