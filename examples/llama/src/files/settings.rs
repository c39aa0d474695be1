//! `config.json`.

use crate::Config;
use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use std::f64::consts::TAU;
use wavesmith_nn::{Activation, Heads, Pairing, Rotary};

#[derive(Deserialize)]
struct Settings {
    num_hidden_layers: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    vocab_size: usize,
    max_position_embeddings: Option<usize>,
    rms_norm_eps: Option<f32>,
    hidden_act: Option<String>,
    rope_theta: Option<f64>,
    rope_scaling: Option<Value>,
    /// Later releases of Transformers have the last two in here.
    rope_parameters: Option<Value>,
    use_sliding_window: Option<bool>,
    quantization_config: Option<Value>,
}

/// The kinds of model whose layers are those of [`Model`](crate::Model). SmolLM2 is a Llama.
pub(super) fn check_kind(kind: &str) -> Result<()> {
    ensure!(
        matches!(kind, "llama" | "qwen2"),
        "it is of the kind `{kind}`, and only `llama` and `qwen2` run here"
    );
    Ok(())
}

pub(super) fn read(json: &Value) -> Result<Config> {
    check_kind(json["model_type"].as_str().unwrap_or("none"))?;
    let settings = Settings::deserialize(json)?;
    ensure!(
        settings.use_sliding_window != Some(true),
        "it attends in a sliding window, which does not run here"
    );
    ensure!(
        settings.quantization_config.is_none(),
        "its safetensors are quantised, and only float ones run here; take a GGUF file of it"
    );
    let queries = settings.num_attention_heads;
    let size = settings.head_dim.or(settings.hidden_size.checked_div(queries)).unwrap_or(0);
    let heads = Heads::new(queries, settings.num_key_value_heads.unwrap_or(queries), size)?;
    let rotary = settings.rope_parameters.or(settings.rope_scaling).unwrap_or_default();
    let base = rotary["rope_theta"].as_f64().or(settings.rope_theta).unwrap_or(1e4);
    Ok(Config {
        layers: settings.num_hidden_layers,
        hidden: settings.hidden_size,
        inner: settings.intermediate_size,
        heads,
        vocabulary: settings.vocab_size,
        context: settings.max_position_embeddings.unwrap_or(2048),
        epsilon: settings.rms_norm_eps.unwrap_or(1e-6),
        frequencies: Rotary::frequencies(size, base)
            .map(|it| scaled(it, &rotary))
            .collect::<Result<_>>()?,
        pairing: Pairing::Halves,
        activation: match settings.hidden_act.as_deref().unwrap_or("silu") {
            "silu" | "swish" => Activation::Silu,
            "gelu" => Activation::Gelu,
            "gelu_new" | "gelu_pytorch_tanh" => Activation::GeluTanh,
            other => bail!("its activation is `{other}`, and only SiLU and GELU run here"),
        },
    })
}

/// A frequency, slowed for a longer context than the model first had.
fn scaled(frequency: f64, scaling: &Value) -> Result<f64> {
    let number = |name: &str| match scaling[name].as_f64() {
        Some(number) if number > 0.0 => Ok(number),
        _ => bail!("its rotary scaling needs a `{name}` above 0"),
    };
    match scaling["rope_type"].as_str().or(scaling["type"].as_str()).unwrap_or("default") {
        "default" => Ok(frequency),
        "linear" => Ok(frequency / number("factor")?),
        // Pairs that turn often within the first context stay as they are.
        "llama3" => {
            let turns = number("original_max_position_embeddings")? * frequency / TAU;
            let (low, high) = (number("low_freq_factor")?, number("high_freq_factor")?);
            let kept = if turns > low { ((turns - low) / (high - low)).min(1.0) } else { 0.0 };
            Ok(frequency * (kept + (1.0 - kept) / number("factor")?))
        }
        other => bail!("its rotary scaling is `{other}`, and only `linear` and `llama3` run here"),
    }
}
