//! Runs the cases of `tests/kernels/reports`, and compares their answers with the host's.

use crate::{edges, kernels};
use reports_kernels::{Answer, Case, Mode, ROWS, Row};
use std::fmt;
use wavesmith::{Argument, Grid, Module};
use wavesmith_object::{Arch, CodeObject};

/// A kernel that disagrees with the host.
#[derive(Debug)]
pub struct Failure {
    /// The name of the case.
    pub case: &'static str,
    /// Which of its kernels.
    pub mode: Mode,
    /// Where it ran.
    pub arch: Arch,
    /// The first wrong answer, or why there was none.
    pub detail: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} {}: {}", self.case, self.mode, self.arch, self.detail)
    }
}

/// A build of the crate, loaded on a device.
pub struct Runner {
    object: CodeObject,
    module: Module,
}

impl Runner {
    /// Loads `object`, which must be a build of `tests/kernels/reports`.
    pub fn new(object: CodeObject) -> Self {
        let device = kernels::device(object.arch());
        // SAFETY: the builder made it, of safe code.
        Self { module: unsafe { device.load_object(object.clone()) }.unwrap(), object }
    }

    /// Whether the case of this name is right in every mode.
    pub fn agrees(&mut self, name: &str) -> bool {
        let case = reports_kernels::all().find(|case| case.name == name);
        self.failures(case.unwrap_or_else(|| panic!("there is no case `{name}`"))).is_empty()
    }

    /// The modes in which `case` is wrong.
    pub fn failures(&mut self, case: &Case) -> Vec<Failure> {
        let arch = self.module.device().arch();
        let failure = |&mode| {
            let detail = self.check(case, mode).err()?;
            Some(Failure { case: case.name, mode, arch, detail })
        };
        case.modes.iter().filter_map(failure).collect()
    }

    /// Runs one kernel of `case`, and describes its first wrong answer.
    pub fn check(&mut self, case: &Case, mode: Mode) -> Result<(), String> {
        let rows = edges::rows(case);
        let groups = (ROWS / mode.answers()).min(128);
        let answers = self.launch(case, mode, &rows, groups).map_err(|error| {
            // A device stays failed after a fault.
            *self = Self::new(self.object.clone());
            error.to_string().lines().next().unwrap_or_default().to_owned()
        })?;
        let mut wrong = answers.iter().enumerate().filter_map(|(i, &answer)| {
            let (group, id) = (i / mode.answers(), i % mode.answers());
            let row = mode.operands(&rows, group, id);
            let [answer, expected] = [answer, (case.expected)(row, id as u32)].map(case.canonical);
            (answer != expected).then_some((row.map(|word| *word), answer, expected))
        });
        let Some((row, answer, expected)) = wrong.next() else { return Ok(()) };
        let (operands, count) = (&row[..case.operands.len()], 1 + wrong.count());
        Err(format!(
            "{operands:x?} gives {answer:x?}, not {expected:x?} ({count} of {} wrong)",
            answers.len()
        ))
    }

    fn launch(
        &self,
        case: &Case,
        mode: Mode,
        rows: &[Row],
        groups: usize,
    ) -> wavesmith::Result<Vec<Answer>> {
        let rows = self.module.device().upload(rows)?;
        let mut out = self.module.device().zeros::<Answer>(ROWS)?;
        let arguments = [Argument::memory(&rows), Argument::memory_mut(&mut out)];
        let kernel = format!("{}_{}", case.name, mode as usize);
        // SAFETY: these are the parameters of every kernel in the crate, and all are safe code.
        unsafe { self.module.launch_by_name(&kernel, Grid::workgroups(groups), &arguments) }?;
        Ok(out.download()?[..groups * mode.answers()].to_vec())
    }
}
