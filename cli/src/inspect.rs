//! `inspect`: what a code object's kernels take and use.

use crate::objects;
use crate::sources::Sources;
use anyhow::{Result, ensure};
use serde::Serialize;
use std::io::Write;
use std::path::{Path, PathBuf};
use wavesmith_codegen::Listings;
use wavesmith_object::{Arch, CodeObject, Demangled, Kernel, Limiter, Occupancy};

#[derive(clap::Args)]
#[allow(missing_docs)]
pub struct Inspect {
    /// A code object, an offload bundle, or a HIP program or library
    file: PathBuf,
    /// Only this kernel
    kernel: Option<String>,
    /// Only this architecture's code
    #[arg(long)]
    arch: Option<Arch>,
    /// Print JSON in place of a table: an array, if the file holds several code objects
    #[arg(long, conflicts_with = "asm")]
    json: bool,
    /// Print the machine code, interleaved with its source
    #[arg(long)]
    asm: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    name: &'a str,
    arguments: Vec<ArgumentSummary<'a>>,
    workgroup_size: Option<[u32; 3]>,
    max_workgroup_size: u32,
    vgprs: u32,
    agprs: u32,
    sgprs: u32,
    lds_bytes: u32,
    scratch_bytes: u32,
    occupancy: Occupancy,
}

#[derive(Serialize)]
struct ArgumentSummary<'a> {
    name: Option<&'a str>,
    /// The Rust type, or for other code objects the metadata's kind.
    r#type: &'a str,
    bytes: u32,
}

fn summarise<'a>(object: &'a CodeObject, kernel: &'a Kernel) -> Summary<'a> {
    let slots = kernel.explicit_arguments();
    let arguments = match object.signature(&kernel.name) {
        Some(signature) => std::iter::zip(slots.skip(1), &signature.parameters)
            .map(|(slot, p)| ArgumentSummary {
                name: Some(&p.name),
                r#type: &p.type_name,
                bytes: slot.size,
            })
            .collect(),
        None => slots
            .map(|slot| ArgumentSummary {
                name: slot.name.as_deref(),
                r#type: &slot.kind,
                bytes: slot.size,
            })
            .collect(),
    };
    Summary {
        name: &kernel.name,
        arguments,
        workgroup_size: kernel.required_workgroup_size,
        max_workgroup_size: kernel.max_workgroup_size,
        vgprs: kernel.vgprs,
        agprs: kernel.agprs,
        sgprs: kernel.sgprs,
        lds_bytes: kernel.lds_bytes,
        scratch_bytes: kernel.scratch_bytes,
        occupancy: kernel.occupancy(object.arch(), kernel.max_workgroup_size, 0),
    }
}

impl Inspect {
    pub(crate) fn run(self, out: &mut impl Write) -> Result<()> {
        let objects = objects::read(&self.file, self.arch)?;
        let named =
            self.kernel.as_ref().map(|name| objects::kernels(&objects, name)).transpose()?;
        let (mut values, mut is_first) = (Vec::new(), true);
        for object in &objects {
            let kernels: Vec<_> = match &named {
                Some(named) => {
                    named.iter().filter(|it| std::ptr::eq(it.0, object)).map(|it| it.1).collect()
                }
                None => object.kernels().iter().collect(),
            };
            if kernels.is_empty() && objects.len() > 1 {
                continue;
            }
            let summaries: Vec<_> =
                kernels.iter().map(|kernel| summarise(object, kernel)).collect();
            if self.json {
                values.push(
                    serde_json::json!({ "arch": object.arch().name(), "kernels": summaries }),
                );
                continue;
            }
            if !self.asm || objects.len() > 1 {
                let gap = if std::mem::take(&mut is_first) { "" } else { "\n" };
                writeln!(out, "{gap}{}, code object v{}\n", object.arch(), object.version())?;
            }
            match self.asm {
                true => kernels
                    .iter()
                    .try_for_each(|kernel| listing(object, kernel, &self.file, out))?,
                false => table(&summaries, out)?,
            }
        }
        match &values[..] {
            _ if !self.json => Ok(()),
            [value] if objects.len() == 1 => Ok(writeln!(out, "{value:#}")?),
            _ => Ok(writeln!(out, "{:#}", serde_json::Value::Array(values))?),
        }
    }
}

fn table(summaries: &[Summary<'_>], out: &mut impl Write) -> Result<()> {
    let names = Vec::from_iter(summaries.iter().map(|it| Demangled(it.name).to_string()));
    // A long C++ name moves its own row along, and no other.
    let width = names.iter().map(String::len).filter(|&len| len <= 80).fold(6, usize::max);
    writeln!(
        out,
        "{:width$}  workgroup  VGPRs  SGPRs     LDS  scratch  waves/SIMD  limited by  arguments",
        "kernel"
    )?;
    for (name, summary) in names.iter().zip(summaries) {
        let Summary { vgprs, sgprs, lds_bytes, scratch_bytes, occupancy, .. } = summary;
        let workgroup = match summary.workgroup_size {
            Some([x, 1, 1]) => x.to_string(),
            Some([x, y, 1]) => format!("{x}x{y}"),
            Some([x, y, z]) => format!("{x}x{y}x{z}"),
            None => format!("<={}", summary.max_workgroup_size),
        };
        let waves = format!("{} of {}", occupancy.waves_per_simd, occupancy.max_waves_per_simd);
        let limiter = match occupancy.limiter {
            Limiter::Vgprs => "VGPRs",
            Limiter::Sgprs => "SGPRs",
            Limiter::Lds => "LDS",
            _ => "wave slots",
        };
        let arguments =
            summary.arguments.iter().map(|ArgumentSummary { name, r#type, bytes }| match name {
                Some(name) => format!("{name}: {type}"),
                None => format!("{type}[{bytes}]"),
            });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        writeln!(
            out,
            "{name:width$}  {workgroup:>9}  {vgprs:5}  {sgprs:5}  {lds_bytes:6}  {scratch_bytes:7}  {waves:>10}  {limiter:10}  {arguments}"
        )?;
    }
    Ok(())
}

fn listing(object: &CodeObject, kernel: &Kernel, file: &Path, out: &mut impl Write) -> Result<()> {
    let (mut sources, lines, mut shown) = (Sources::around(file)?, object.lines(), None);
    let routines = Listings::new(object).of(kernel)?;
    ensure!(!routines.is_empty(), "the code of `{}` is missing", kernel.name);
    for routine in routines {
        writeln!(out, "{}:", routine.symbol.name)?;
        for instruction in &routine.instructions {
            let address = routine.address(instruction);
            let frame = lines.user_frame(address).filter(|frame| frame.line != 0);
            if let Some(frame) = frame.filter(|frame| shown != Some(frame.to_string())) {
                writeln!(out, "; {frame}  {}", sources.line(&frame.file, frame.line).trim())?;
                shown = Some(frame.to_string());
            }
            let text = instruction.text.as_deref().unwrap_or("(not an instruction)");
            writeln!(out, "  {address:6x}  {text}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
