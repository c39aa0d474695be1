//! Norms, softmax and gates.

use crate::support::{
    ACTIVATIONS, activate, assert_near, assert_says, dot, drawn, on_each_device, softmax,
};
use wavesmith_nn::Activations;
use wavesmith_nn::array::Array;

#[test]
fn rows_are_normalized() {
    on_each_device(|gpu, rng| {
        for (rows, columns) in [(1, 8), (3, 576), (9, 200), (2, 4096 + 32 * rng.usize(1..200))] {
            let (x, values) = drawn(gpu, rng, &[rows, columns], 2.0);
            let [(weight, weights), (bias, biases)] =
                [(); 2].map(|()| drawn(gpu, rng, &[columns], 1.0));
            let normed = |row: Vec<f64>| {
                let size = (dot(&row, &row) / columns as f64 + 0.25).sqrt();
                Vec::from_iter(row.iter().zip(&weights).map(|(x, weight)| x * weight / size))
            };
            let mut out = Activations::new(gpu, [rows, columns]).unwrap();
            out.set_rms_norm(&x, &weight, 0.25).unwrap();
            let expected =
                Vec::from_iter(values.chunks(columns).flat_map(|row| normed(row.into())));
            assert_near(out.values(), &expected, 1e-5, "an RMS norm");

            // A large mean must cost little accuracy.
            out.set_layer_norm(&x.add(300.0).unwrap(), [&weight, &bias], 0.25).unwrap();
            let expected = values.chunks(columns).flat_map(|row| {
                let mean = row.iter().sum::<f64>() / columns as f64;
                normed(row.iter().map(|x| x - mean).collect())
                    .into_iter()
                    .zip(&biases)
                    .map(|(x, bias)| x + bias)
            });
            assert_near(out.values(), &Vec::from_iter(expected), 3e-4, "a layer norm");
            assert_says(out.set_rms_norm(&x, &x, 0.0), "weight or bias must have shape");
        }
    });
}

#[test]
fn softmax_takes_rows_of_any_length() {
    on_each_device(|gpu, rng| {
        for len in [1, 7, 300, 5003] {
            let (x, values) = drawn(gpu, rng, &[2, 2, len], if len == 300 { 500.0 } else { 4.0 });
            let expected = Vec::from_iter(values.chunks(len).flat_map(softmax));
            assert_near(&wavesmith_nn::softmax(&x).unwrap(), &expected, 1e-6, "softmax");
        }
        assert!(wavesmith_nn::softmax(&Array::zeros(gpu, [3, 0]).unwrap()).unwrap().is_empty());
    });
}

#[test]
fn gates_apply_each_activation() {
    on_each_device(|gpu, rng| {
        for (activation, reach) in ACTIVATIONS.into_iter().flat_map(|it| [(it, 4.0), (it, 200.0)]) {
            let ((gate, gates), (up, ups)) =
                (drawn(gpu, rng, &[3, 111], reach), drawn(gpu, rng, &[3, 111], 1.0));
            let expected = Vec::from_iter(
                gates.iter().zip(ups).map(|(&gate, up)| activate(activation, gate) * up),
            );
            let got = wavesmith_nn::gate(activation, &gate, &up).unwrap();
            assert_near(&got, &expected, 4e-7 * f64::from(reach), &format!("{activation:?}"));
        }
    });
}
