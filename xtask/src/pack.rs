//! `cargo xtask pack`.

use crate::{cargo, root};
use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use wavesmith_builder::{Arch, Builder};

/// A test program that can run on a real GPU.
struct Suite {
    name: &'static str,
    /// The crates of `tests/kernels` that it loads. The array and nn tests embed theirs.
    kernels: &'static [&'static str],
    /// The part of it to run.
    only: &'static str,
    /// Parts of the names of tests that need a compiler, the simulator or AMD's instructions.
    skipped: &'static [&'static str],
}

const SUITES: [Suite; 10] = [
    Suite { name: "host", kernels: &["host"], only: "conformance::", skipped: &[] },
    Suite {
        name: "collectives",
        kernels: &["collectives"],
        only: "",
        skipped: &["scratch", "dpp_control", "carry_the_hint", "are_no_loops"],
    },
    Suite {
        name: "device",
        kernels: &["debugging", "matrix", "numbers", "tiles"],
        only: "",
        skipped: &[
            "scratch",
            "raw::",
            "hip_names::",
            "use_the_hardware",
            "named_after_it",
            "limits_the_registers",
            "changes_the_code",
            "matrix_cores",
            "machine_code",
            "their_own_loads",
            "as_documented",
        ],
    },
    Suite {
        name: "compiler",
        kernels: &["reports", "workarounds"],
        only: "samples:: reports::",
        skipped: &[],
    },
    Suite {
        name: "calls",
        kernels: &["calls"],
        only: "",
        skipped: &["scratch", "cannot_reach_it", "take_code_for_each"],
    },
    Suite { name: "communicator", kernels: &["host"], only: "conformance::", skipped: &[] },
    Suite { name: "idioms", kernels: &["idioms"], only: "", skipped: &[] },
    Suite { name: "messages", kernels: &["messages"], only: "", skipped: &["scratch"] },
    Suite { name: "array", kernels: &[], only: "", skipped: &["stored::", "communicator::"] },
    Suite { name: "nn", kernels: &[], only: "", skipped: &[] },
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
        fs::create_dir_all(out.join("objects"))
            .with_context(|| format!("cannot create {out:?}"))?;

        // As `cargo xtask bench` builds them, or short operations would read slower.
        let mut benchmarks = cargo(&["build", "--release"]);
        benchmarks.args(["--package", "wavesmith-bench", "--package", "wavesmith-all-reduce"]);
        copy_programs(benchmarks.env("WAVESMITH_ARCH", arch.name()), &out)?;

        let mut build = cargo(&["build"]);
        for package in ["wavesmith-tests", "wavesmith-array-tests", "wavesmith-nn-tests"] {
            build.args(["--package", package]);
        }
        build.args(SUITES.iter().flat_map(|suite| ["--test", suite.name]));
        copy_programs(build.env("WAVESMITH_ARCH", arch.name()), &out)?;

        // One conformance test offers the device another architecture's code.
        let other = if arch == Arch::GFX1100 { Arch::GFX942 } else { Arch::GFX1100 };
        let wanted = SUITES.iter().flat_map(|suite| suite.kernels).map(|&name| (name, arch));
        for (name, arch) in wanted.chain([("host", other)]) {
            let builder = Builder::for_crate(root().join("tests/kernels").join(name));
            for artifact in builder.archs([arch]).quiet().build()? {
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
    let run = |suite: &Suite| {
        let skips: String = suite.skipped.iter().map(|name| format!(" --skip {name}")).collect();
        format!("\"$@\" ./{} {}{skips} || status=1\n", suite.name, suite.only)
    };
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
