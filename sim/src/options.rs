//! How a simulated GPU schedules and checks its kernels.

use crate::error::{Error, Result};
use crate::isa::Numerics;
use crate::{GpuModel, Level, Rule};

const RESIDENCY: u32 = 256;
const SHUFFLED_RESIDENCY: u32 = 8;

/// The settings of a [`Gpu`](crate::Gpu).
///
/// ```
/// let mut options = wavesmith_sim::Options::default();
/// options.shuffle = Some(7);
/// options.residency = Some(4);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether the sanitizer runs. Bounds and the budget are checked either way. Default: on.
    pub checks: bool,
    /// A seed that shuffles the order of workgroups and waves, and varies the last bit of results
    /// where the hardware's is unknown. The launch then runs on one thread, so the same seed gives
    /// the same run. Default: none, workgroups start in order.
    pub shuffle: Option<u64>,
    /// The most workgroups that are resident at once. Default: 256, or 8 when shuffling.
    pub residency: Option<u32>,
    /// The wave instructions that may run without any workgroup ending, before the kernel is
    /// reported as never ending. Default: 250 million.
    pub budget: u64,
    /// The most CPU threads that one launch uses. Default: every core.
    pub threads: Option<usize>,
    /// The bytes that can be allocated at once. Default: 8 GiB.
    pub memory_bytes: u64,
    /// Whether each launch is also run on a literal build of its kernel, and fails with
    /// [`Error::Miscompiled`](crate::Error::Miscompiled) if the two differ. Default: off.
    pub verify: bool,
    /// Whether matrix and dot products of floats round as the hardware does. Without that they are
    /// plain f32 sums, which are several times faster to simulate. Default: on.
    pub hardware_rounding: bool,
    /// Which of the sanitizer's reports are silent, warnings or errors. Default: no rules.
    pub rules: Vec<Rule>,
    /// Whether each report has an [`Estimate`](crate::Estimate). Default: off.
    pub estimate: bool,
    /// The GPU that estimates are for. Default: the best known with the code's architecture.
    pub gpu: Option<GpuModel>,
    /// Whether a launch is only estimated, from a sample of its workgroups. It then writes nothing,
    /// is not checked, and has the counters of the sample. Default: off.
    pub sample: bool,
    /// Whether the process prints its launches' estimates by kernel when it ends. Default: off.
    pub summary: bool,
}

/// Reads an environment variable. An empty one counts as unset.
fn variable<T>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty());
    let invalid =
        |value| Error::InvalidOption(format!("{name} is {value:?}; set it to {expected}"));
    value.map(|value| parse(&value.to_string_lossy()).ok_or_else(|| invalid(value))).transpose()
}

impl Options {
    /// The defaults, as changed by `WAVESMITH_CHECK`, `WAVESMITH_SEED`, `WAVESMITH_VERIFY`,
    /// `WAVESMITH_BUDGET`, `WAVESMITH_HARDWARE_ROUNDING`, `WAVESMITH_PROFILE`, `WAVESMITH_ALLOW`, `WAVESMITH_WARN` and
    /// `WAVESMITH_DENY`.
    pub fn from_env() -> Result<Self> {
        let switch =
            |name| variable(name, "0 or 1", |it| ["0", "1"].contains(&it).then_some(it == "1"));
        let number = |name| variable(name, "a whole number", |value| value.parse().ok());
        let mut options = Self::default();
        options.checks = switch("WAVESMITH_CHECK")?.unwrap_or(options.checks);
        options.verify = switch("WAVESMITH_VERIFY")?.unwrap_or(options.verify);
        options.hardware_rounding = switch("WAVESMITH_HARDWARE_ROUNDING")?.unwrap_or(true);
        options.shuffle = number("WAVESMITH_SEED")?;
        options.budget = number("WAVESMITH_BUDGET")?.unwrap_or(options.budget);
        let expected = format!("0, 1 or one of {:?}", Vec::from_iter(GpuModel::all()));
        let profile = variable("WAVESMITH_PROFILE", &expected, |value| match value {
            "0" | "1" => Some((value == "1", None)),
            name => Some((true, Some(name.parse().ok()?))),
        });
        (options.summary, options.gpu) = profile?.unwrap_or_default();
        for (name, level) in [
            ("WAVESMITH_ALLOW", Level::Allow),
            ("WAVESMITH_WARN", Level::Warn),
            ("WAVESMITH_DENY", Level::Deny),
        ] {
            let list = std::env::var_os(name).unwrap_or_default();
            for reports in
                list.to_string_lossy().split(',').map(str::trim).filter(|it| !it.is_empty())
            {
                let invalid = |cause| Error::InvalidOption(format!("in {name}, {cause}"));
                options.rules.push(Rule::new(level, reports).map_err(invalid)?);
            }
        }
        Ok(options)
    }

    pub(crate) fn wants_an_estimate(&self) -> bool {
        self.estimate || self.sample || self.summary
    }

    pub(crate) fn numerics(&self) -> Numerics {
        let seed = self.shuffle.map(|seed| fastrand::Rng::with_seed(seed).u32(..));
        Numerics { hardware_rounding: self.hardware_rounding, seed }
    }

    pub(crate) fn most_resident(&self) -> u32 {
        let usual = if self.shuffle.is_some() { SHUFFLED_RESIDENCY } else { RESIDENCY };
        self.residency.unwrap_or(usual).max(1)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            checks: true,
            shuffle: None,
            residency: None,
            budget: 250_000_000,
            threads: None,
            memory_bytes: 8 << 30,
            verify: false,
            hardware_rounding: true,
            rules: Vec::new(),
            estimate: false,
            gpu: None,
            sample: false,
            summary: false,
        }
    }
}
