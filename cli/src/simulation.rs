//! The simulator's flags, which `run` and `exec` share.

use anyhow::Result;
use std::ffi::OsString;
use wavesmith::sim::{self, Level, Rule};

#[derive(clap::Args)]
pub(crate) struct Simulation {
    /// Turn the simulator's sanitizer off; bounds are still checked
    #[arg(long)]
    no_check: bool,
    /// Shuffle the order of waves and workgroups, and the last bits that hardware does not promise
    #[arg(long)]
    seed: Option<u64>,
    /// The wave instructions after which the simulator takes a kernel for endless
    #[arg(long, value_name = "INSTRUCTIONS")]
    budget: Option<u64>,
    /// Estimate the time on this GPU, such as MI300X [default: the best known that fits]
    #[arg(long, value_name = "NAME")]
    gpu: Option<sim::GpuModel>,
    /// Silence these reports, such as `uninitialized`, `race@my_kernel` or `all@my_kernel`
    #[arg(long, value_name = "KIND[@KERNEL]", value_delimiter = ',')]
    allow: Vec<String>,
    /// Make these reports warnings
    #[arg(long, value_name = "KIND[@KERNEL]", value_delimiter = ',')]
    warn: Vec<String>,
    /// Make these reports errors; `all` does so for every warning
    #[arg(long, value_name = "KIND[@KERNEL]", value_delimiter = ',')]
    deny: Vec<String>,
}

impl Simulation {
    fn rules(&self) -> [(&'static str, Level, &[String]); 3] {
        [
            ("WAVESMITH_ALLOW", Level::Allow, &self.allow),
            ("WAVESMITH_WARN", Level::Warn, &self.warn),
            ("WAVESMITH_DENY", Level::Deny, &self.deny),
        ]
    }

    pub(crate) fn names_a_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// The options of the environment, as the flags change them.
    pub(crate) fn options(&self) -> Result<sim::Options> {
        let mut options = sim::options_from_env()?;
        options.checks &= !self.no_check;
        options.shuffle = self.seed.or(options.shuffle);
        options.budget = self.budget.unwrap_or(options.budget);
        options.gpu = self.gpu.or(options.gpu);
        options.estimate |= self.names_a_gpu();
        for (_, level, list) in self.rules() {
            list.iter()
                .try_for_each(|it| Rule::new(level, it).map(|rule| options.rules.push(rule)))?;
        }
        Ok(options)
    }

    /// The variables that give another process the same options.
    pub(crate) fn variables(&self, profiles: bool) -> Result<Vec<(&'static str, OsString)>> {
        let options = self.options()?;
        let numbers = [
            ("WAVESMITH_CHECK", Some(options.checks.into())),
            ("WAVESMITH_SEED", options.shuffle),
            ("WAVESMITH_BUDGET", Some(options.budget)),
        ];
        let numbers =
            numbers.into_iter().filter_map(|(name, n)| Some((name, n?.to_string().into())));
        let lists = self.rules().map(|(name, _, list)| {
            let mut all = std::env::var_os(name).unwrap_or_default();
            list.iter().for_each(|reports| all.push(format!(",{reports}")));
            (name, all)
        });
        let gpu = options.gpu.map_or("1", sim::GpuModel::name);
        let profile = (profiles || options.estimate).then(|| ("WAVESMITH_PROFILE", gpu.into()));
        Ok(numbers.chain(lists).chain(profile).collect())
    }
}
