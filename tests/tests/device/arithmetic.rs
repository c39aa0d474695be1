//! 16-bit floats against the `half` crate, and complex numbers against `num-complex`.

use crate::{count_instructions, modules};
use fastrand::Rng;
use numbers_kernels::arithmetic::*;
use wavesmith::{Arch, Grid};
use wavesmith_device::launch::Instantiated;
use wavesmith_device::number::{Cast, Complex, Float, Number, bf16, f16, f16x2};
use wavesmith_tests::kernels;

/// The bits of 16-bit floats: extremes of both types, any, and some of like size.
fn half_bits(random: &mut Rng) -> u16 {
    let extremes = [0, 1, 0x3c00, 0x3f80, 0x7bff, 0x7c00, 0x7e00, 0x7f7f, 0x7f80, 0x7fc0];
    let magnitude = [random.choice(extremes).unwrap(), random.u16(..), random.u16(0x3800..0x4400)];
    random.choice(magnitude).unwrap() | random.u16(..) & 0x8000
}

/// Runs `operations` on each GPU and on the host, and passes each result to `check`.
fn check_operations<T: Number>(
    mut value: impl FnMut(&mut Rng) -> T,
    check: impl Fn([T; 3], [T; 6]) -> bool,
) where
    arithmetic: Instantiated<(T,)>,
{
    let mut random = Rng::with_seed(5);
    let input: Vec<[T; 3]> = (0..1000).map(|_| [(); 3].map(|()| value(&mut random))).collect();
    for module in modules("numbers") {
        let gpu = module.device();
        let mut out = gpu.zeros(input.len()).unwrap();
        arithmetic(&module, Grid::covering(input.len()), &gpu.upload(&input).unwrap(), &mut out)
            .unwrap();
        for (&input, got) in input.iter().zip(out.download().unwrap()) {
            assert!(check(input, got), "{input:?} gives {got:?} on {gpu}");
            assert!(check(input, operations(input)), "{input:?} on the host");
        }
    }
}

fn same<T: Float>(a: T, b: T) -> bool {
    bytemuck::bytes_of(&a) == bytemuck::bytes_of(&b) || a.is_nan() && b.is_nan()
}

/// Whether the results are those of `f64`, rounded. `fused` rounds the product and sum.
fn rounds_correctly<T: Float>(input: [T; 3], got: [T; 6], fused: impl Fn(f64) -> T) -> bool {
    let [x, y, z] = input.map(T::cast::<f64>);
    let exact = [x + y, x - y, x * y, if y == 0.0 { 0.0 } else { x / y }, -x];
    exact.iter().zip(got).all(|(exact, got)| same(exact.cast(), got))
        && same(fused(x.mul_add(y, z)), got[5])
}

#[test]
fn half_arithmetic_is_correctly_rounded() {
    check_operations(
        |random| f16::from_bits(half_bits(random)),
        |x, got| rounds_correctly(x, got, f64::cast),
    );
    check_operations(
        |random| bf16::from_bits(half_bits(random)),
        |x, got| rounds_correctly(x, got, |exact| bf16::from_f32(exact as f32)),
    );
}

#[test]
fn integers_wrap() {
    fn wraps<T: Number + Cast>(input: [T; 3], got: [T; 6]) -> bool {
        let [x, y, z] = input.map(T::cast::<i128>);
        got == [x + y, x - y, x * y, x.checked_div(y).unwrap_or(0), -x, x * y + z].map(i128::cast)
    }
    check_operations(|random| [i8::MIN, -1, 0, random.i8(..)][random.usize(..6).min(3)], wraps);
    check_operations(
        |random| [i64::MIN, -1, random.i64(..) >> random.u32(..64)][random.usize(..6).min(2)],
        wraps,
    );
}

fn is_near(got: Complex<f64>, expected: Complex<f64>, tolerance: f64) -> bool {
    (got - expected).l1_norm() <= tolerance
}

fn widen<T: Cast>(z: Complex<T>) -> Complex<f64> {
    Complex::new(z.re.cast(), z.im.cast())
}

#[test]
fn complex_arithmetic_matches_num_complex() {
    fn matches<T: Float>(input: [Complex<T>; 3], got: [Complex<T>; 6]) -> bool {
        let [x, y, z] = input.map(widen);
        let expected = [x + y, x - y, x * y, x / y, -x, x * y + z];
        let tolerance = |z: Complex<f64>| 4.0 * T::EPSILON.cast::<f64>() * z.l1_norm().max(1.0);
        got.iter().zip(expected).all(|(&got, z)| is_near(widen(got), z, tolerance(z)))
    }
    check_operations(|random| Complex::new(random.f32() - 0.5, random.f32() - 0.5), matches);
    check_operations(|random| Complex::new(random.f64() - 0.5, random.f64() - 0.5), matches);
    let huge = Complex::new(3e30_f32, 4e30);
    assert!(is_near(widen((huge * 2.0).wrapping_div(huge)), 2.0.into(), 1e-6));
}

#[test]
fn complex_maths_matches_num_complex() {
    let mut random = Rng::with_seed(6);
    let mut z: Vec<_> =
        (0..100).map(|_| Complex::new(random.f32() - 0.5, random.f32() - 0.5) * 9.0).collect();
    z.extend([Complex::new(-4.0, 0.0), Complex::new(-4.0, -0.0), Complex::new(0.0, 1e-30)]);
    for module in modules("numbers") {
        let gpu = module.device();
        let mut out = gpu.zeros(z.len()).unwrap();
        complex_maths(&module, Grid::covering(z.len()), &gpu.upload(&z).unwrap(), &mut out)
            .unwrap();
        for (z, got) in z.iter().copied().map(widen).zip(out.download().unwrap()) {
            let expected = [z.exp(), z.ln(), z.sqrt(), Complex::new(z.norm(), z.arg())];
            for (got, expected) in got.into_iter().zip(expected) {
                assert!(
                    is_near(widen(got), expected, 1e-6 * expected.norm()),
                    "{z}: {got} on {gpu}"
                );
            }
        }
    }
}

fn mirrors_the_half_crate<T: Half>()
where
    halves: Instantiated<(T,)>,
{
    let mut random = Rng::with_seed(7);
    let pairs: Vec<[T; 2]> =
        (0..1000).map(|_| bytemuck::cast([(); 2].map(|()| half_bits(&mut random)))).collect();
    // Most are a tie in `f16` or in `bf16`, or beside one.
    let mut wide = |x: T| {
        x.cast::<f32>().to_bits()
            + random.choice([0, 0xfff, 0x1000, 0x1001, 0x8000, 0x8001]).unwrap()
    };
    let wide: Vec<_> = pairs.iter().map(|pair| f32::from_bits(wide(pair[0]))).collect();
    for module in modules("numbers") {
        let gpu = module.device();
        let (on_gpu, mut out) = (gpu.upload(&pairs).unwrap(), gpu.zeros(pairs.len()).unwrap());
        halves(
            &module,
            Grid::covering(pairs.len()),
            &on_gpu,
            &gpu.upload(&wide).unwrap(),
            &mut out,
        )
        .unwrap();
        for ((&[x, y], &wide), got) in pairs.iter().zip(&wide).zip(out.download().unwrap()) {
            assert_eq!(got, x.interface(y, wide), "{x:?}, {y:?}, {wide:e} on {gpu}");
        }
    }
}

#[test]
fn a_device_builds_halves_mirror_the_half_crate() {
    mirrors_the_half_crate::<f16>();
    mirrors_the_half_crate::<bf16>();
}

#[test]
fn packed_halves_match_single_ones() {
    let mut random = Rng::with_seed(8);
    let mut pair = |()| f16x2([(); 2].map(|()| f16::from_bits(half_bits(&mut random))));
    let input: Vec<_> = (0..500).map(|_| [(); 3].map(&mut pair)).collect();
    for module in modules("numbers") {
        let gpu = module.device();
        let (mut out, mut dots) =
            (gpu.zeros(input.len()).unwrap(), gpu.zeros(input.len()).unwrap());
        packed(
            &module,
            Grid::covering(input.len()),
            &gpu.upload(&input).unwrap(),
            &mut out,
            &mut dots,
        )
        .unwrap();
        for ((input, got), dot) in
            input.iter().zip(out.download().unwrap()).zip(dots.download().unwrap())
        {
            let halves = [0, 1].map(|half| input.map(|pair| pair.0[half]));
            for (half, [x, y, z]) in halves.into_iter().enumerate() {
                let expected = [x + y, x - y, x * y, -x, Number::mul_add(x, y, z)];
                assert!(
                    got.iter().zip(expected).all(|(got, x)| same(got.0[half], x)),
                    "{input:?} on {gpu}"
                );
            }
            if halves.as_flattened().iter().all(|x| x.is_normal()) {
                let [low, high] = halves.map(|[x, y, _]| x.to_f64() * y.to_f64());
                let error = (f64::from(dot) - (low + high + 1.0)).abs();
                assert!(
                    error <= 3e-7 * (low.abs() + high.abs() + 1.0),
                    "{input:?}: {dot} on {gpu}"
                );
            }
        }
    }
}

#[test]
fn halves_use_the_hardware() {
    for &arch in wavesmith_tests::archs() {
        let object = kernels::object("numbers", arch);
        let count = |kernel, prefix| count_instructions(&object, kernel, prefix);
        assert_eq!((count("add_f16", "v_add_f16"), count("add_f16", "v_cvt")), (1, 0), "{arch}");
        let packed = ["v_pk_add_f16", "v_pk_mul_f16", "v_pk_fma_f16", "v_dot2"]
            .map(|it| count("packed", it));
        let expected = [true, true, true, arch.has_dot_products()];
        assert_eq!(packed.map(|count| count > 0), expected, "{arch}");
        let converts = count("arithmetic_bf16", "v_cvt_pk_bf16_f32") > 0;
        assert_eq!(converts, arch == Arch::GFX950, "{arch}");
    }
}
