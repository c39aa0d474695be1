//! `Float`'s methods. Their errors are measured on the host, and each GPU must give the same bits.

use crate::modules;
use fastrand::Rng;
use numbers_kernels::maths::{NAMES, evaluate, maths};
use std::ffi::{CString, c_char};
use wavesmith::Grid;
use wavesmith_device::launch::Instantiated;
use wavesmith_device::number::{Cast, Float};
use wavesmith_tests::{clang::Clang, full, kernels};

const EXACT: [&str; 12] = [
    "floor",
    "ceil",
    "trunc",
    "fract",
    "round",
    "round_ties_even",
    "abs",
    "min",
    "max",
    "min_or_nan",
    "max_or_nan",
    "copysign",
];

trait Tested: Float {
    /// Its column in the manual's table.
    const COLUMN: usize;
    /// `MANTISSA_DIGITS` and `MAX_EXP`.
    const LIMITS: (i32, i32);
}

impl Tested for f32 {
    const COLUMN: usize = 2;
    const LIMITS: (i32, i32) = (24, 128);
}

impl Tested for f64 {
    const COLUMN: usize = 3;
    const LIMITS: (i32, i32) = (53, 1024);
}

fn special_pairs<T: Tested>() -> Vec<(T, T)> {
    let (digits, max_exp) = T::LIMITS;
    let largest = (2.0 - 2_f64.powi(1 - digits)) * 2_f64.powi(max_exp - 1);
    let least = 2_f64.powi(3 - max_exp) * 2_f64.powi(-digits);
    let values = [0.0, least, 0.5, 1.0, 2.0, 2.5, 3.0, largest, f64::INFINITY];
    let values: Vec<T> =
        values.iter().flat_map(|x| [x.cast(), (-x).cast()]).chain([T::NAN]).collect();
    values.iter().flat_map(|&x| values.iter().map(move |&y| (x, y))).collect()
}

/// Arguments of every size, with more of them where the functions change method or lose bits.
fn random_pair<T: Tested>(name: &str, random: &mut Rng) -> (T, T) {
    let (digits, max_exp) = (f64::from(T::LIMITS.0), f64::from(T::LIMITS.1));
    let mut one = || {
        let (kind, sign) = (random.u8(..6), if random.bool() { 1.0 } else { -1.0 });
        let mut between = |low: f64, high: f64| low + random.f64() * (high - low);
        sign * match kind {
            0 => between(2.0 - max_exp - digits, max_exp).exp2(),
            1 => between(-digits, digits).exp2(),
            2 => between(0.0, max_exp + digits),
            3 => between(0.0, digits).exp2().round() * std::f64::consts::FRAC_PI_2,
            4 => between(0.0, 1.5),
            _ => between(0.0, 7.0),
        }
    };
    let (x, y) = (one(), one());
    match name {
        // A result anywhere in the range, which magnifies the logarithm's error the most.
        "powf" if random.bool() => (x.abs().cast(), (y % max_exp / x.abs().log2()).cast()),
        "powf" if random.bool() => (x.cast(), y.round().cast()),
        _ => (x.cast(), y.cast()),
    }
}

/// The bound that the manual gives for a function.
fn documented<T: Tested>(name: &str) -> f64 {
    let cells = include_str!("../../../docs/numbers.md")
        .lines()
        .map(|line| line.split('|').map(str::trim).collect::<Vec<_>>())
        .find(|cells| cells.len() == 5 && cells[1].contains(&format!("`{name}`")));
    cells.unwrap_or_else(|| panic!("docs/numbers.md has no row for `{name}`"))[T::COLUMN]
        .parse()
        .unwrap()
}

type ErrorInUlps = unsafe extern "C" fn(*const c_char, f64, f64, f64, i32, i32) -> f64;

fn errors_are_as_documented<T: Tested>() {
    let Some(clang) = Clang::c() else { return };
    let path = clang.compile_for_host(include_str!("maths.c"));
    // SAFETY: the library is the fixture, which has no initialisers.
    let library = unsafe { libloading::Library::new(path) }.unwrap();
    // SAFETY: that is its signature.
    let error_in_ulps = *unsafe { library.get::<ErrorInUlps>(b"error_in_ulps") }.unwrap();

    let mut failures = Vec::new();
    for (function, &name) in NAMES.iter().enumerate().filter(|(_, name)| !name.starts_with("fast"))
    {
        let (mut random, c_name) = (Rng::with_seed(1), CString::new(name).unwrap());
        let samples =
            (0..if full() { 200_000 } else { 10_000 }).map(|_| random_pair(name, &mut random));
        let errors = special_pairs::<T>().into_iter().chain(samples).map(|(x, y)| {
            let (result, (digits, max_exp)) = (evaluate(function, x, y).cast(), T::LIMITS);
            // SAFETY: the name is a C string.
            (
                unsafe {
                    error_in_ulps(c_name.as_ptr(), x.cast(), y.cast(), result, digits, max_exp)
                },
                x,
                y,
            )
        });
        let (error, x, y) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let line = format!("{name} {}: {error:.3} ULP at {x:?}, {y:?}", std::any::type_name::<T>());
        println!("{line}");
        let bound = if EXACT.contains(&name) { 0.0 } else { documented::<T>(name) };
        failures.extend((error > bound).then_some(line));
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn f32_errors_are_as_documented() {
    errors_are_as_documented::<f32>();
}

#[test]
fn f64_errors_are_as_documented() {
    errors_are_as_documented::<f64>();
}

#[test]
fn exact_cases_are_exact() {
    for n in -8..=8 {
        let (x, power) = (n as f32, 10_f64.powi(n) as f32);
        assert_eq!(Float::log10(power), x);
        assert_eq!(Float::log2(Float::exp2(x)), x);
        assert_eq!(Float::powi(-2.0_f32, n), (-2.0_f32).powi(n));
        assert_eq!(Float::powf(x, 2.0), x * x);
    }
    // The `f64` that is nearest to a multiple of π/2.
    let hardest = 6_381_956_970_095_103.0 * 2_f64.powi(797);
    assert!((Float::cos(hardest) / -4.687_165_924_254_628e-19 - 1.0).abs() < 1e-15);
}

fn run<T: Tested>(module: &wavesmith::Module, function: usize, pairs: &[(T, T)]) -> Vec<T>
where
    maths: Instantiated<(T,)>,
{
    let (gpu, (x, y)): (_, (Vec<T>, Vec<T>)) = (module.device(), pairs.iter().copied().unzip());
    let (x, y, mut out) =
        (gpu.upload(&x).unwrap(), gpu.upload(&y).unwrap(), gpu.zeros(x.len()).unwrap());
    maths(module, Grid::covering(pairs.len()), function, &x, &y, &mut out).unwrap();
    out.download().unwrap()
}

fn gpus_match_the_host<T: Tested>()
where
    maths: Instantiated<(T,)>,
{
    for module in modules("numbers") {
        let names = NAMES.iter().chain(&["powi"]).enumerate();
        for (function, &name) in
            names.filter(|(_, name)| T::LIMITS.0 > 24 || !name.starts_with("fast"))
        {
            let (mut random, mut pairs) = (Rng::with_seed(2), special_pairs::<T>());
            pairs.extend(
                (0..if full() { 8000 } else { 400 }).map(|_| random_pair::<T>(name, &mut random)),
            );
            for (&(x, y), got) in pairs.iter().zip(run(&module, function, &pairs)) {
                let (got, expected): (f64, f64) = (got.cast(), evaluate(function, x, y).cast());
                let either_zero = ["min", "max"].contains(&name) && got == expected;
                assert!(
                    got.to_bits() == expected.to_bits()
                        || got.is_nan() && expected.is_nan()
                        || either_zero,
                    "{name}({x:?}, {y:?}) is {got:e} on {}, and {expected:e} on the host",
                    module.device()
                );
            }
        }
    }
}

#[test]
fn f32_has_the_same_bits_everywhere() {
    gpus_match_the_host::<f32>();
}

#[test]
fn f64_has_the_same_bits_everywhere() {
    gpus_match_the_host::<f64>();
}

#[test]
fn fast_variants_are_near_the_accurate_ones() {
    let mut random = Rng::with_seed(3);
    let pairs: Vec<_> =
        (0..200).map(|_| (0.01 + 6.0 * random.f32(), 4.0 * random.f32() - 2.0)).collect();
    for module in modules("numbers") {
        for (function, name) in NAMES.iter().enumerate() {
            let Some(accurate) = name.strip_prefix("fast_") else { continue };
            let accurate = NAMES.iter().position(|&name| name == accurate);
            for (&(x, y), got) in pairs.iter().zip(run(&module, function, &pairs)) {
                let expected = accurate.map_or(x / y, |accurate| evaluate(accurate, x, y));
                for got in [got, evaluate(function, x, y)] {
                    let error = (got - expected).abs() / expected.abs().max(1.0);
                    assert!(error < 2e-6, "{name}({x}, {y}) is {got} on {}", module.device());
                }
            }
        }
    }
}

#[test]
fn no_maths_needs_scratch() {
    for &arch in wavesmith_tests::archs() {
        for kernel in kernels::object("numbers", arch).kernels() {
            assert_eq!(kernel.scratch_bytes, 0, "{} on {arch}", kernel.name);
        }
    }
}
