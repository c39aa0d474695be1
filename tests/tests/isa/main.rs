//! Pins the simulator's instructions to outside sources: see `docs/evidence.md`.

mod abi;
mod atomics;
mod cross_lane;
mod differential;
mod division;
mod examples;
mod maths;
mod matrix;
mod reference;
mod rocprim;

use std::{path::Path, process::Command};
use wavesmith_object::Arch;
use wavesmith_tests::{clang::Clang, tools};

/// The tested architectures, or in a quick run one of each generation's encodings.
fn sampled_archs() -> &'static [Arch] {
    if wavesmith_tests::full() {
        wavesmith_tests::archs()
    } else {
        &[Arch::GFX942, Arch::GFX1030, Arch::GFX1201]
    }
}

/// Each tested architecture at its own wave size, and RDNA in wave64 too, with clang set for it.
fn wave_sizes(clang: &Clang) -> impl Iterator<Item = (Arch, u32, Clang)> {
    let own = wavesmith_tests::archs().iter().map(|&arch| (arch, arch.wave_size(), clang.clone()));
    let rdna = wavesmith_tests::archs().iter().filter(|arch| arch.wave_size() == 32);
    own.chain(rdna.map(|&arch| (arch, 64, clang.flags(["-mwavefrontsize64"]))))
}

/// Makes sure that foreign code holds the instructions that it is said to pin.
fn assert_uses(object: &Path, instructions: &[&str]) {
    let Some(objdump) = tools::program("llvm-objdump-22") else { return };
    let code = tools::output(Command::new(objdump).arg("-d").arg(object));
    for instruction in instructions {
        assert!(code.contains(instruction), "no {instruction} in {}", object.display());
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
