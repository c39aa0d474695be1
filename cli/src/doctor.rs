//! `doctor`: what this machine has, and how to get what it lacks.

use anyhow::Result;
use std::io::Write;
use std::{fmt, fs::File};
use wavesmith::{Device, HipRuntime};
use wavesmith_object::InstalledGpu;
use wavesmith_toolchain::{Disassembler, Toolchain};

/// The number of problems found.
#[derive(Debug)]
pub(crate) struct Unwell(usize);

impl fmt::Display for Unwell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of the checks above failed", self.0)
    }
}

impl std::error::Error for Unwell {}

enum Finding {
    Good(String),
    /// Nothing is wrong, though something is missing.
    Note(String),
    Problem(String),
}

fn finding<T>(result: Result<T, impl fmt::Display>, describe: impl FnOnce(T) -> String) -> Finding {
    result.map_or_else(
        |error| Finding::Problem(error.to_string()),
        |found| Finding::Good(describe(found)),
    )
}

fn toolchain() -> Finding {
    let usable =
        Toolchain::find().and_then(|found| Disassembler::new(found, "gfx942", 64).map(|_| found));
    finding(usable, |found| format!("Rust {} at {}", Toolchain::RELEASE, found.sysroot().display()))
}

fn rust_src() -> Finding {
    match wavesmith_builder::find_rust_src().transpose() {
        Some(found) => finding(found, |folder| folder.display().to_string()),
        None => Finding::Note(format!(
            "not installed; the first build does that, or run `rustup component add rust-src --toolchain {}`",
            Toolchain::RELEASE
        )),
    }
}

fn hip(needed: bool) -> Finding {
    match HipRuntime::load() {
        Err(_) if !needed => Finding::Note("not found; it is needed only to use an AMD GPU".into()),
        loaded => finding(loaded, |runtime| {
            let [major, minor, _] = runtime.version();
            format!("{major}.{minor} from {}", runtime.library().display())
        }),
    }
}

fn driver_access() -> Finding {
    let opened = File::options().read(true).write(true).open("/dev/kfd").map_err(|cause| {
        format!(
            "{cause}; join the group that owns it (`sudo usermod -aG render,video $USER`, then log \
             in again), and give a container `--device /dev/kfd --device /dev/dri`"
        )
    });
    finding(opened, |_| "readable and writable".into())
}

pub(crate) fn run(out: &mut impl Write) -> Result<()> {
    let gpus = InstalledGpu::all();
    let mut findings =
        vec![("toolchain", toolchain()), ("rust-src", rust_src()), ("HIP", hip(!gpus.is_empty()))];
    if gpus.is_empty() {
        let note =
            "none; kernels run in the simulator. If there is one, load the `amdgpu` kernel module";
        findings.push(("AMD GPU", Finding::Note(note.into())));
        findings.push(("/dev/kfd", Finding::Note("not needed without an AMD GPU".into())));
    } else {
        findings.extend(
            gpus.iter().map(|gpu| ("AMD GPU", finding(gpu.arch(), |arch| arch.to_string()))),
        );
        findings.push(("/dev/kfd", driver_access()));
    }
    findings.push(("device", finding(Device::open(), |device| device.to_string())));

    for (subject, finding) in &findings {
        let (verdict, text) = match finding {
            Finding::Good(text) => ("ok", text),
            Finding::Note(text) => ("note", text),
            Finding::Problem(text) => ("PROBLEM", text),
        };
        writeln!(out, "{verdict:8}{subject:11}{text}")?;
    }
    match findings.iter().filter(|(_, finding)| matches!(finding, Finding::Problem(_))).count() {
        0 => Ok(()),
        problems => Err(Unwell(problems).into()),
    }
}
