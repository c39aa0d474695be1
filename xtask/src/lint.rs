//! `cargo xtask lint`.

use crate::{cargo, forget_own_package, must_pass, root};
use anyhow::Result;
use wavesmith_builder::{Arch, device_cargo, kernel_crates};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub(crate) fn run() -> Result<()> {
    must_pass("rustfmt", &mut cargo(&["fmt", "--all", "--check"]))?;
    must_pass(
        "clippy",
        cargo(&["clippy", "--workspace", "--all-targets", "--all-features"]).args(DENY_WARNINGS),
    )?;
    let lean_host = ["clippy", "--package", "wavesmith", "--no-default-features"];
    must_pass("clippy without the simulator", cargo(&lean_host).args(DENY_WARNINGS))?;
    device_code()?;
    let mut rustdoc = cargo(&["doc", "--workspace", "--no-deps", "--all-features", "--lib"]);
    must_pass("rustdoc", rustdoc.env("RUSTDOCFLAGS", "--deny warnings"))
}

/// Device code differs by architecture, so clippy sees it once for each.
fn device_code() -> Result<()> {
    let folders = kernel_crates(root())?;
    for arch in Arch::TESTED.iter().copied().chain(["gfx908".parse()?, "sm_90".parse()?]) {
        let mut clippy = device_cargo(arch)?;
        forget_own_package(&mut clippy);
        clippy.current_dir(root()).args(["clippy", "--target-dir", "target/device-lint"]);
        clippy.args(["--package", "wavesmith-device"]);
        if !arch.is_nvidia() {
            clippy.args(["--package", "bare-kernels"]);
        }
        for folder in &folders {
            clippy.arg("--package").arg(format!("path+file://{}", folder.display()));
        }
        must_pass(&format!("clippy for {arch}"), clippy.args(DENY_WARNINGS))?;
    }
    Ok(())
}
