//! The two sides, each loaded on a simulator of its own.

use std::fmt::Debug;
use wavesmith::sim::Report;
use wavesmith::{Arch, Device, Module};
use wavesmith_tests::{clang::Clang, kernels, rig::Rig};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The instructions of the average wave, in Rust and in HIP.
pub(crate) type Counts = Result<[f64; 2]>;

const HIP: &str = concat!(
    include_str!("../hip/prelude.hip"),
    include_str!("../hip/bvh.hip"),
    include_str!("../hip/fft.hip"),
    include_str!("../hip/images.hip"),
    include_str!("../hip/matrices.hip"),
    include_str!("../hip/nbody.hip"),
    include_str!("../hip/tables.hip"),
);

pub(crate) struct Pair {
    pub(crate) gpu: Device,
    pub(crate) rust: Module,
    pub(crate) hip: Rig,
}

impl Pair {
    pub(crate) fn new(clang: &Clang, arch: Arch) -> Result<Self> {
        let gpu = Device::simulator(arch)?;
        // SAFETY: the builder has just made the object.
        let rust =
            unsafe { gpu.load_object(kernels::artifact("bench/twins/kernels", arch).object) };
        // Rust never fuses a product with a sum, and both sides are to give the same bits.
        let hip = Rig::new(&clang.flags(["-ffp-contract=off"]).compile(arch, HIP));
        Ok(Self { rust: rust?, gpu, hip })
    }

    /// Checks both sides' outputs, and counts the last Rust launch and the given HIP one.
    pub(crate) fn counts<T: PartialEq + Debug>(
        &self,
        hip: &Report,
        outputs: [Vec<T>; 2],
        expected: &[T],
    ) -> Counts {
        for (side, output) in ["Rust", "HIP"].into_iter().zip(outputs) {
            let mut places = 0..output.len().max(expected.len());
            if let Some(i) = places.find(|&i| output.get(i) != expected.get(i)) {
                let (found, expected) = (output.get(i), expected.get(i));
                return Err(format!("element {i} is {found:?} in {side}, not {expected:?}").into());
            }
        }
        let rust = self.gpu.simulation().and_then(|simulation| simulation.last_report());
        Ok([&rust.ok_or("no Rust kernel has run")?, hip].map(per_wave))
    }
}

/// Waits, no-ops, scheduling hints, barriers, cache control and the end are not counted.
fn per_wave(report: &Report) -> f64 {
    let counts = report.counters.instructions;
    (counts.total() - counts.other) as f64 / report.counters.waves as f64
}
