//! Idiomatic Rust gives the host's results, with no scratch, for what the plain indexed code costs.

use idioms_kernels::{BARRIERS, Pair, accesses, adapters, ranges};
use wavesmith::{Arch, Argument, Grid, Module};
use wavesmith_tests::{full, kernels};

/// How many times the plain code's instructions an idiom may run.
const MOST: f64 = 1.05;

struct Bench {
    module: Module,
    x: Vec<u32>,
    places: Vec<u32>,
}

impl Bench {
    fn new(arch: Arch) -> Self {
        let mut random = fastrand::Rng::with_seed(3);
        let x = Vec::from_iter((0..2048).map(|_| random.u32(..1000)));
        let places = Vec::from_iter((0..64).map(|_| random.u32(64..400)));
        Self { module: kernels::module("idioms", arch), x, places }
    }

    /// Checks a kernel's results, and gives its instructions unless this is a real GPU.
    fn run(&self, kernel: &str, pair: &Pair, n: u32) -> Option<u64> {
        let gpu = self.module.device();
        let (x, mut places) = (gpu.upload(&self.x).unwrap(), gpu.upload(&self.places).unwrap());
        let arguments =
            [Argument::memory(&x), Argument::memory_mut(&mut places), Argument::value(&n)];
        // SAFETY: those are the parameters of every pair's kernels, and all are safe code.
        unsafe { self.module.launch_by_name(kernel, Grid::covering(64), &arguments) }.unwrap();
        let found = places.download().unwrap_or_else(|error| panic!("{kernel} on {gpu}: {error}"));
        for code in [pair.plain, pair.idiom] {
            let expected = self.places.iter().map(|&at| code(&self.x, at as usize, n as usize));
            assert_eq!(found, Vec::from_iter(expected), "{kernel} on {gpu} with n = {n}");
        }
        let counts = gpu.simulation()?.last_report()?.counters.instructions;
        Some(counts.total() - counts.other)
    }
}

fn assert_no_cliffs(pairs: &[Pair]) {
    let mut cliffs = Vec::new();
    for arch in kernels::archs(if full() { Arch::TESTED } else { &[Arch::GFX942, Arch::GFX1100] }) {
        let (bench, object) = (Bench::new(arch), kernels::object("idioms", arch));
        for pair in pairs {
            let mut row = format!("{arch:8} {:36}", pair.name);
            for (index, barriers) in BARRIERS.iter().enumerate() {
                let names = [0, 1].map(|form| format!("{}_{form}_{index}", pair.name));
                let [_, _, [Some(plain), Some(idiom)]] =
                    [1, 2, 24].map(|n| [0, 1].map(|form| bench.run(&names[form], pair, n)))
                else {
                    continue;
                };
                let ratio = idiom as f64 / plain as f64;
                let scratch = object.kernel(&names[1]).unwrap().scratch_bytes;
                row += &format!(
                    " {plain:5} {idiom:5} {ratio:4.2}{}",
                    if scratch > 0 { 'S' } else { ' ' }
                );
                if ratio > MOST || scratch > 0 {
                    cliffs.push(format!(
                        "{} with {barriers} on {arch}: {idiom} instructions for {plain}, and \
                         {scratch} bytes of scratch",
                        pair.name
                    ));
                }
            }
            println!("{row}");
        }
    }
    assert!(cliffs.is_empty(), "{cliffs:#?}");
}

#[test]
fn ranges() {
    assert_no_cliffs(ranges::PAIRS);
}

#[test]
fn adapters() {
    assert_no_cliffs(adapters::PAIRS);
}

#[test]
fn accesses() {
    assert_no_cliffs(accesses::PAIRS);
}
