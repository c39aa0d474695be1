//! Devices, random values and comparisons.

use fastrand::Rng;
use wavesmith_nn::Activation;
use wavesmith_nn::array::{Array, Context};

pub(crate) fn on_each_device(test: impl Fn(&Context, &mut Rng)) {
    wavesmith_tests::on_each_device(&Context::archs().unwrap(), |device, rng| {
        test(&Context::new(&device.default_stream()), rng);
    });
}

/// Values from `-reach` to `reach`, on the device and on the host.
pub(crate) fn drawn(
    gpu: &Context,
    rng: &mut Rng,
    shape: &[usize],
    reach: f32,
) -> (Array<f32>, Vec<f64>) {
    let values =
        Vec::from_iter((0..shape.iter().product()).map(|_: usize| (2.0 * rng.f32() - 1.0) * reach));
    (Array::from_slice(gpu, shape, &values).unwrap(), values.into_iter().map(f64::from).collect())
}

#[track_caller]
pub(crate) fn assert_near(got: &Array<f32>, expected: &[f64], tolerance: f64, what: &str) {
    let got = got.to_vec().unwrap_or_else(|error| panic!("{what}: {error}"));
    assert_eq!(got.len(), expected.len(), "{what}");
    for (at, (got, expected)) in got.into_iter().zip(expected).enumerate() {
        assert!(
            (f64::from(got) - expected).abs() <= tolerance,
            "{what} at {at}: {got}, not {expected}"
        );
    }
}

#[track_caller]
pub(crate) fn assert_says(result: wavesmith_nn::Result<impl std::fmt::Debug>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

pub(crate) const ACTIVATIONS: [Activation; 3] =
    [Activation::Silu, Activation::Gelu, Activation::GeluTanh];

pub(crate) fn activate(activation: Activation, x: f64) -> f64 {
    match activation {
        Activation::Silu => x / (1.0 + (-x).exp()),
        Activation::Gelu => x * (1.0 + libm::erf(x / 2_f64.sqrt())) / 2.0,
        _ => {
            x * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
                / 2.0
        }
    }
}

pub(crate) fn softmax(x: &[f64]) -> Vec<f64> {
    let peak = x.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = x.iter().map(|x| (x - peak).exp()).sum();
    x.iter().map(|x| (x - peak).exp() / total).collect()
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
