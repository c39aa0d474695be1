//! A model as Transformers saves it, here or on Hugging Face.

use super::settings;
use crate::{Checkpoint, Tensor, Text};
use anyhow::{Context, Error, Result, bail, ensure};
use hf_hub::api::sync::{ApiError, ApiRepo};
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use tokenizers::Tokenizer;
use wavesmith_nn::Format;

/// Transformers' names for the parts of tensors' names, and GGUF's.
const NAMES: [(&str, &str); 13] = [
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("lm_head", "output"),
    ("model.layers", "blk"),
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

pub(super) enum Folder<'a> {
    Local(&'a Path),
    Hub(Box<ApiRepo>),
}

impl Folder<'_> {
    /// A file that it must have.
    pub(super) fn file(&self, name: &str) -> Result<PathBuf> {
        let is_inside =
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside, "`{name}` is not within the model's folder");
        match self {
            Self::Local(folder) => {
                ensure!(
                    folder.join(name).is_file(),
                    "it has no {name}; name a whole model's folder, or a GGUF file"
                );
                Ok(folder.join(name))
            }
            Self::Hub(repository) => repository.get(name).map_err(|cause| {
                let remedy = match cause {
                    ApiError::MissingHeader(_) => {
                        "behind this mirror, first fetch the model with `hf download`"
                    }
                    _ => "check the name, and set HF_TOKEN if it is gated",
                };
                Error::from(cause).context(format!(
                    "it is no path here, and Hugging Face does not give its {name}; {remedy}"
                ))
            }),
        }
    }

    /// A file that it may lack. With no network, so does a model that was downloaded without it.
    fn optional(&self, name: &str) -> Result<Option<PathBuf>> {
        match self {
            Self::Local(folder) => Ok(Some(folder.join(name)).filter(|path| path.is_file())),
            Self::Hub(repository) => match repository.get(name) {
                Err(ApiError::RequestError(_)) => Ok(None),
                other => Ok(Some(other?)),
            },
        }
    }

    fn optional_json(&self, name: &str) -> Result<Value> {
        self.optional(name)?.map_or(Ok(Value::Null), |path| json(&path))
    }

    pub(super) fn open(&self) -> Result<(Checkpoint, Text)> {
        let settings = json(&self.file("config.json")?)?;
        let (config, text) =
            (settings::read(&settings).context("in config.json")?, self.text(&settings)?);
        let index = self.optional_json("model.safetensors.index.json")?;
        let shards = match index["weight_map"].as_object() {
            Some(places) => places.values().filter_map(Value::as_str).collect(),
            None => BTreeSet::from(["model.safetensors"]),
        };
        let mut tensors = HashMap::new();
        for shard in shards {
            add_tensors(&self.file(shard)?, &mut tensors).with_context(|| format!("in {shard}"))?;
        }
        match settings["tie_word_embeddings"].as_bool() {
            Some(true) => drop(tensors.remove("output.weight")),
            _ => ensure!(
                tensors.contains_key("output.weight"),
                "it lacks `lm_head.weight`, and does not tie its embeddings"
            ),
        }
        Ok((Checkpoint::new(config, tensors)?, text))
    }

    fn text(&self, settings: &Value) -> Result<Text> {
        let tokenizer =
            Tokenizer::from_file(self.file("tokenizer.json")?).map_err(Error::from_boxed);
        let mut tokenizer = tokenizer.context("in tokenizer.json")?;
        // A prompt that is too long must be refused, and not cut.
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::from_boxed)?;
        let options = self.optional_json("tokenizer_config.json")?;
        let mark = |name: &str| {
            options[name].as_str().or(options[name]["content"].as_str()).unwrap_or("").to_owned()
        };
        let named = options["chat_template"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|it| it["name"] == "default");
        let template = match options["chat_template"]
            .as_str()
            .or(named.and_then(|it| it["template"].as_str()))
        {
            Some(template) => Some(template.into()),
            None => self.optional("chat_template.jinja")?.map(fs::read_to_string).transpose()?,
        };
        let mut ends = Vec::from_iter(tokenizer.token_to_id(&mark("eos_token")));
        for given in [
            &settings["eos_token_id"],
            &self.optional_json("generation_config.json")?["eos_token_id"],
        ] {
            let all = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
            ends.extend(all.iter().filter_map(|token| u32::try_from(token.as_u64()?).ok()));
        }
        Ok(Text { tokenizer, template, marks: ["bos_token", "eos_token"].map(mark), ends })
    }
}

fn json(path: &Path) -> Result<Value> {
    let read = || {
        anyhow::Ok(serde_json::from_str(fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?)
    };
    read().with_context(|| format!("in {}", path.file_name().unwrap_or_default().display()))
}

/// Only the header is read, as the library's own way needs the whole file in memory.
fn add_tensors(path: &Path, tensors: &mut HashMap<String, Tensor>) -> Result<()> {
    let (file, mut len) = (Arc::new(File::open(path)?), [0; 8]);
    let header = (&*file).read_exact(&mut len).map_err(Error::from).and_then(|()| {
        let header = BufReader::new((&*file).take(u64::from_le_bytes(len)));
        Ok(serde_json::from_reader::<_, Metadata>(header)?)
    });
    let header =
        header.context("the file is cut short, or holds no safetensors; download it again")?;
    for (name, info) in header.tensors() {
        let format = match info.dtype {
            Dtype::F32 => Format::F32,
            Dtype::F16 => Format::F16,
            Dtype::BF16 => Format::Bf16,
            other => bail!(
                "`{name}` is in {other}, and only F32, F16 and BF16 run here; take a GGUF file of it"
            ),
        };
        let offset =
            u64::from_le_bytes(len).saturating_add(8).saturating_add(info.data_offsets.0 as u64);
        let name = NAMES.iter().fold(name, |name, (theirs, ours)| name.replacen(theirs, ours, 1));
        tensors.insert(name, Tensor::in_file(format, info.shape.clone(), &file, offset)?);
    }
    Ok(())
}
