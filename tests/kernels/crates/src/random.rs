//! Random numbers.

use crate::data::{digest, float_digest, mix};
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_distr::{Gamma, Normal, Poisson};
use rand_xoshiro::{Xoshiro128PlusPlus, Xoshiro256StarStar};

cases!(rand_cards, rand_xoshiro_walk, rand_distr_samples);

fn rand_cards(seed: u64) -> u64 {
    let mut rng = SmallRng::seed_from_u64(seed);
    let mut deck: [u8; 52] = core::array::from_fn(|i| i as u8);
    deck.shuffle(&mut rng);
    let hand = &deck[..rng.random_range(1..=13)];
    let played = if rng.random_bool(0.3) { hand[0] } else { *hand.choose(&mut rng).unwrap() };
    mix(digest(deck), played.into())
}

fn rand_xoshiro_walk(seed: u64) -> u64 {
    let mut steps = Xoshiro256StarStar::seed_from_u64(seed);
    let mut sizes = Xoshiro128PlusPlus::seed_from_u64(seed);
    sizes.jump();
    let (mut place, mut count) = (0.0_f64, 0);
    while place.abs() < 2.0 {
        place += steps.random_range(-1.0..1.0) * f64::from(sizes.random::<f32>());
        count += 1;
    }
    mix(place.to_bits(), count)
}

fn rand_distr_samples(seed: u64) -> u64 {
    let mut rng = Xoshiro256StarStar::seed_from_u64(seed);
    let rate: f64 = rng.sample(Gamma::new(2.5, 6.0).unwrap());
    let events: f64 = rng.sample(Poisson::new(rate).unwrap());
    float_digest([rate, events, rng.sample(Normal::new(events, 0.5).unwrap())])
}
