//! Fragments against plain loops. The numbers are small integers, so every sum is a whole number.

use crate::modules;
use fastrand::Rng;
use matrix_kernels::{DEPTH, multiply, rearrange};
use wavesmith::{Arch, Device, Grid, Module};
use wavesmith_device::launch::Instantiated;
use wavesmith_device::matrix::MatrixElement;
use wavesmith_device::number::{Cast, bf16, f16};
use wavesmith_tests::{full, kernels};

fn integers(random: &mut Rng, len: usize) -> Vec<i32> {
    (0..len).map(|_| random.i32(-128..128)).collect()
}

fn cast<T: Cast>(values: &[i32]) -> Vec<T> {
    values.iter().map(|value| value.cast()).collect()
}

/// A row-major matrix of 16 columns.
fn matrix(rows: usize, element: impl Fn(usize, usize) -> i32) -> Vec<i32> {
    (0..rows * 16).map(|i| element(i / 16, i % 16)).collect()
}

/// RDNA 3's matrix and dot products miss even those by a few units in the last place.
fn rounded<T: Cast>(values: Vec<T>) -> Vec<i32> {
    let whole = |value: f64| {
        assert!((value - value.round()).abs() < 0.4, "{value}");
        value.round() as i32
    };
    values.into_iter().map(|value| whole(value.cast())).collect()
}

fn multiplies<T: MatrixElement>(module: &Module)
where
    multiply: Instantiated<(T,)>,
{
    let (gpu, mut random) = (module.device(), Rng::with_seed(9));
    let [a, b, c] = [32 * DEPTH, DEPTH * 16, 32 * 16].map(|len| integers(&mut random, len));
    let product = |i, j| (0..DEPTH).map(|k| a[i * DEPTH + k] * b[j * DEPTH + k]).sum::<i32>();
    let expected = matrix(32, |i, j| c[i * 16 + j] + product(i, j));

    let [a, b] = [&a, &b].map(|values| gpu.upload(&cast::<T>(values)).unwrap());
    let mut c = gpu.upload(&cast::<T::Sum>(&c)).unwrap();
    multiply(module, Grid::workgroups(1).with_workgroup(64), &a, &b, &mut c).unwrap();
    assert_eq!(rounded(c.download().unwrap()), expected, "{} on {gpu}", std::any::type_name::<T>());
}

#[test]
fn every_type_multiplies_everywhere() {
    let gfx908 = full().then(|| kernels::module("matrix", "gfx908".parse().unwrap()));
    for module in modules("matrix").chain(gfx908) {
        multiplies::<f16>(&module);
        multiplies::<bf16>(&module);
        multiplies::<f32>(&module);
        multiplies::<f64>(&module);
        multiplies::<i8>(&module);
    }
}

#[test]
fn accumulators_become_factors_and_reduce() {
    let mut random = Rng::with_seed(10);
    let [x, y] = [256; 2].map(|len| integers(&mut random, len));
    let (x_at, y_at) = (|i: usize, j: usize| x[i * 16 + j], |i: usize, j: usize| y[i * 16 + j]);
    let expected = [
        matrix(16, |i, j| (0..16).map(|k| x_at(i, k) * y_at(k, j)).sum()),
        matrix(16, |i, j| (0..16).map(|k| y_at(i, k) * x_at(k, j)).sum()),
        matrix(16, |i, j| (0..16).map(|k| x_at(k, i) * y_at(k, j)).sum()),
        matrix(16, |i, _| (0..16).map(|k| x_at(i, k)).sum()),
        matrix(16, |_, j| (0..16).map(|k| x_at(k, j)).max().unwrap()),
        (0..256).collect(),
    ];
    for module in modules("matrix") {
        let gpu = module.device();
        let (x, y) = (gpu.upload(&cast::<f32>(&x)).unwrap(), gpu.upload(&cast::<f16>(&y)).unwrap());
        let mut out = gpu.zeros(6 * 256).unwrap();
        rearrange(&module, Grid::workgroups(1), &x, &y, &mut out).unwrap();
        for (tile, got) in rounded(out.download().unwrap()).chunks(256).enumerate() {
            assert_eq!(got, expected[tile], "tile {tile} on {gpu}");
        }
    }
}

#[test]
fn a_partial_wave_or_a_short_tile_panics() {
    for module in modules("matrix") {
        let gpu = module.device();
        let message = |workgroup, b_len| {
            let [a, b] = [32 * DEPTH, b_len].map(|len| gpu.zeros::<f16>(len).unwrap());
            let mut c = gpu.zeros(32 * 16).unwrap();
            multiply(&module, Grid::workgroups(1).with_workgroup(workgroup), &a, &b, &mut c)
                .unwrap();
            let error = c.download().unwrap_err();
            assert!(error.as_panic().unwrap().file().unwrap().ends_with("lib.rs"), "{error}");
            error.to_string()
        };
        assert!(message(31, 16 * DEPTH).contains("needs every lane of its wave"), "{gpu}");
        assert!(message(64, 16 * DEPTH - 1).contains("out of bounds"), "{gpu}");
    }
}

#[test]
fn matrix_cores_are_used_at_their_full_depth() {
    // For two tiles of three fragments each, in f16, bf16, f32, f64 and i8.
    for (arch, expected) in [
        (Arch::GFX90A, [6, 6, 24, 24, 6]),
        (Arch::GFX942, [6, 6, 24, 24, 4]),
        (Arch::GFX950, [4, 4, 24, 24, 4]),
        (Arch::GFX1030, [0; 5]),
        (Arch::GFX1100, [6, 6, 0, 0, 6]),
        (Arch::GFX1201, [6, 6, 0, 0, 6]),
    ] {
        let module = kernels::load("matrix", &Device::simulator(arch).unwrap());
        let launches: [fn(&Module); 5] = [
            multiplies::<f16>,
            multiplies::<bf16>,
            multiplies::<f32>,
            multiplies::<f64>,
            multiplies::<i8>,
        ];
        let counts = launches.map(|launch| {
            launch(&module);
            module.device().simulation().unwrap().take_counters().instructions.matrix
        });
        assert_eq!(counts, expected, "{arch}");
        // On RDNA 3, nine factors of `f64` are more registers than a lane has.
        let fits = |name: &str| arch != Arch::GFX1100 || name != "multiply_f64";
        for kernel in module.object().kernels().iter().filter(|kernel| fits(&kernel.name)) {
            assert_eq!(kernel.scratch_bytes, 0, "{} on {arch}", kernel.name);
        }
    }
}
