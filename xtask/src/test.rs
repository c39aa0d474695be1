//! `cargo xtask test`.

use crate::{cargo, must_pass, prepare_core};
use anyhow::Result;
use std::env;

/// One architecture of each wave size, for the kernels that build scripts embed.
const SAMPLED_ARCHS: &str = "gfx942,gfx1100";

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
        let mut tests = cargo(&["test", "--workspace", "--no-fail-fast"]);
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
        must_pass("the tests", tests.args(self.filter))
    }
}
