//! `doctor`: what this machine has, and how to get what it lacks.

use anyhow::Result;
use std::io::Write;
use std::path::PathBuf;
use std::{env, fmt, fs::File};
use wavesmith::{Backend, Device, HipRuntime, Rccl};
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

/// Programs for one GPU do not need it, so its absence is only a note.
fn rccl() -> Finding {
    if HipRuntime::load().is_err() {
        return Finding::Note(
            "not looked for without HIP; only a job on several GPUs needs it".into(),
        );
    }
    match Rccl::load(Backend::Hip) {
        Ok(rccl) => {
            let [major, minor, _] = rccl.version();
            Finding::Good(format!("{major}.{minor} from {}", rccl.library().display()))
        }
        Err(error) => Finding::Note(error.to_string()),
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

fn caches() -> Vec<Finding> {
    // Without a toolchain there is no knowing which cache is in use, and that is reported already.
    let Ok(damaged) = wavesmith_builder::damaged_files(&env::current_dir().unwrap_or_default())
    else {
        return Vec::new();
    };
    if damaged.is_empty() {
        return vec![Finding::Good("whole".into())];
    }
    let problem = |file: &PathBuf| {
        let remedy = "the next build that needs it makes it again";
        Finding::Problem(format!("{} is damaged or missing; {remedy}", file.display()))
    };
    damaged.iter().map(problem).collect()
}

fn gpu(gpu: &InstalledGpu, another_is_supported: bool) -> Finding {
    let InstalledGpu { processor, hardware, .. } = gpu;
    match gpu.arch() {
        Ok(arch) if processor == hardware => Finding::Good(arch.to_string()),
        Ok(arch) => Finding::Good(format!("{hardware}, as {arch} by HSA_OVERRIDE_GFX_VERSION")),
        Err(_) if another_is_supported => {
            Finding::Note(format!("{processor} is not supported, and is passed over"))
        }
        Err(error) => Finding::Problem(error.to_string()),
    }
}

pub(crate) fn run(out: &mut impl Write) -> Result<()> {
    let gpus = InstalledGpu::all();
    let mut findings = vec![("toolchain", toolchain()), ("rust-src", rust_src())];
    findings.extend(caches().into_iter().map(|finding| ("caches", finding)));
    findings.push(("HIP", hip(!gpus.is_empty())));
    findings.push(("RCCL", rccl()));
    if !gpus.is_empty() {
        let any_is_supported = gpus.iter().any(|gpu| gpu.arch().is_ok());
        findings.extend(gpus.iter().map(|it| ("AMD GPU", gpu(it, any_is_supported))));
        findings.push(("/dev/kfd", driver_access()));
    } else if InstalledGpu::are_hidden() {
        let note = "this is WSL2, where only HIP can tell; one needs AMD's Windows driver and ROCm";
        findings.push(("AMD GPU", Finding::Note(note.into())));
        findings.push(("/dev/kfd", Finding::Note("not needed on WSL2".into())));
    } else {
        let note =
            "none; kernels run in the simulator. If there is one, load the `amdgpu` kernel module";
        findings.push(("AMD GPU", Finding::Note(note.into())));
        findings.push(("/dev/kfd", Finding::Note("not needed without an AMD GPU".into())));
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
