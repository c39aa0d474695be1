//! One line of the table, and its estimate.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use wavesmith_object::{Arch, CodeObject};
use wavesmith_sim::{Estimate, Gpu, GpuModel, Launch, MemoryKind, Options};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Row {
    /// Launches are scored by set and GPU.
    pub(crate) set: String,
    /// Those of one problem do the same work, and so can be ranked.
    pub(crate) problem: String,
    gpu: String,
    object: PathBuf,
    kernel: String,
    grid: [u32; 3],
    block: [u32; 3],
    #[serde(default)]
    lds: u32,
    #[serde(with = "hex")]
    arguments: Vec<u8>,
    buffers: Vec<Buffer>,
    pub(crate) seconds: f64,
}

#[derive(Deserialize, Clone, PartialEq, Eq, Hash)]
#[serde(deny_unknown_fields)]
struct Buffer {
    /// Where its address goes in the arguments.
    at: usize,
    bytes: u64,
    /// What it starts with. Zeros follow.
    file: Option<PathBuf>,
}

pub(crate) struct Launcher<'a> {
    folder: &'a Path,
    /// Holds the buffers, which every simulated GPU can reach.
    owner: Option<Gpu>,
    /// Those of the last launch. A sample writes nothing, so the next can have them too.
    buffers: HashMap<Buffer, u64>,
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

impl<'a> Launcher<'a> {
    /// The table's paths start from `folder`.
    pub(crate) fn new(folder: &'a Path) -> Self {
        Self { folder, owner: None, buffers: HashMap::new() }
    }

    pub(crate) fn estimate(&mut self, row: &Row) -> Result<Estimate> {
        ensure!(row.seconds > 0.0, "`seconds` must be above 0");
        let mut options = Options::default();
        (options.sample, options.checks, options.gpu) =
            (true, false, Some(row.gpu.parse::<GpuModel>()?));
        let arguments = self.arguments(row, &options)?;
        let object = CodeObject::parse(&read(&self.folder.join(&row.object))?)?;
        let gpu = Gpu::new(object.arch(), options)?;
        let launch =
            Launch::new(&row.kernel, row.grid, row.block, &arguments).with_dynamic_lds(row.lds);
        gpu.launch(&gpu.load(&object)?, &launch)?.estimate.context("there is no estimate")
    }

    fn arguments(&mut self, row: &Row, options: &Options) -> Result<Vec<u8>> {
        let owner = match &mut self.owner {
            Some(owner) => owner,
            none => none.insert(Gpu::new(Arch::DEFAULT, options.clone())?),
        };
        let mut unused = self.buffers.extract_if(|buffer, _| !row.buffers.contains(buffer));
        unused.try_for_each(|(_, address)| owner.free(address))?;
        let mut arguments = row.arguments.clone();
        for buffer in &row.buffers {
            if !self.buffers.contains_key(buffer) {
                let address = owner.allocate(buffer.bytes, MemoryKind::Device)?;
                owner.fill(address, &[0], buffer.bytes)?;
                if let Some(file) = &buffer.file {
                    owner.write(address, &read(&self.folder.join(file))?)?;
                }
                self.buffers.insert(buffer.clone(), address);
            }
            let place = arguments.get_mut(buffer.at..).and_then(<[u8]>::first_chunk_mut);
            *place.context("a buffer's `at` is past the arguments")? =
                self.buffers[buffer].to_le_bytes();
        }
        Ok(arguments)
    }
}
