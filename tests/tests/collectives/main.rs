//! Waves, workgroups, shared memory and views, against the CPU on every architecture.

mod atomics;
mod lanes;
mod memory;
mod scans;
mod tiles;
mod views;
mod volumes;

use wavesmith::sim::{Counters, Finding, FindingKind, Simulation};
use wavesmith::{Arch, Buffer, Device, Element, Error, Module};
use wavesmith_tests::kernels;

/// The kernels, loaded on one GPU.
struct Gpu {
    module: Module,
    wave: usize,
    random: fastrand::Rng,
}

/// Building the kernels is most of the time, so the sample is one architecture of each wave size.
fn architectures() -> &'static [Arch] {
    if wavesmith_tests::full() { wavesmith_tests::archs() } else { &[Arch::GFX942, Arch::GFX1100] }
}

/// Runs a test on each architecture. It fails if the sanitizer has a warning that it left unread.
fn on_every_architecture(test: impl Fn(&mut Gpu)) {
    for &arch in architectures() {
        println!("on {arch}");
        let module = kernels::module("collectives", arch);
        let wave = module.device().arch().wave_size() as usize;
        let mut gpu = Gpu { module, wave, random: fastrand::Rng::with_seed(1) };
        test(&mut gpu);
        gpu.device().synchronize().unwrap();
        let warnings: Vec<_> = gpu.warnings().iter().map(Finding::to_string).collect();
        assert!(warnings.is_empty(), "{warnings:#?}");
    }
}

impl Gpu {
    fn device(&self) -> &Device {
        self.module.device()
    }

    fn upload<T: Element>(&self, values: &[T]) -> Buffer<T> {
        self.device().upload(values).unwrap()
    }

    fn zeros<T: Element>(&self, len: usize) -> Buffer<T> {
        self.device().zeros(len).unwrap()
    }

    fn generate<T>(&mut self, len: usize, value: impl Fn(&mut fastrand::Rng) -> T) -> Vec<T> {
        (0..len).map(|_| value(&mut self.random)).collect()
    }

    /// Ways to split `len` lanes between two sides of a branch.
    fn sides(&mut self, len: usize) -> Vec<Vec<bool>> {
        let patterns: [fn(usize) -> bool; 5] =
            [|_| true, |i| i % 64 >= 32, |i| i % 2 == 1, |i| i % 64 == 17, |i| i % 32 != 31];
        let mut sides: Vec<Vec<_>> = patterns.map(|side| (0..len).map(side).collect()).into();
        sides.push(self.generate(len, fastrand::Rng::bool));
        sides
    }

    fn warnings(&self) -> Vec<Finding> {
        self.device().simulation().map(Simulation::take_warnings).unwrap_or_default()
    }

    /// What was counted since the last call, unless this is a real GPU.
    fn counters(&self) -> Option<Counters> {
        self.device().simulation().map(Simulation::take_counters)
    }

    /// The message of the panic that the last launch must have ended in.
    fn panic_message(&self) -> String {
        let error = self.device().synchronize().expect_err("the kernel should have panicked");
        error.as_panic().unwrap_or_else(|| panic!("{error}")).message().to_owned()
    }

    /// The kinds of fault and warning that the simulator has found.
    fn findings(&self) -> Vec<FindingKind> {
        let mut kinds: Vec<_> = self.warnings().iter().map(|warning| warning.kind).collect();
        match self.device().synchronize() {
            Err(Error::Fault(finding)) => kinds.push(finding.kind),
            other => other.unwrap(),
        }
        kinds
    }
}

#[test]
fn no_kernel_uses_scratch() {
    for &arch in architectures() {
        for kernel in kernels::object("collectives", arch).kernels() {
            assert_eq!(kernel.scratch_bytes, 0, "{} on {arch}", kernel.name);
        }
    }
}
