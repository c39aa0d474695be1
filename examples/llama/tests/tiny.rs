//! Small random models, saved as Transformers saves them.

use fastrand::Rng;
use safetensors::{Dtype, serialize_to_file, tensor::TensorView};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::{fs, path::Path};
use tempfile::TempDir;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use wavesmith_nn::array::{bf16, f16};

/// A token for each byte, two for pairs, and one that ends an answer.
pub(crate) const VOCABULARY: usize = 259;
const TEMPLATE: &str = "{% for message in messages %}
<{{ message.role }}>{{ message['content'].strip() }}{{ eos_token }}
{%- endfor %}
{% if add_generation_prompt %}<bot>{% endif %}";

pub(crate) struct Tiny {
    pub(crate) config: Value,
    /// Each one's shape, and values that every float type holds.
    pub(crate) tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
    pub(crate) folder: TempDir,
}

impl Tiny {
    /// Two layers with four heads, saved in so many shards. A Qwen2 has biases, and ties its embeddings.
    pub(crate) fn new(kind: &str, hidden: usize, dtype: Dtype, shards: usize) -> Self {
        let (rng, is_qwen, mut tensors) =
            (&mut Rng::with_seed(hidden as u64), kind == "qwen2", BTreeMap::new());
        let mut add = |name: String, shape: &[usize]| {
            let reach = shape.get(1).map_or(1.0, |&columns| (4.0 / columns as f32).sqrt());
            let centre = f32::from(name.ends_with("norm.weight"));
            let value = |_: usize| {
                f16::from_f32(bf16::from_f32(centre + (2.0 * rng.f32() - 1.0) * reach).into())
                    .into()
            };
            tensors
                .insert(name, (shape.to_vec(), (0..shape.iter().product()).map(value).collect()));
        };
        add("model.embed_tokens.weight".into(), &[VOCABULARY, hidden]);
        add("model.norm.weight".into(), &[hidden]);
        if !is_qwen {
            add("lm_head.weight".into(), &[VOCABULARY, hidden]);
        }
        let parts: [(_, &[_]); _] = [
            ("input_layernorm", &[hidden]),
            ("post_attention_layernorm", &[hidden]),
            ("self_attn.q_proj", &[hidden, hidden]),
            ("self_attn.k_proj", &[hidden / 2, hidden]),
            ("self_attn.v_proj", &[hidden / 2, hidden]),
            ("self_attn.o_proj", &[hidden, hidden]),
            ("mlp.gate_proj", &[2 * hidden, hidden]),
            ("mlp.up_proj", &[2 * hidden, hidden]),
            ("mlp.down_proj", &[hidden, 2 * hidden]),
        ];
        for (layer, (place, (name, shape))) in
            (0..2).flat_map(|layer| parts.iter().enumerate().map(move |it| (layer, it)))
        {
            add(format!("model.layers.{layer}.{name}.weight"), shape);
            if is_qwen && (2..5).contains(&place) {
                add(format!("model.layers.{layer}.{name}.bias"), &shape[..1]);
            }
        }
        let config = json!({
            "model_type": kind, "num_hidden_layers": 2, "hidden_size": hidden, "intermediate_size": 2 * hidden,
            "num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": VOCABULARY, "rope_theta": 300.0,
            "max_position_embeddings": 48, "rms_norm_eps": 1e-3, "tie_word_embeddings": is_qwen, "eos_token_id": 258,
        });
        let tiny = Self { config, tensors, folder: tempfile::tempdir().unwrap() };
        tiny.save(dtype, shards);
        tiny
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    fn write(&self, name: &str, json: &Value) {
        fs::write(self.path().join(format!("{name}.json")), json.to_string()).unwrap();
    }

    /// Changes a setting.
    pub(crate) fn set(&mut self, name: &str, value: Value) {
        self.config[name] = value;
        self.write("config", &self.config);
    }

    fn save(&self, dtype: Dtype, shards: usize) {
        let encode = |value: &f32| match dtype {
            Dtype::F32 => value.to_le_bytes().to_vec(),
            Dtype::F16 => f16::from_f32(*value).to_le_bytes().to_vec(),
            _ => bf16::from_f32(*value).to_le_bytes().to_vec(),
        };
        let bytes = Vec::from_iter(
            self.tensors.values().map(|it| Vec::from_iter(it.1.iter().flat_map(encode))),
        );
        let file = |shard| {
            if shards == 1 {
                "model.safetensors".into()
            } else {
                format!("model-{shard}.safetensors")
            }
        };
        for shard in 0..shards {
            let own = self.tensors.iter().zip(&bytes).skip(shard).step_by(shards);
            let views = own.map(|((name, it), bytes)| {
                (name, TensorView::new(dtype, it.0.clone(), bytes).unwrap())
            });
            serialize_to_file(views, None, &self.path().join(file(shard))).unwrap();
        }
        if shards > 1 {
            let places =
                BTreeMap::from_iter(self.tensors.keys().zip((0..shards).map(file).cycle()));
            self.write("model.safetensors.index", &json!({"weight_map": places}));
        }

        let mut tokens = Vec::from_iter(ByteLevel::alphabet().into_iter().map(String::from));
        tokens.sort();
        tokens.extend(["th", "the"].map(String::from));
        let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false});
        let end = json!({
            "id": 258, "content": "<|end|>", "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        });
        let model = json!({"type": "BPE", "vocab": BTreeMap::from_iter(tokens.iter().zip(0..)), "merges": ["t h", "th e"]});
        self.write("tokenizer", &json!({"added_tokens": [end], "pre_tokenizer": bytes, "decoder": bytes, "model": model}));
        self.write("tokenizer_config", &json!({"eos_token": "<|end|>", "chat_template": TEMPLATE}));
        self.write("config", &self.config);
    }
}
