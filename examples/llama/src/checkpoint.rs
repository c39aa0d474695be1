//! A model's tensors before they are loaded, whatever files they are in.

use crate::Config;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use wavesmith_nn::Format;
use wavesmith_nn::array::{bf16, f16};

type Read = dyn Fn(&mut [u8]) -> std::io::Result<()>;

/// A tensor, and the way to its bytes.
pub struct Tensor {
    /// The format of its elements.
    pub format: Format,
    /// Its lengths, outermost first.
    pub shape: Vec<usize>,
    /// Fills a buffer with its bytes.
    pub read: Box<Read>,
}

impl Tensor {
    /// One that starts at `offset` in a file. It is an error if the file ends before it does.
    pub(crate) fn in_file(
        format: Format,
        shape: Vec<usize>,
        file: &Arc<File>,
        offset: u64,
    ) -> Result<Self> {
        let (len, file) = (file.metadata()?.len(), file.clone());
        let tensor =
            Self { format, shape, read: Box::new(move |bytes| file.read_exact_at(bytes, offset)) };
        let end = offset.saturating_add(tensor.len() as u64);
        ensure!(
            end <= len,
            "the file is cut short, at {len} bytes of {end} or more; download it again"
        );
        Ok(tensor)
    }

    /// Its bytes in a file.
    pub(crate) fn len(&self) -> usize {
        let (&columns, outer) = self.shape.split_last().unwrap_or((&1, &[]));
        outer.iter().fold(self.format.row_bytes(columns), |all, &len| all.saturating_mul(len))
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.len()];
        (self.read)(&mut bytes)?;
        Ok(bytes)
    }

    /// The elements of a small one.
    pub(crate) fn floats(&self) -> Result<Vec<f32>> {
        let bytes = self.bytes()?;
        let halves = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes);
        Ok(match self.format {
            Format::F32 => bytemuck::pod_collect_to_vec(&bytes),
            Format::F16 => halves.map(|bits| f16::from_bits(bits).to_f32()).collect(),
            Format::Bf16 => halves.map(|bits| bf16::from_bits(bits).to_f32()).collect(),
            other => anyhow::bail!("a vector is in {other}, where floats are needed"),
        })
    }
}

/// A model whose tensors are all there, and have the right shapes.
pub struct Checkpoint {
    config: Config,
    tensors: HashMap<String, Tensor>,
}

impl Checkpoint {
    /// Checks tensors that have GGUF's names against the model's shape.
    pub fn new(config: Config, tensors: HashMap<String, Tensor>) -> Result<Self> {
        config.check()?;
        let output = ("output".into(), vec![config.vocabulary, config.hidden]);
        let has_output = tensors.contains_key("output.weight");
        for (name, shape) in config.tensors().chain(has_output.then_some(output)) {
            let weight = tensors.get(&format!("{name}.weight")).with_context(|| {
                format!("it lacks the tensor `{name}.weight`; only whole Llama and Qwen2 models, with no experts, run here")
            })?;
            let (format, own) = (weight.format, &weight.shape);
            ensure!(
                *own == shape,
                "`{name}.weight` has shape {own:?}, but the model's settings say {shape:?}"
            );
            ensure!(
                shape[shape.len() - 1].is_multiple_of(format.row_unit()),
                "`{name}.weight` has shape {own:?}, but a row in {format} must be a multiple of {}",
                format.row_unit()
            );
            if let Some(Tensor { shape: own, .. }) = tensors.get(&format!("{name}.bias")) {
                ensure!(
                    name.starts_with("blk.") && shape.len() == 2 && *own == shape[..1],
                    "`{name}.bias` does not fit the model"
                );
            }
        }
        Ok(Self { config, tensors })
    }

    /// The model's shape.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The bytes of its weights on the GPU.
    pub fn device_bytes(&self) -> usize {
        let names = self.config.tensors().map(|it| it.0).chain(["output".into()]);
        let bytes = |tensor: &Tensor| match tensor.shape[..] {
            [rows, columns] => tensor.format.device_bytes([rows, columns]),
            _ => 4 * tensor.shape[0],
        };
        names.filter_map(|name| self.get(&name, "weight")).map(bytes).sum()
    }

    /// `part` is `weight` or `bias`.
    pub(crate) fn get(&self, name: &str, part: &str) -> Option<&Tensor> {
        self.tensors.get(&format!("{name}.{part}"))
    }
}
