//! Finding a model's files, and reading all but its weights.

mod folder;
mod gguf;
mod settings;
mod vocabulary;

use crate::{Checkpoint, Text};
use anyhow::{Context, Result, bail};
use folder::Folder;
use hf_hub::api::sync::ApiBuilder;
use std::path::Path;

const FORMATS: &str = "F32, F16, BF16, Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q4_K, Q5_K and Q6_K";

/// Opens a GGUF file, a folder of safetensors, or on Hugging Face `OWNER/NAME` or `OWNER/NAME/FILE.gguf`.
pub fn open(model: &Path) -> Result<(Checkpoint, Text)> {
    let opened = || {
        if model.is_dir() {
            return Folder::Local(model).open();
        } else if model.exists() {
            return gguf::open(model);
        }
        let is_name = |part: &&str| part.starts_with(|it: char| it.is_ascii_alphanumeric());
        let parts = Vec::from_iter(model.to_str().unwrap_or_default().splitn(3, '/'));
        let repository = |owner, name| {
            let hub = ApiBuilder::from_env();
            let hub = match std::env::var("HF_TOKEN") {
                Ok(token) => hub.with_token(Some(token)),
                Err(_) => hub,
            };
            anyhow::Ok(Folder::Hub(Box::new(hub.build()?.model(format!("{owner}/{name}")))))
        };
        match parts[..] {
            [owner, name] if parts.iter().all(is_name) && !name.ends_with(".gguf") => {
                repository(owner, name)?.open()
            }
            [owner, name, file] if parts.iter().all(is_name) && file.ends_with(".gguf") => {
                gguf::open(&repository(owner, name)?.file(file)?)
            }
            _ => bail!(
                "there is no such file or folder, and a name on Hugging Face is like `OWNER/NAME`"
            ),
        }
    };
    opened().with_context(|| format!("cannot open the model {}", model.display()))
}
