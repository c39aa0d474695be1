//! Checking many kernels with one build.

use super::bench::Bench;
use super::data::Data;
use super::launch::{Difference, Symptom, Trial};
use super::reference::{Expected, Reference};
use crate::program::Kernel;
use anyhow::{Result, bail};
use std::ops::Range;
use std::time::{Duration, Instant};
use wavesmith::{Arch, CodeObject, Device, sim};

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub(crate) arch: Arch,
    pub(crate) kernel: Kernel,
    pub(crate) difference: Difference,
}

/// The time spent building for the host, building for the device, and running.
pub(crate) type Times = [Duration; 3];

/// Some of a batch's kernels, and their code object.
type Part = (Range<usize>, Result<CodeObject, Difference>);

pub(crate) struct Batch<'a> {
    bench: &'a Bench,
    kernels: &'a [Kernel],
    reference: Reference,
    pub(crate) times: Times,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(bench: &'a Bench, kernels: &'a [Kernel]) -> Result<Self> {
        let start = Instant::now();
        let reference = bench.host(kernels)?;
        Ok(Self {
            bench,
            kernels,
            reference,
            times: [start.elapsed(), Duration::ZERO, Duration::ZERO],
        })
    }

    pub(crate) fn expected(&self, k: usize) -> Result<(Data, Expected)> {
        let data = Data::of(&self.kernels[k]);
        // SAFETY: the reference was built from these kernels.
        let expected = unsafe { self.reference.run(k, &self.kernels[k], &data)? };
        Ok((data, expected))
    }

    /// The differences of each kernel on the simulator.
    pub(crate) fn check(&mut self, arch: Arch) -> Result<Vec<Vec<Difference>>> {
        let mut options = sim::Options::default();
        (options.threads, options.budget) = (Some(1), 5_000_000);
        let device = Device::simulator_with(arch, options)?;
        let mut differences = Vec::new();
        for (range, built) in self.build(arch, 0..self.kernels.len())? {
            let start = Instant::now();
            match built {
                Ok(object) => {
                    // SAFETY: the builder has just made it.
                    let module = &unsafe { device.load_object(object)? };
                    for (n, k) in range.enumerate() {
                        let ((data, expected), kernel) = (self.expected(k)?, &self.kernels[k]);
                        let trial = Trial {
                            module,
                            name: format!("k{n}"),
                            kernel,
                            data,
                            expected: &expected,
                        };
                        differences.push(trial.run()?);
                    }
                }
                Err(difference) => differences.push(vec![difference]),
            }
            self.times[2] += start.elapsed();
        }
        Ok(differences)
    }

    /// Splits the range until each part builds, or is one kernel.
    pub(crate) fn build(&mut self, arch: Arch, range: Range<usize>) -> Result<Vec<Part>> {
        let start = Instant::now();
        let built = self.bench.device(&self.kernels[range.clone()], arch)?;
        self.times[1] += start.elapsed();
        let (Err(said), 2..) = (&built, range.len()) else {
            let refused = |details| Difference { symptom: Symptom::NotBuilt, case: None, details };
            return Ok(vec![(range, built.map_err(refused))]);
        };
        if said.contains("does not compile for") && !said.contains("internal compiler error") {
            bail!("rustc refuses for {arch} what it took for the host: {said}");
        }
        let named = (0..range.len()).find(|n| said.contains(&format!("kernel `k{n}`")));
        let middle = range.start + named.unwrap_or(range.len() / 2);
        let after = middle + usize::from(named.is_some());
        let mut parts = Vec::new();
        for part in [range.start..middle, middle..after, after..range.end] {
            if !part.is_empty() {
                parts.extend(self.build(arch, part)?);
            }
        }
        Ok(parts)
    }
}

/// The failures of the kernels. Where one fails as a whole, its cases are tried one by one.
pub(crate) fn failures(
    bench: &Bench,
    kernels: &[Kernel],
    arch: Arch,
) -> Result<(Vec<Failure>, Times)> {
    let mut batch = Batch::new(bench, kernels)?;
    let mut all = Vec::new();
    for (kernel, differences) in kernels.iter().zip(batch.check(arch)?) {
        all.extend(differences.into_iter().map(|difference| Failure {
            arch,
            kernel: kernel.clone(),
            difference,
        }));
    }
    let is_vague = |it: &Failure| it.difference.case.is_none() && it.kernel.cases.len() > 1;
    let (vague, mut all): (Vec<_>, Vec<_>) = all.into_iter().partition(is_vague);
    if !vague.is_empty() {
        let alone = vague
            .iter()
            .flat_map(|it| it.kernel.cases.iter().map(|case| it.kernel.with(vec![case.clone()])));
        let (found, _) = failures(bench, &Vec::from_iter(alone), arch)?;
        let is_explained = |whole: &Failure| {
            found.iter().any(|it| {
                it.kernel.seed == whole.kernel.seed
                    && it.difference.symptom == whole.difference.symptom
            })
        };
        all.extend(vague.into_iter().filter(|whole| !is_explained(whole)));
        all.extend(found);
    }
    Ok((all, batch.times))
}
