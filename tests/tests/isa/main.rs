//! Pins the simulator's instructions to outside sources: see `docs/evidence.md`.

mod abi;
mod atomics;
mod cross_lane;
mod differential;
mod examples;
mod maths;
mod matrix;
mod reference;
mod rocprim;

use wavesmith_object::Arch;

/// The tested architectures, or in a quick run one of each generation's encodings.
fn sampled_archs() -> &'static [Arch] {
    if wavesmith_tests::full() {
        Arch::TESTED
    } else {
        &[Arch::GFX942, Arch::GFX1030, Arch::GFX1201]
    }
}

/// `len` seeded values.
fn random<T>(seed: u64, len: usize, mut value: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| value(&mut rng)).collect()
}

/// Like `assert_eq!`, but shows only the first difference.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(actual: &[T], expected: &[T], what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    if let Some(at) = actual.iter().zip(expected).position(|(a, e)| a != e) {
        panic!("{what}: element {at} is {:?}, not {:?}", actual[at], expected[at]);
    }
}
