//! Shrinking failures. A build takes seconds, so each tries many candidates of them all.

use crate::check::batch::{Batch, Failure};
use crate::check::bench::Bench;
use crate::check::launch::Symptom;
use crate::program::Kernel;
use crate::reduce::{simpler, size};
use anyhow::Result;
use std::collections::HashSet;

/// Shrinks failures of one architecture, with at most so many builds.
pub(crate) fn shrink(bench: &Bench, failures: &mut [Failure], builds: usize) -> Result<()> {
    let mut tried = vec![HashSet::new(); failures.len()];
    let each = (120 / failures.len()).clamp(10, 40);
    for _ in 0..builds {
        let (mut owners, mut kernels) = (Vec::new(), Vec::new());
        for (f, failure) in failures.iter().enumerate() {
            for kernel in candidates(failure, &tried[f], each) {
                if tried[f].insert(kernel.clone()) {
                    owners.push(f);
                    kernels.push(kernel);
                }
            }
        }
        if kernels.is_empty() {
            break;
        }
        let results = Batch::new(bench, &kernels)?.check(failures[0].arch)?;
        for ((f, kernel), differences) in owners.into_iter().zip(kernels).zip(results) {
            let failure = &mut failures[f];
            let is_smaller = size(&kernel) < size(&failure.kernel);
            if let Some(difference) = differences.into_iter().next().filter(|_| is_smaller) {
                (failure.kernel, failure.difference) = (kernel, difference);
            }
        }
    }
    Ok(())
}

fn candidates(failure: &Failure, tried: &HashSet<Kernel>, most: usize) -> Vec<Kernel> {
    let kernel = &failure.kernel;
    if let (Some(c), 2..) = (failure.difference.case, kernel.cases.len()) {
        let alone = kernel.with(vec![kernel.cases[c].clone()]);
        if !tried.contains(&alone) {
            return vec![alone];
        }
    }
    let mut all = simpler(kernel);
    all.retain(|it| !tried.contains(it));
    all.sort_by_cached_key(size);
    // Each candidate that does not build costs builds of its own.
    let most = if failure.difference.symptom == Symptom::NotBuilt { 3 } else { most };
    // The boldest steps seldom keep the fault, so every size gets its turn.
    let step = all.len().div_ceil(most).max(1);
    all.into_iter().step_by(step).collect()
}
