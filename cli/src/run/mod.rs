//! `run`: one launch of any code object, on `.npy` files.

mod argument;
mod element;
mod npy;

use crate::objects;
use crate::output::{self, Output};
use crate::profile::{self, Profile};
use crate::simulation::Simulation;
use crate::sources::Sources;
use anyhow::{Result, bail, ensure};
use argument::{Input, Spec};
use std::io::Write;
use std::path::PathBuf;
use wavesmith::{Arch, Argument, Buffer, CodeObject, Device, Dim3, Grid, sim};
use wavesmith_codegen::Bitcode;
use wavesmith_object::InstalledGpu;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 on success, 1 for a fault in the kernel, 2 for bad input. \
                        A run that fails writes no file.")]
#[allow(missing_docs)]
pub struct Run {
    /// A code object, an offload bundle, or a HIP program or library
    file: PathBuf,
    /// The kernel's name
    kernel: String,
    /// The number of workgroups
    #[arg(long, value_name = "X[,Y,Z]", value_parser = dimensions)]
    grid: Dim3,
    /// Work-items per workgroup [default: the kernel's own size]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = dimensions)]
    block: Option<Dim3>,
    /// Dynamic LDS per workgroup
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    lds: usize,
    /// Which architecture's code to take from a bundle [default: the first with the kernel]
    #[arg(long)]
    arch: Option<Arch>,
    #[command(flatten)]
    simulation: Simulation,
    /// Check the compiler: also simulate a literal build of the kernel, and fail if it differs
    #[arg(long)]
    verify: bool,
    /// Estimate the time, and write that with the counters as JSON, or as a page for FILE.html
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Only estimate the time, from a sample of the workgroups; no array is written
    #[arg(long, conflicts_with = "verify")]
    sample: bool,
    /// One per parameter: in:a.npy, inout:a.npy, out:a.npy:TYPE:LEN, a scalar such as u32:7, or bytes:HEX for a struct
    #[arg(value_name = "ARG")]
    arguments: Vec<Spec>,
}

fn dimensions(text: &str) -> Result<Dim3> {
    let sizes: Result<Vec<usize>, _> = text.split(',').map(|size| size.trim().parse()).collect();
    Ok(match sizes.as_deref() {
        Ok(&[x]) => x.into(),
        Ok(&[x, y]) => (x, y).into(),
        Ok(&[x, y, z]) => (x, y, z).into(),
        _ => bail!("write one to three whole numbers, such as 64 or 16,16"),
    })
}

enum Loaded<'a> {
    Value(&'a [u8]),
    Read(Buffer<u8>),
    Written(Buffer<u8>, npy::Layout, Output),
}

impl Run {
    pub(crate) fn run(mut self, out: &mut impl Write) -> Result<()> {
        let object;
        (object, self.kernel) = self.find_kernel()?;
        ensure!(
            !self.verify || Bitcode::of(&object).is_some(),
            "--verify compiles the kernel again, and {} does not hold what that takes; \
             build it from Rust with `cargo wavesmith build`",
            self.file.display()
        );
        let inputs = argument::read_all(&self.arguments, object.signature(&self.kernel))?;
        output::check_distinct(
            inputs.iter().filter_map(Input::written_to).chain(self.profile.as_deref()),
        )?;
        let profile = self.profile.as_deref().map(Output::create).transpose()?;
        let gpu = self.device(&object)?;
        let mut loaded =
            inputs.iter().map(|input| load(&gpu, input)).collect::<Result<Vec<_>>>()?;
        self.launch(&gpu, object.clone(), &mut loaded)?;
        let report = gpu.simulation().and_then(sim::Simulation::last_report);
        let verified = report.as_ref().map(|report| report.verified);
        ensure!(!self.verify || verified != Some(false), "--verify could not check this launch");

        let mut outputs = Vec::new();
        for argument in loaded.into_iter().filter(|_| !self.sample) {
            if let Loaded::Written(buffer, layout, mut output) = argument {
                let bytes = buffer.download()?;
                output.fill(|file| layout.write(&bytes, file))?;
                outputs.push(output);
            }
        }
        let shown = report.as_ref().and_then(|report| Profile::of(report, &object));
        let mut sources = Sources::around(&self.file)?;
        ensure!(
            shown.is_some() || !self.estimates(),
            "an empty grid launches nothing, so there is no profile"
        );
        if let (Some(mut output), Some(shown)) = (profile, &shown) {
            output.fill(|file| match self.profile.as_deref().is_some_and(profile::is_page) {
                true => Ok(file.write_all(shown.page(&mut sources).as_bytes())?),
                false => Ok(serde_json::to_writer_pretty(file, &report)?),
            })?;
            outputs.push(output);
        }
        let written = outputs.into_iter().map(Output::commit).collect::<Result<Vec<_>>>()?;
        writeln!(out, "ran `{}` on {gpu}", self.kernel)?;
        if verified == Some(true) {
            writeln!(out, "its literal build agrees")?;
        }
        shown.iter().try_for_each(|shown| shown.print(&mut sources, out))?;
        written.iter().try_for_each(|path| Ok(writeln!(out, "wrote {}", path.display())?))
    }

    fn estimates(&self) -> bool {
        self.profile.is_some() || self.sample || self.simulation.names_a_gpu()
    }

    /// The code object, and the kernel's name in it.
    fn find_kernel(&self) -> Result<(CodeObject, String)> {
        let objects = objects::read(&self.file, self.arch)?;
        let found = objects::kernels(&objects, &self.kernel)?;
        let gpus: Vec<_> = InstalledGpu::all().iter().filter_map(|gpu| gpu.arch().ok()).collect();
        let runs_here = |it: &&(&CodeObject, _)| gpus.iter().any(|gpu| gpu.runs(it.0.arch()));
        let (object, kernel) = *found.iter().find(runs_here).unwrap_or(&found[0]);
        if let Some((_, other)) = found.iter().find(|it| it.1.name != kernel.name) {
            bail!(
                "`{}` could be `{}` or `{}`; give the whole name",
                self.kernel,
                kernel.name,
                other.name
            );
        }
        Ok((object.clone(), kernel.name.clone()))
    }

    /// The usual device, except that the simulator defaults to the file's own architecture.
    fn device(&self, object: &CodeObject) -> Result<Device> {
        let chosen = std::env::var("WAVESMITH_DEVICE").unwrap_or_default();
        let arch = if chosen == "sim" || chosen.is_empty() && InstalledGpu::all().is_empty() {
            object.arch()
        } else {
            let gpu = Device::open()?;
            if gpu.simulation().is_none() {
                ensure!(
                    !self.estimates(),
                    "--profile, --gpu and --sample work in the simulator; set WAVESMITH_DEVICE=sim"
                );
                ensure!(!self.verify, "--verify checks in the simulator; set WAVESMITH_DEVICE=sim");
                return Ok(gpu);
            }
            gpu.arch()
        };
        let mut options = self.simulation.options()?;
        options.verify |= self.verify;
        options.estimate |= self.estimates();
        options.sample = self.sample;
        Ok(Device::simulator_with(arch, options)?)
    }

    fn launch(&self, gpu: &Device, object: CodeObject, loaded: &mut [Loaded<'_>]) -> Result<()> {
        let mut grid = Grid::workgroups(self.grid).with_dynamic_lds(self.lds);
        if let Some(block) = self.block {
            grid = grid.with_workgroup(block);
        }
        let arguments = loaded.iter_mut().map(|argument| match argument {
            Loaded::Value(bytes) => Argument::bytes(bytes),
            Loaded::Read(buffer) => Argument::memory(buffer),
            Loaded::Written(buffer, ..) => Argument::memory_mut(buffer),
        });
        // SAFETY: running this file on these arguments is what the user asked for, and the buffers
        // are plain bytes that nothing else in this process relies on.
        unsafe {
            gpu.load_object(object)?.launch_by_name(
                &self.kernel,
                grid,
                &arguments.collect::<Vec<_>>(),
            )?
        };
        Ok(gpu.synchronize()?)
    }
}

fn load<'a>(gpu: &Device, input: &'a Input) -> Result<Loaded<'a>> {
    Ok(match input {
        Input::Value(bytes) => Loaded::Value(bytes),
        Input::Array(array, None) => Loaded::Read(gpu.upload(&array.bytes)?),
        Input::Array(array, Some(path)) => {
            Loaded::Written(gpu.upload(&array.bytes)?, array.layout.clone(), Output::create(path)?)
        }
        Input::Zeros(layout, path) => {
            Loaded::Written(gpu.zeros(layout.bytes()?)?, layout.clone(), Output::create(path)?)
        }
    })
}
