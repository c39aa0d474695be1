//! What the same Rust gives on the host.

use super::data::{Data, Rounds};
use crate::program::{Kernel, Shape, source};
use anyhow::{Context, Result, ensure};
use libloading::Library;
use std::path::Path;

/// How one work-item's call of a case ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Returns,
    Panics,
    /// It looked at the bits of a NaN, or took `min` or `max` of both zeros.
    Open,
}

impl Outcome {
    pub(crate) fn from_byte(byte: u8) -> Result<Self> {
        let all = [Self::Returns, Self::Panics, Self::Open];
        all.get(usize::from(byte)).copied().context("an outcome is unknown")
    }
}

pub(crate) struct Expected {
    /// The outputs, if only the work-items that return take part.
    pub(crate) outputs: Rounds,
    /// By case, then round, then lane.
    pub(crate) outcomes: Vec<Outcome>,
}

impl Expected {
    pub(crate) fn lanes(&self, shape: Shape, case: usize, round: usize) -> &[Outcome] {
        &self.outcomes[(case * shape.rounds + round) * shape.lanes..][..shape.lanes]
    }
}

type Evaluate = unsafe extern "C" fn(usize, usize, *const u8, *mut u8, usize) -> u8;

pub(crate) struct Reference {
    evaluate: Evaluate,
    _library: Library,
}

impl Reference {
    /// # Safety
    /// The file must be a build of [`source::host`].
    pub(crate) unsafe fn load(path: &Path) -> Result<Self> {
        // SAFETY: such a library runs nothing as it loads, and `evaluate` has this type.
        unsafe {
            let library = Library::new(path)?;
            Ok(Self { evaluate: *library.get(b"evaluate")?, _library: library })
        }
    }

    /// # Safety
    /// The library's `k`th kernel must be `kernel`, and `data` its data.
    pub(crate) unsafe fn run(&self, k: usize, kernel: &Kernel, data: &Data) -> Result<Expected> {
        let (mut outputs, mut outcomes) = (data.outputs.clone(), Vec::new());
        let mut before = Vec::new();
        for (c, columns) in data.layout.cases.iter().enumerate() {
            for round in 0..kernel.shape.rounds {
                let (x, y) = (data.inputs.round(round), outputs.round_mut(round));
                for lane in 0..kernel.shape.lanes {
                    before.clear();
                    columns.outputs.iter().for_each(|it| before.extend_from_slice(&y[it.of(lane)]));
                    // SAFETY: the case stays within the layout that both buffers have.
                    let outcome = Outcome::from_byte(unsafe {
                        (self.evaluate)(k, c, x.as_ptr(), y.as_mut_ptr(), lane)
                    })?;
                    outcomes.push(outcome);
                    if outcome == Outcome::Returns {
                        continue;
                    }
                    ensure!(
                        outcome == Outcome::Open || columns.switch.is_some(),
                        "a line of case {c} panics, and its template lacks the mark:\n{}",
                        source::kernel(0, kernel)
                    );
                    let mut rest = before.as_slice();
                    for range in columns.outputs.iter().map(|it| it.of(lane)) {
                        let old;
                        (old, rest) = rest.split_at(range.len());
                        y[range].copy_from_slice(old);
                    }
                }
            }
        }
        Ok(Expected { outputs, outcomes })
    }
}
