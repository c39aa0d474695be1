//! `cargo xtask test`.

use crate::suites::{self, Suite};
use crate::{cargo, forget_own_package, prepare_core};
use anyhow::Result;
use std::process::Command;
use std::{env, thread};

/// One architecture of each wave size, for the kernels that build scripts embed.
const SAMPLED_ARCHS: &str = "gfx942,gfx1100";

/// Each has threads of its own too.
const MOST_SUITES_AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub(crate) struct Test {
    /// Run every architecture and type, not a sample
    #[arg(long)]
    full: bool,
    /// Run the suites on a real AMD GPU: hip or hip:N. For an NVIDIA GPU, see `pack`
    #[arg(long)]
    device: Option<String>,
    /// Run only the tests whose names contain this
    filter: Option<String>,
}

impl Test {
    pub(crate) fn run(self) -> Result<()> {
        prepare_core()?;
        let mut build = cargo(&["test", "--workspace"]);
        self.set_variables(&mut build);
        let mut all = suites::build(build)?;
        let examples = cargo(&["test", "--workspace", "--doc", "--no-fail-fast"]);
        all.push(Suite { name: "the documentation".into(), command: examples });
        for Suite { command, .. } in &mut all {
            forget_own_package(command);
            self.set_variables(command.args(&self.filter));
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        // One test fills most of a GPU's memory.
        suites::run(all, if self.device.is_some() { 1 } else { cores.min(MOST_SUITES_AT_ONCE) })
    }

    fn set_variables(&self, tests: &mut Command) {
        if self.full {
            tests.env("WAVESMITH_TEST_FULL", "1");
        }
        if let Some(device) = &self.device {
            // The builder then picks this machine's GPUs, if they are AMD's.
            tests.env("WAVESMITH_DEVICE", device);
            if device.starts_with("cuda") && env::var_os("WAVESMITH_ARCH").is_none() {
                tests.env("WAVESMITH_ARCH", "sm_80,sm_90");
            }
        } else {
            tests.env("WAVESMITH_DEVICE", "sim");
            if env::var_os("WAVESMITH_ARCH").is_none() {
                tests.env("WAVESMITH_ARCH", if self.full { "all" } else { SAMPLED_ARCHS });
            }
        }
    }
}
