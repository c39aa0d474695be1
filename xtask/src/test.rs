//! `cargo xtask test`.

use crate::suites::{self, Suite};
use crate::{cargo, forget_own_package, prepare_core};
use anyhow::Result;
use std::path::Path;
use std::process::Command;
use std::{env, thread};
use wavesmith_builder::Arch;

/// One architecture of each wave size, for the kernels that build scripts embed.
const SAMPLED_ARCHS: &str = "gfx942,gfx1100";

/// Each has threads of its own too.
const MOST_SUITES_AT_ONCE: usize = 4;

const HAS_MPI: &str = ".cache/wavesmith-ci/has-mpi";

const STAND_IN: &str = "libwavesmith_hip.so";
/// HIP 7.0, and 4 GiB.
const STAND_IN_SETTINGS: [(&str, &str); 2] =
    [("HIP_STAND_IN_VERSION", "70051831"), ("HIP_STAND_IN_MEMORY", "4294967296")];

#[derive(clap::Args)]
pub(crate) struct Test {
    /// Run every architecture and type, not a sample
    #[arg(long)]
    full: bool,
    /// Run the suites on a real AMD GPU: hip or hip:N. For an NVIDIA GPU, see `pack`
    #[arg(long)]
    device: Option<String>,
    /// Put the tests' stand-in for HIP, with two GPUs of this architecture, in place of the real one
    #[arg(long, value_name = "ARCH", requires = "device")]
    stand_in: Option<Arch>,
    /// Run only the tests whose names contain this
    filter: Option<String>,
}

impl Test {
    pub(crate) fn run(self) -> Result<()> {
        prepare_core()?;
        // Only `.ci/install` vouches for all that the `mpi` crate needs to build.
        let has_mpi = env::home_dir().is_some_and(|home| home.join(HAS_MPI).exists());
        let features = if has_mpi { "--features=heat/mpi" } else { "--features=" };
        let mut build = cargo(&["test", "--workspace", features]);
        self.set_variables(&mut build);
        let mut all = suites::build(build)?;
        let examples = cargo(&["test", "--workspace", features, "--doc", "--no-fail-fast"]);
        all.push(Suite { name: "the documentation".into(), command: examples });
        // Cargo builds the stand-in beside the tests.
        let library = Path::new(all[0].command.get_program()).with_file_name(STAND_IN);
        for Suite { command, .. } in &mut all {
            if let Some(arch) = self.stand_in {
                command
                    .env("WAVESMITH_HIP_LIBRARY", &library)
                    .env("HIP_STAND_IN_GPUS", format!("{arch},{arch}"));
                command.envs(STAND_IN_SETTINGS);
            }
            forget_own_package(command);
            self.set_variables(command.args(&self.filter));
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        // One test fills most of a GPU's memory.
        let is_real = self.device.is_some() && self.stand_in.is_none();
        suites::run(all, if is_real { 1 } else { cores.min(MOST_SUITES_AT_ONCE) })
    }

    fn set_variables(&self, tests: &mut Command) {
        if self.full {
            tests.env("WAVESMITH_TEST_FULL", "1").env("WAVESMITH_TEST_HUB", "1");
        }
        if let Some(device) = &self.device {
            // The builder then picks this machine's GPUs, if they are AMD's.
            tests.env("WAVESMITH_DEVICE", device);
            if let Some(arch) = self.stand_in {
                tests.env("WAVESMITH_ARCH", format!("{arch},{SAMPLED_ARCHS}"));
            }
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
