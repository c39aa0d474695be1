//! A model as llama.cpp saves it.

use super::{FORMATS, settings, vocabulary};
use crate::{Checkpoint, Config, Tensor, Text};
use anyhow::{Context, Result, bail, ensure};
use gguf_rs_lib::format::Metadata;
use gguf_rs_lib::format::types::GGUFTensorType as Type;
use gguf_rs_lib::reader::{GGUFFileReader, GGUFReaderConfig};
use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;
use wavesmith_nn::{Activation, Format, Heads, Pairing, Rotary};

pub(super) fn open(path: &Path) -> Result<(Checkpoint, Text)> {
    let file = Arc::new(File::open(path)?);
    // The tensors' ends are checked here, with a plainer message.
    let options = GGUFReaderConfig { validate_integrity: false, ..Default::default() };
    let reader = GGUFFileReader::with_config(BufReader::new(&*file), options).context(
        "the file is cut short, or is no GGUF file; download it again, or for safetensors name their folder",
    )?;
    let metadata = reader.metadata();
    let kind = metadata.get_string("general.architecture").unwrap_or("none");
    settings::check_kind(kind)?;
    ensure!(
        metadata.get_u64("split.count").unwrap_or(0) <= 1,
        "it is one part of a model; join the parts with `llama-gguf-split --merge`"
    );

    let mut tensors = HashMap::new();
    for info in reader.tensor_infos() {
        let format = match info.tensor_type() {
            Type::F32 => Format::F32,
            Type::F16 => Format::F16,
            Type::BF16 => Format::Bf16,
            Type::Q8_0 => Format::Q8_0,
            Type::Q4_0 => Format::Q4_0,
            Type::Q4_1 => Format::Q4_1,
            Type::Q5_0 => Format::Q5_0,
            Type::Q5_1 => Format::Q5_1,
            Type::Q4_K => Format::Q4K,
            Type::Q5_K => Format::Q5K,
            Type::Q6_K => Format::Q6K,
            other => bail!(
                "`{}` is in {other:?}, and only {FORMATS} run here; take a Q4_K_M or Q8_0 file",
                info.name()
            ),
        };
        let shape = info.shape().dims().iter().rev().map(|&len| len as usize).collect();
        let offset = reader.tensor_data_offset().saturating_add(info.data_offset());
        tensors.insert(info.name().to_owned(), Tensor::in_file(format, shape, &file, offset)?);
    }
    let config = config(metadata, kind, &tensors)?;
    Ok((Checkpoint::new(config, tensors)?, vocabulary::read(metadata)?))
}

fn config(metadata: &Metadata, kind: &str, tensors: &HashMap<String, Tensor>) -> Result<Config> {
    let get = |name: &str| metadata.get(&format!("{kind}.{name}"));
    let count = |name: &str| {
        let count = get(name).and_then(|value| value.as_u64()).map(|count| count as usize);
        count.with_context(|| format!("it lacks the number `{kind}.{name}`"))
    };
    let number = |name: &str| get(name).and_then(|value| value.as_f64());
    let (hidden, queries) = (count("embedding_length")?, count("attention.head_count")?);
    let size = count("attention.key_length").unwrap_or(hidden / queries.max(1));
    let heads = Heads::new(queries, count("attention.head_count_kv").unwrap_or(queries), size)?;
    ensure!(
        count("rope.dimension_count").unwrap_or(size) == size,
        "it turns only a part of each head, which does not run here"
    );

    let factor = match get("rope.scaling.type").and_then(|value| value.as_str()).unwrap_or("linear")
    {
        "none" => 1.0,
        "linear" => number("rope.scaling.factor")
            .or(number("rope.scale_linear"))
            .filter(|&it| it > 0.0)
            .unwrap_or(1.0),
        other => bail!("its rotary scaling is `{other}`, and only `linear` and Llama 3's run here"),
    };
    // Llama 3's scaling comes as a divisor for each pair.
    let divisors = match tensors.get("rope_freqs.weight") {
        Some(tensor) if tensor.shape == [size / 2] => tensor.floats()?,
        Some(_) => bail!("`rope_freqs.weight` does not fit the model"),
        None => vec![1.0; size / 2],
    };
    let frequencies =
        Rotary::frequencies(size, number("rope.freq_base").unwrap_or(1e4)).zip(divisors);
    let embeddings = tensors.get("token_embd.weight").and_then(|tensor| tensor.shape.first());
    Ok(Config {
        layers: count("block_count")?,
        hidden,
        inner: count("feed_forward_length")?,
        heads,
        vocabulary: *embeddings.context("it lacks the tensor `token_embd.weight`")?,
        context: count("context_length")?,
        epsilon: number("attention.layer_norm_rms_epsilon").unwrap_or(1e-5) as f32,
        frequencies: frequencies.map(|(it, divisor)| it / factor / f64::from(divisor)).collect(),
        pairing: if kind == "llama" { Pairing::Neighbours } else { Pairing::Halves },
        activation: Activation::Silu,
    })
}
