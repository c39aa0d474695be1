//! Choosing tokens.

use crate::support::{assert_says, drawn, on_each_device, softmax};
use fastrand::Rng;
use std::sync::OnceLock;
use wavesmith_nn::array::{Array, Context};
use wavesmith_nn::{Cursor, Sampling};

fn draws(logits: &Array<f32>, sampling: Sampling, count: usize) -> Vec<usize> {
    let mut cursor = Cursor::new(logits.context()).unwrap();
    let draw = |_| {
        cursor.sample(logits, sampling).unwrap();
        cursor.token().get([0]).unwrap() as usize
    };
    (0..count).map(draw).collect()
}

fn array(gpu: &Context, logits: &[f32]) -> Array<f32> {
    Array::from_slice(gpu, [logits.len()], logits).unwrap()
}

#[test]
fn greedy_takes_the_first_of_the_greatest_and_never_nan() {
    on_each_device(|gpu, rng| {
        let mut logits = drawn(gpu, rng, &[20_011], 9.0).0;
        for (token, logit) in [(3, f32::NAN), (9000, 9.5), (8500, 9.5), (20_010, 9.5)] {
            logits.set([token], logit).unwrap();
        }
        assert_eq!(draws(&logits, Sampling::GREEDY, 1), [8500]);
        for sampling in [Sampling::GREEDY, Sampling::random(1.0, 1).top_k(5).top_p(0.5)] {
            assert_eq!(draws(&array(gpu, &[f32::NAN, f32::NEG_INFINITY]), sampling, 1), [0]);
            assert_eq!(draws(&array(gpu, &[f32::NAN, -3e38, f32::NEG_INFINITY]), sampling, 1), [1]);
            assert_eq!(draws(&array(gpu, &[1.0, 3e38, f32::INFINITY]), sampling, 1), [2]);
        }
        assert_says(
            Cursor::new(gpu).unwrap().sample(&logits, Sampling::random(-1.0, 0)),
            "temperature",
        );
        assert_says(
            Cursor::new(gpu).unwrap().sample(&array(gpu, &[]), Sampling::GREEDY),
            "one row",
        );
    });
}

/// The leaders differ only in their last bits, and every one that is kept is drawn.
#[test]
fn top_k_and_top_p_keep_exactly_the_greatest() {
    on_each_device(|gpu, rng| {
        let mut logits = Vec::from_iter((0..1500).map(|_| -30.0 - rng.f32()));
        let (mut leaders, start) =
            (Vec::from_iter(0..logits.len()), [-1.0_f32, 2.0][rng.usize(..2)]);
        rng.shuffle(&mut leaders);
        (0..8).fold(start, |logit, place| {
            logits[leaders[place]] = logit;
            logit.next_down()
        });
        let (logits, any) = (array(gpu, &logits), Sampling::random(0.7, 5));
        for (sampling, kept) in [
            (any.top_k(3), 3),
            (any.top_p(0.3), 3),
            (any.top_k(4).top_p(0.3), 2),
            (any.top_p(0.0), 1),
        ] {
            let (mut seen, mut expected) =
                (draws(&logits, sampling, 10 * kept - 8), leaders[..kept].to_vec());
            seen.sort();
            seen.dedup();
            expected.sort();
            assert_eq!(seen, expected, "{sampling:?}");
        }
    });
}

#[test]
fn tokens_come_as_often_as_their_chances_say_and_alike_on_every_gpu() {
    const DRAWS: usize = 300;
    let first = OnceLock::new();
    on_each_device(|gpu, _| {
        let (mut logits, tokens) = (vec![-40.0; 1100], [1030, 6, 500, 7]);
        tokens.iter().zip([4.0, 2.0, 1.0, 0.0]).for_each(|(&token, logit)| logits[token] = logit);
        let (logits, seed) = (array(gpu, &logits), Rng::with_seed(3).u64(..));
        let seen = draws(&logits, Sampling::random(2.0, seed), DRAWS);
        for (token, chance) in tokens.into_iter().zip(softmax(&[2.0, 1.0, 0.5, 0.0])) {
            let (count, mean) =
                (seen.iter().filter(|&&it| it == token).count() as f64, chance * DRAWS as f64);
            assert!(
                (count - mean).abs() < 3.0 * (mean * (1.0 - chance)).sqrt(),
                "{count} of {token}, for {mean}"
            );
        }
        assert_ne!(draws(&logits, Sampling::random(2.0, seed + 1), 12), seen[..12]);
        assert_eq!(*first.get_or_init(|| seen.clone()), seen);
    });
}
