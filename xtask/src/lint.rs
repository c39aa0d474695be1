//! `cargo xtask lint`.

use crate::{cargo, forget_own_package, must_pass, root};
use anyhow::{Context, Result};
use std::path::Path;
use std::process::Command;
use wavesmith_builder::{Arch, device_cargo, kernel_crates};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub(crate) fn run() -> Result<()> {
    must_pass("rustfmt", &mut cargo(&["fmt", "--all", "--check"]))?;
    python()?;
    device_code()?;
    must_pass(
        "clippy",
        cargo(&["clippy", "--workspace", "--all-targets", "--all-features"]).args(DENY_WARNINGS),
    )?;
    let lean_host = ["clippy", "--package", "wavesmith", "--no-default-features"];
    must_pass("clippy without the simulator", cargo(&lean_host).args(DENY_WARNINGS))?;
    popular_crates()?;
    let mut rustdoc = cargo(&["doc", "--workspace", "--no-deps", "--all-features", "--lib"]);
    must_pass("rustdoc", rustdoc.env("RUSTDOCFLAGS", "--deny warnings"))
}

/// The one crate that is a workspace of its own.
fn popular_crates() -> Result<()> {
    let clippy = ["clippy", "--no-default-features", "--features=slow"];
    for arguments in [&["fmt", "--check"], &[clippy, DENY_WARNINGS].concat()[..]] {
        let mut check = Command::new(env!("CARGO"));
        forget_own_package(&mut check);
        check.current_dir(root().join("tests/kernels/crates")).args(arguments);
        check.env("CARGO_TARGET_DIR", root().join("target/crates"));
        must_pass(&format!("{} on the popular crates", arguments[0]), &mut check)?;
    }
    Ok(())
}

fn package_id(folder: &Path) -> Result<String> {
    let output = Command::new(env!("CARGO")).arg("pkgid").current_dir(folder).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// Device code differs by architecture, so clippy sees it once for each.
fn device_code() -> Result<()> {
    let packages = kernel_crates(root())?
        .iter()
        .map(|folder| package_id(folder))
        .collect::<Result<Vec<_>>>()?;
    for arch in Arch::parse_list("sm_90,all,gfx908,gfx90c,gfx1010")? {
        let mut clippy = device_cargo(arch)?;
        forget_own_package(&mut clippy);
        clippy.current_dir(root()).args(["clippy", "--target-dir", "target/device-lint"]);
        clippy.args(["--package", "wavesmith-device"]);
        if !arch.is_nvidia() {
            clippy.args(["--package", "bare-kernels"]);
        }
        clippy.args(packages.iter().flat_map(|package| ["--package", package]));
        must_pass(&format!("clippy for {arch}"), clippy.args(DENY_WARNINGS))?;
    }
    Ok(())
}

/// With the tools that `.ci/install` provides. Tests have no type annotations.
fn python() -> Result<()> {
    const PEERS: &str = "bench/peers";
    const SCRIPTS: &str = "examples/llama/tests";
    let home = std::env::home_dir().context("there is no home folder")?;
    let tools = home.join(".cache/wavesmith-ci/python/bin");
    let checks: [(&str, &[&str]); 3] = [
        (
            "ruff",
            &["format", "--check", "--no-cache", "--line-length=100", "tests/triton", SCRIPTS],
        ),
        (
            "ruff",
            &["check", "--no-cache", "--config=src=[\"tests/triton\"]", "tests/triton", SCRIPTS],
        ),
        // PyTorch is too large to install for its types.
        ("mypy", &["--strict", "--ignore-missing-imports", "--cache-dir=target/mypy"]),
    ];
    for (tool, arguments) in checks {
        let mut check = Command::new(tools.join(tool));
        check.current_dir(root()).args(arguments).arg(PEERS);
        must_pass(&format!("{tool} (from `.ci/install`)"), &mut check)?;
    }
    Ok(())
}
