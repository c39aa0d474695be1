//! Dividing a run into batches. The options alone decide it, whatever the number of workers.

use crate::grammar::{self, Kind};
use crate::program::Kernel;
use fastrand::Rng;
use wavesmith::Arch;

pub(crate) struct Job {
    pub(crate) arch: Arch,
    pub(crate) kind: Kind,
    /// Each kernel's seed.
    pub(crate) seeds: Vec<u64>,
}

impl Job {
    pub(crate) fn kernels(&self) -> Vec<Kernel> {
        self.seeds.iter().map(|&seed| grammar::kernel(seed)).collect()
    }

    pub(crate) fn cases(&self) -> usize {
        self.seeds.len() * self.kind.cases_per_kernel()
    }
}

/// Takes a count for each of [`Kind::ALL`], and rounds them up to whole kernels.
pub(crate) fn jobs(seed: u64, counts: [usize; Kind::ALL.len()], archs: &[Arch]) -> Vec<Job> {
    let (mut rng, mut jobs) = (Rng::with_seed(seed), Vec::new());
    for (kind, count) in Kind::ALL.into_iter().zip(counts) {
        let mut rng = rng.fork();
        let kernels = count.div_ceil(kind.cases_per_kernel());
        let batches = count.div_ceil(kind.cases_per_batch()).next_multiple_of(archs.len());
        for (batch, &arch) in archs.iter().cycle().take(batches).enumerate() {
            let share = kernels / batches + usize::from(batch < kernels % batches);
            let seeds = Vec::from_iter((0..share).map(|_| kind.seed(&mut rng)));
            jobs.extend((share > 0).then_some(Job { arch, kind, seeds }));
        }
    }
    jobs
}
