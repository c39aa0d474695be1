//! Runs that are built on one machine and launched on another, which needs no Rust.
//!
//! A batch's file has its code object and the host's results. The inputs follow from the seeds.

use crate::check::batch::{Batch, Failure};
use crate::check::bench::Bench;
use crate::check::data::Data;
use crate::check::launch::Trial;
use crate::check::reference::{Expected, Outcome};
use crate::grammar::Kind;
use crate::plan::Job;
use crate::program::source;
use anyhow::{Context, Result, anyhow, ensure};
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};
use serde_bytes::ByteBuf;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use wavesmith::{CodeObject, Device};

/// What a batch's file holds, as MessagePack and deflated.
#[derive(serde::Serialize, serde::Deserialize)]
struct Saved {
    seeds: Vec<u64>,
    /// Of the source and inputs, which another version of the generator would not make again.
    digest: u64,
    object: ByteBuf,
    /// For each kernel, its outputs and then its outcomes.
    expected: ByteBuf,
}

fn digest(job: &Job) -> u64 {
    let (kernels, mut hasher) = (job.kernels(), DefaultHasher::new());
    source::device(&kernels).hash(&mut hasher);
    kernels.iter().for_each(|kernel| Data::of(kernel).inputs.words.hash(&mut hasher));
    hasher.finish()
}

/// Makes the folder. It must have no batches, which a replay would take for this run's.
pub(crate) fn prepare(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    ensure!(
        batches(folder)?.is_empty(),
        "{} has a saved run already; name a new folder",
        folder.display()
    );
    Ok(())
}

/// Gives the kernels that do not build.
pub(crate) fn save(bench: &Bench, job: &Job, folder: &Path, number: usize) -> Result<Vec<Failure>> {
    let (kernels, mut failures) = (job.kernels(), Vec::new());
    let mut batch = Batch::new(bench, &kernels)?;
    for (range, built) in batch.build(job.arch, 0..kernels.len())? {
        let object = match built {
            Ok(object) => ByteBuf::from(object.bytes()),
            Err(difference) => {
                failures.push(Failure {
                    arch: job.arch,
                    kernel: kernels[range.start].clone(),
                    difference,
                });
                continue;
            }
        };
        let mut expected = ByteBuf::new();
        for k in range.clone() {
            let (_, Expected { outputs, outcomes }) = batch.expected(k)?;
            expected.extend_from_slice(bytemuck::cast_slice(&outputs.words));
            expected.extend(outcomes.into_iter().map(|outcome| outcome as u8));
        }
        let part = Job { seeds: job.seeds[range.clone()].to_vec(), ..*job };
        let saved = Saved { digest: digest(&part), seeds: part.seeds, object, expected };
        let path = folder.join(format!("{number:04}-{:04}.batch", range.start));
        fs::write(&path, compress_to_vec(&rmp_serde::to_vec(&saved)?, 6))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(failures)
}

pub(crate) fn batches(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "batch"));
    paths.sort();
    Ok(paths)
}

/// Runs one saved batch on the GPU that `WAVESMITH_DEVICE` names, else on the simulator.
pub(crate) fn replay(path: &Path) -> Result<(Job, Vec<Failure>)> {
    let bytes =
        decompress_to_vec(&fs::read(path)?).map_err(|cause| anyhow!("it is damaged: {cause}"))?;
    let saved: Saved = rmp_serde::from_slice(&bytes)?;
    let object = CodeObject::parse(&saved.object)?;
    let (arch, kind) = (object.arch(), Kind::of(*saved.seeds.first().context("it is empty")?));
    let job = Job { arch, kind, seeds: saved.seeds };
    ensure!(
        digest(&job) == saved.digest,
        "another version of the generator saved it; save it again"
    );
    let choice = std::env::var("WAVESMITH_DEVICE").unwrap_or_default();
    let simulates = ["", "sim"].contains(&choice.as_str());
    ensure!(!simulates || !arch.is_nvidia(), "it is for {arch}; set WAVESMITH_DEVICE=cuda");
    let device = if simulates { Device::simulator(arch) } else { Device::open() }?;
    eprintln!("{} {} on {device}", job.cases(), kind.plural());
    // SAFETY: `save` stored the builder's object for these kernels.
    let module = &unsafe { device.load_object(object)? };
    let (mut rest, mut failures) = (saved.expected.as_slice(), Vec::new());
    for (k, kernel) in job.kernels().iter().enumerate() {
        let data = Data::of(kernel);
        let mut take = |len| rest.split_off(..len).context("it is cut short");
        let mut outputs = data.outputs.clone();
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut outputs.words);
        bytes.copy_from_slice(take(bytes.len())?);
        let outcomes = take(kernel.cases.len() * kernel.shape.rounds * kernel.shape.lanes)?;
        let outcomes =
            outcomes.iter().map(|&byte| Outcome::from_byte(byte)).collect::<Result<_>>()?;
        let trial = Trial {
            module,
            name: format!("k{k}"),
            kernel,
            data,
            expected: &Expected { outputs, outcomes },
        };
        let differences = trial.run()?.into_iter();
        failures.extend(differences.map(|difference| Failure {
            arch,
            kernel: kernel.clone(),
            difference,
        }));
    }
    Ok((job, failures))
}
