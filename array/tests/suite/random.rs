//! Seeded random arrays.

use crate::support::{Sample, assert_says, for_types, on_each_device};
use std::sync::OnceLock;
use wavesmith_array::{Context, Float, Random, bf16, f16};

/// The answer for a key and a counter of zeros, which the authors of Philox publish with Random123.
const FIRST_BLOCK: [u32; 4] = [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8];

#[test]
fn the_bits_are_those_of_philox() {
    on_each_device(|gpu, _| {
        let [a, b, c, d] = FIRST_BLOCK.map(u64::from);
        let words = Random::new(gpu, 0).integers([2], 0..=u64::MAX).unwrap();
        assert_eq!(words.to_vec().unwrap(), [a << 32 | b, c << 32 | d]);
        let fractions = Random::new(gpu, 0).uniform::<f32>([4]).unwrap().to_vec().unwrap();
        assert_eq!(fractions, FIRST_BLOCK.map(|word| (word >> 8) as f32 / 16_777_216.0));

        let normal = Random::new(gpu, 0).normal::<f32>([2]).unwrap().to_vec().unwrap();
        let [share, turn] = [a, b].map(|word| word as f64 / 2.0_f64.powi(32));
        let (radius, angle) = ((-2.0 * share.ln()).sqrt(), std::f64::consts::TAU * turn);
        for (got, exact) in normal.into_iter().zip([radius * angle.cos(), radius * angle.sin()]) {
            assert!((f64::from(got) - exact).abs() < 2e-6, "{got}, not {exact}");
        }
    });
}

#[test]
fn every_gpu_gives_the_same_and_calls_follow_on() {
    let first = OnceLock::new();
    on_each_device(|gpu, _| {
        let mut random = Random::new(gpu, 1 << 40);
        let whole = random.clone().normal::<f64>([300]).unwrap().to_vec().unwrap();
        let parts = [100, 200].map(|len| random.normal::<f64>([len]).unwrap().to_vec().unwrap());
        assert_eq!(parts.concat(), whole);
        let singles = random.normal::<f32>([301]).unwrap().to_vec().unwrap();
        assert_ne!(Random::new(gpu, 0).normal::<f64>([300]).unwrap().to_vec().unwrap(), whole);
        let drawn = (whole, singles);
        assert_eq!(first.get_or_init(|| drawn.clone()), &drawn);
    });
}

/// Kolmogorov's statistic, which a true sample keeps below 1.95 in 999 cases of 1,000.
fn distance(mut sample: Vec<f64>, share_below: fn(f64) -> f64) -> f64 {
    sample.sort_by(f64::total_cmp);
    let len = sample.len() as f64;
    let gaps =
        sample.iter().zip(0..).map(|(&x, rank)| (share_below(x) - f64::from(rank) / len).abs());
    gaps.fold(0.0, f64::max) * len.sqrt()
}

#[test]
fn samples_have_their_distributions() {
    fn check<T: Sample + Float>(gpu: &Context) {
        let mut random = Random::new(gpu, size_of::<T>() as u64);
        let [uniform, normal] = [random.uniform::<T>([3001]), random.normal([3001])].map(|it| {
            Vec::from_iter(it.unwrap().to_vec().unwrap().into_iter().map(T::cast::<f64>))
        });
        assert!(uniform.iter().all(|it| (0.0..1.0).contains(it)));
        let bell = |x: f64| 0.5 + 0.5 * libm::erf(x / 2.0_f64.sqrt());
        assert!(distance(uniform.clone(), bell) > 10.0);
        assert!(distance(uniform, |x| x) < 1.95 && distance(normal, bell) < 1.95);
    }
    on_each_device(|gpu, _| {
        for_types!(check(gpu) for f16, bf16, f32, f64);
        let mut random = Random::new(gpu, 3);
        let dice = random.integers([3000], -2_i8..=3).unwrap().histogram(6, -2.5..=3.5).unwrap();
        assert!(dice.sum().unwrap() == 3000 && dice.min().unwrap() > 420, "{dice:?}");
        assert!(random.uniform::<f32>([0, 3]).unwrap().is_empty());
        assert_says(random.integers([1], std::ops::RangeInclusive::new(2, 1)), "holds no integer");
    });
}
