//! `cargo xtask pack`.

use crate::{cargo, root};
use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::fs;
use wavesmith_builder::{Arch, Builder};

/// A test program that can run on a real GPU.
struct Suite {
    name: &'static str,
    /// The crates of `tests/kernels` that it loads. The array tests embed theirs.
    kernels: &'static [&'static str],
    /// What it is run with. The tests left out need a compiler or the simulator.
    arguments: &'static str,
}

const SUITES: [Suite; 3] = [
    Suite { name: "host", kernels: &["host"], arguments: "conformance::" },
    Suite {
        name: "collectives",
        kernels: &["collectives"],
        arguments: "--skip no_kernel_uses_scratch --skip dpp_control --skip carry_the_hint",
    },
    Suite { name: "array", kernels: &[], arguments: "" },
];

#[derive(clap::Args)]
pub(crate) struct Pack {
    /// The architecture of the GPU
    #[arg(long)]
    arch: Arch,
    /// Where the folder goes [default: target/pack]
    #[arg(long)]
    out: Option<PathBuf>,
}

impl Pack {
    pub(crate) fn run(self) -> Result<()> {
        let Self { arch, out } = self;
        let out = out.unwrap_or_else(|| root().join("target/pack"));
        fs::create_dir_all(out.join("objects")).with_context(|| format!("cannot create {out:?}"))?;

        let mut build = cargo(&["build", "--bin", "wavesmith-bench"]);
        for package in ["wavesmith-bench", "wavesmith-tests", "wavesmith-array-tests"] {
            build.args(["--package", package]);
        }
        build.args(SUITES.iter().flat_map(|suite| ["--test", suite.name]));
        copy_programs(build.env("WAVESMITH_ARCH", arch.name()), &out)?;

        // One conformance test offers the device another architecture's code.
        let other = if arch == Arch::GFX1100 { Arch::GFX942 } else { Arch::GFX1100 };
        let wanted = SUITES.iter().flat_map(|suite| suite.kernels).map(|&name| (name, arch));
        for (name, arch) in wanted.chain([("host", other)]) {
            let builder = Builder::for_crate(root().join("tests/kernels").join(name));
            for artifact in builder.archs([arch]).build()? {
                fs::copy(artifact.path, out.join(format!("objects/{name}.{arch}")))?;
            }
        }
        write_script(&out.join("run-tests"), arch)?;
        println!("copy {} to the machine, and run `run-tests` or `wavesmith-bench`", out.display());
        Ok(())
    }
}

fn copy_programs(build: &mut Command, out: &Path) -> Result<()> {
    build.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let output = build.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "the build failed");
    for message in Message::parse_stream(output.stdout.as_slice()) {
        if let Message::CompilerArtifact(artifact) = message?
            && let Some(program) = artifact.executable
        {
            fs::copy(program, out.join(artifact.target.name))?;
        }
    }
    Ok(())
}

fn write_script(path: &Path, arch: Arch) -> Result<()> {
    let device = if arch.is_nvidia() { "cuda" } else { "hip" };
    let run = |suite: &Suite| format!("\"$@\" ./{} {} || status=1\n", suite.name, suite.arguments);
    let runs: String = SUITES.iter().map(run).collect();
    let script = format!(
        r#"#!/bin/sh
# Runs the tests on the GPU. Any arguments are a command to run them under, such as a sanitizer.
cd "$(dirname "$0")" || exit
export WAVESMITH_DEVICE="${{WAVESMITH_DEVICE:-{device}}}" WAVESMITH_TEST_OBJECTS=objects
status=0
{runs}exit $status
"#
    );
    fs::write(path, script)?;
    Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
}
