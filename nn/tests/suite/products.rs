//! Weights in each format, and their products.

use crate::support::{ACTIVATIONS, activate, assert_near, assert_says, dot, drawn, on_each_device};
use fastrand::Rng;
use std::{fs, process::Command};
use wavesmith::{Grid, Kernels};
use wavesmith_nn::array::{Array, Context, bf16, f16};
use wavesmith_nn::{Activations, Finish, Format, Format::*, Product, Weights};
use wavesmith_nn_device::product::Split;
use wavesmith_tests::{full, tools};

const FORMATS: [Format; 11] = [F32, F16, Bf16, Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q4K, Q5K, Q6K];

/// A matrix of weights below about 1, in which any digit and any small scale can be.
fn file_bytes(rng: &mut Rng, format: Format, [rows, columns]: [usize; 2]) -> Vec<u8> {
    let (halves, reach): (&[usize], f32) = match format {
        F32 => return (0..rows * columns).flat_map(|_| (rng.f32() - 0.5).to_le_bytes()).collect(),
        F16 => {
            return (0..rows * columns)
                .flat_map(|_| f16::from_f32(rng.f32() - 0.5).to_le_bytes())
                .collect();
        }
        Bf16 => {
            return (0..rows * columns)
                .flat_map(|_| bf16::from_f32(rng.f32() - 0.5).to_le_bytes())
                .collect();
        }
        Q6K => (&[208], 3e-4),
        Q4K | Q5K => (&[0, 2], 1e-3),
        Q4_1 | Q5_1 => (&[0, 2], 0.05),
        _ => (&[0], 0.02),
    };
    let mut bytes = vec![0; rows * format.row_bytes(columns)];
    rng.fill(&mut bytes);
    for block in bytes.chunks_mut(format.row_bytes(format.row_unit())) {
        for &at in halves {
            block[at..at + 2]
                .copy_from_slice(&f16::from_f32((rng.f32() - 0.5) * reach).to_le_bytes());
        }
    }
    bytes
}

fn all_rows(weights: &Weights) -> Vec<f32> {
    let (gpu, shape) = (weights.context(), weights.shape());
    let mut out = Array::zeros(gpu, shape).unwrap();
    weights.embed(&Array::range(gpu, 0, shape[0] as u32, 1).unwrap(), &mut out).unwrap();
    out.to_vec().unwrap()
}

/// Weights, and their values as the first test checks them.
fn any_weights(
    gpu: &Context,
    rng: &mut Rng,
    format: Format,
    shape: [usize; 2],
) -> (Weights, Vec<f64>) {
    let weights = Weights::new(gpu, format, shape, &file_bytes(rng, format, shape)).unwrap();
    let values = all_rows(&weights).into_iter().map(f64::from).collect();
    (weights, values)
}

/// Values that 8 bits hold exactly, with a scale for each group of 32.
fn exact_activations(gpu: &Context, rng: &mut Rng, shape: [usize; 2]) -> (Activations, Vec<f64>) {
    let mut values = Vec::from_iter((0..shape[0] * shape[1]).map(|_| f32::from(rng.i8(-127..))));
    for group in values.chunks_mut(32) {
        group[rng.usize(..group.len())] = -127.0;
        let scale = [0.0, 1.0 / 128.0, 1.0 / 256.0, 1.0 / 512.0][rng.usize(..32).div_ceil(11)];
        group.iter_mut().for_each(|value| *value *= scale);
    }
    let mut x = Activations::new(gpu, shape).unwrap();
    x.values_mut().assign(&Array::from_slice(gpu, shape, &values).unwrap()).unwrap();
    (x, values.into_iter().map(f64::from).collect())
}

#[test]
fn each_format_has_the_values_that_the_gguf_package_gives() {
    const DECODE: &str = "import sys, gguf, numpy
for name in sys.argv[1:]:
    blocks = numpy.fromfile(name, numpy.uint8).reshape(37, -1)
    gguf.dequantize(blocks, gguf.GGMLQuantizationType[name]).astype('f4').tofile(name + '.values')";
    let Some(python) = tools::python_with("gguf") else { return };
    let (folder, shape, rng) = (tempfile::tempdir().unwrap(), [37, 512], &mut Rng::with_seed(1));
    let path = |name: String| folder.path().join(name);
    let files = FORMATS.map(|format| file_bytes(rng, format, shape));
    FORMATS
        .iter()
        .zip(&files)
        .for_each(|(format, bytes)| fs::write(path(format.to_string()), bytes).unwrap());
    tools::output(
        Command::new(python)
            .args(["-c", DECODE])
            .args(FORMATS.map(|it| it.to_string()))
            .current_dir(&folder),
    );
    on_each_device(|gpu, _| {
        for (format, bytes) in FORMATS.into_iter().zip(&files) {
            let expected: Vec<f32> =
                bytemuck::pod_collect_to_vec(&fs::read(path(format!("{format}.values"))).unwrap());
            assert!(
                all_rows(&Weights::new(gpu, format, shape, bytes).unwrap()) == expected,
                "{format}"
            );
        }
    });
}

#[test]
fn products_of_few_rows_and_of_many_end_in_each_way() {
    on_each_device(|gpu, rng| {
        let counts = [1, 3, 11].into_iter().cycle().take(if full() { 9 } else { 3 });
        for (count, format) in counts.flat_map(|count| FORMATS.map(|format| (count, format))) {
            let activation = ACTIVATIONS[rng.usize(..3)];
            let finishes = [
                Finish::Store,
                Finish::Add,
                Finish::Multiply,
                Finish::Activate(activation),
                Finish::Gate(activation),
            ];
            let finish = finishes[rng.usize(..5)];
            let each = if finish == finishes[4] { 2 } else { 1 };
            // Long rows are shared among many work-items, and many short ones among workgroups.
            let (most_rows, longest) =
                if count == 1 && rng.bool() { (40, 6000) } else { (300 / count, 700) };
            let (results, unit) = (rng.usize(1..=most_rows), format.row_unit());
            let (rows, columns) = (results * each, unit * rng.usize(1..=longest / unit));

            let (weights, mut matrix) = any_weights(gpu, rng, format, [rows, columns]);
            if count > 8 && unit > 8 {
                matrix.iter_mut().for_each(|weight| *weight = bf16::from_f64(*weight).into());
            }
            let (mut x, inputs) = exact_activations(gpu, rng, [count, columns]);
            let (bias, first) = (rng.bool().then(|| drawn(gpu, rng, &[rows], 1.0)), rng.usize(..3));
            let (mut out, mut expected) = drawn(gpu, rng, &[count, results + 2 * first], 1.0);
            let product = Product::new(finish).bias(bias.as_ref().map(|it| &it.0)).at(first);
            weights.multiply_with(&mut x, product, &mut out).unwrap();

            for (out, x) in expected.chunks_mut(results + 2 * first).zip(inputs.chunks(columns)) {
                let sum = |row: usize| {
                    dot(&matrix[row * columns..], x) + bias.as_ref().map_or(0.0, |it| it.1[row])
                };
                for (at, out) in out[first..][..results].iter_mut().enumerate() {
                    *out = match finish {
                        Finish::Store => sum(at),
                        Finish::Add => *out + sum(at),
                        Finish::Multiply => *out * sum(at),
                        Finish::Activate(_) => activate(activation, sum(at)),
                        _ => activate(activation, sum(2 * at)) * sum(2 * at + 1),
                    };
                }
            }
            let size = expected.iter().fold(1.0, |most: f64, value| most.max(value.abs()));
            assert_near(
                &out,
                &expected,
                1e-4 * size,
                &format!("{finish:?} of {count} rows by {weights:?}"),
            );
        }
    });
}

#[test]
fn a_norm_rounds_its_rows_to_the_nearest_digits() {
    on_each_device(|gpu, rng| {
        let mut bytes = vec![0; 64 * Q8_0.row_bytes(64)];
        for row in 0..64 {
            let block = &mut bytes[(2 * row + row / 32) * 34..];
            (block[1], block[2 + row % 32]) = (f16::ONE.to_le_bytes()[1], 1);
        }
        let identity = Weights::new(gpu, Q8_0, [64, 64], &bytes).unwrap();
        let (mut x, mut out) =
            (Activations::new(gpu, [2, 64]).unwrap(), Array::zeros(gpu, [2, 64]).unwrap());
        x.set_rms_norm(&drawn(gpu, rng, &[2, 64], 5.0).0, &drawn(gpu, rng, &[64], 2.0).0, 0.0)
            .unwrap();
        identity.multiply(&mut x, &mut out).unwrap();
        for (exact, rounded) in
            x.values().to_vec().unwrap().chunks(32).zip(out.to_vec().unwrap().chunks(32))
        {
            let step = exact.iter().fold(0.0, |most: f32, value| most.max(value.abs())) / 127.0;
            assert!(
                exact.iter().zip(rounded).all(|(a, b)| (a - b).abs() <= 0.501 * step),
                "{exact:?} {rounded:?}"
            );
        }
        x.values_mut().set([1, 40], f32::NAN).unwrap();
        identity.multiply(&mut x, &mut out).unwrap();
        assert!(out.get([0, 40]).unwrap().is_finite() && out.get([1, 40]).unwrap().is_nan());
    });
}

#[test]
fn a_norm_is_fused_into_a_product() {
    on_each_device(|gpu, rng| {
        for (format, count, columns, tolerance) in [
            (F16, 1, 72, 1e-4),
            (Bf16, 2, 1096, 1e-4),
            (F32, 1, 2600, 1e-4),
            (Q5_0, 1, 64, 0.02),
            (F32, 9, 40, 1e-4),
        ] {
            let ((weights, matrix), (x, inputs)) = (
                any_weights(gpu, rng, format, [21, columns]),
                drawn(gpu, rng, &[count, columns], 3.0),
            );
            let ((gain, gains), mut out) =
                (drawn(gpu, rng, &[columns], 1.0), Array::zeros(gpu, [count, 21]).unwrap());
            let spare = &mut Activations::new(gpu, [count, columns]).unwrap();
            weights
                .multiply_rms_norm((&x, &gain, 0.5), spare, Product::default(), &mut out)
                .unwrap();
            let expected = inputs.chunks(columns).flat_map(|x| {
                let size = (dot(x, x) / columns as f64 + 0.5).sqrt();
                let normed = Vec::from_iter(x.iter().zip(&gains).map(|(x, gain)| x * gain / size));
                matrix.chunks(columns).map(move |row| dot(row, &normed))
            });
            assert_near(
                &out,
                &Vec::from_iter(expected),
                tolerance,
                &format!("a norm by {weights:?}"),
            );
        }
    });
}

#[test]
fn a_users_kernel_multiplies_by_weights() {
    static KERNELS: Kernels = wavesmith::include_kernels!("wavesmith-nn-test-kernels");
    on_each_device(|gpu, rng| {
        let ((weights, matrix), split) =
            (any_weights(gpu, rng, Q4K, [99, 1024]), Split::of_blocks(99, 1024));
        let ((mut x, inputs), mut y) =
            (exact_activations(gpu, rng, [1, 1024]), Array::zeros(gpu, [99]).unwrap());
        let (module, grid) = (gpu.module(&KERNELS).unwrap(), Grid::workgroups(split.workgroups()));
        let (blocks, digits) = (weights.as_buffer_of().unwrap(), x.digits().unwrap());
        wavesmith_nn_test_kernels::layer(&module, grid, split, &*blocks, &digits, &mut y).unwrap();
        assert_near(
            &y,
            &Vec::from_iter(matrix.chunks(1024).map(|row| dot(row, &inputs).max(0.0))),
            1e-4,
            "a layer",
        );
    });
}

#[test]
fn what_does_not_fit_is_refused() {
    on_each_device(|gpu, rng| {
        assert_says(Weights::new(gpu, Q4K, [2, 576], &[]), "Q4_K cannot have shape [2, 576]");
        assert_says(Weights::new(gpu, F16, [usize::MAX, 8], &[]), "each side must be");
        assert_says(Weights::new(gpu, Q8_0, [2, 32], &[0; 67]), "take 68 bytes, and not 67");
        assert_says(Activations::new(gpu, [1, 12]), "a multiple of 8");
        let (weights, _) = any_weights(gpu, rng, Q4_0, [3, 32]);
        let (mut x, mut out) =
            (Activations::new(gpu, [1, 32]).unwrap(), Array::zeros(gpu, [1, 4]).unwrap());
        assert_says(weights.multiply(&mut x, &mut out), "shape [1, 3], and not [1, 4]");
        assert_says(
            weights.multiply(&mut Activations::new(gpu, [1, 64]).unwrap(), &mut out),
            "input",
        );
        assert_says(
            weights.multiply_with(&mut x, Product::default().at(2), &mut out),
            "shape [1, 5]",
        );
        assert_says(
            weights.multiply_with(&mut x, Product::default().at(usize::MAX), &mut out),
            "output",
        );
        assert_says(
            weights.multiply_with(&mut x, Product::new(Finish::Gate(ACTIVATIONS[0])), &mut out),
            "even",
        );
        weights
            .embed(&Array::full(gpu, [1], 3).unwrap(), &mut Array::zeros(gpu, [1, 32]).unwrap())
            .unwrap();
        assert_says(gpu.synchronize(), "the token 3 is past the end of a vocabulary of 3");
    });
}
