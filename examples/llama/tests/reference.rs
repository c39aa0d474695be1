//! Small models against plain Rust in `f64`, which needs no other tool.

use crate::support::{assert_agree, logits, on_each_device};
use crate::tiny::Tiny;
use safetensors::Dtype;
use serde_json::json;
use std::f64::consts::TAU;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Tiny {
    fn values(&self, name: &str) -> Option<Vec<f64>> {
        Some(self.tensors.get(name)?.1.iter().map(|&value| value.into()).collect())
    }

    fn linear(&self, name: &str, x: &[f64]) -> Vec<f64> {
        let (weights, bias) =
            (self.values(&format!("{name}.weight")).unwrap(), self.values(&format!("{name}.bias")));
        let sums = weights.chunks(x.len()).map(|row| dot(row, x)).enumerate();
        sums.map(|(row, sum)| sum + bias.as_ref().map_or(0.0, |bias| bias[row])).collect()
    }

    fn norm(&self, name: &str, x: &[f64]) -> Vec<f64> {
        let size = (dot(x, x) / x.len() as f64 + 1e-3).sqrt();
        x.iter()
            .zip(self.values(&format!("{name}.weight")).unwrap())
            .map(|(x, weight)| x / size * weight)
            .collect()
    }

    fn turn(&self, mut heads: Vec<f64>, size: usize, position: usize) -> Vec<f64> {
        for (start, pair) in
            (0..heads.len()).step_by(size).flat_map(|at| (0..size / 2).map(move |it| (at, it)))
        {
            let speed = 300_f64.powf(-2.0 * pair as f64 / size as f64);
            // Llama 3's, for a first context of 32, and factors of 8, 1 and 4.
            let speed = match TAU / speed {
                wave if wave < 8.0 || self.config["rope_scaling"].is_null() => speed,
                32.0.. => speed / 8.0,
                wave => speed * (1.0 + 7.0 * (32.0 / wave - 1.0) / 3.0) / 8.0,
            };
            let ((sin, cos), a, b) =
                ((position as f64 * speed).sin_cos(), start + pair, start + pair + size / 2);
            (heads[a], heads[b]) =
                (heads[a] * cos - heads[b] * sin, heads[a] * sin + heads[b] * cos);
        }
        heads
    }

    /// The logits after each token.
    pub(crate) fn logits(&self, tokens: &[u32]) -> Vec<Vec<f64>> {
        let (hidden, mut caches) =
            (self.tensors["model.norm.weight"].1.len(), [const { Vec::new() }; 2]);
        let (embeddings, size) = (self.values("model.embed_tokens.weight").unwrap(), hidden / 4);
        let add =
            |x: &mut [f64], more: Vec<f64>| x.iter_mut().zip(more).for_each(|(x, more)| *x += more);
        let after = |(position, &token): (usize, &u32)| {
            let mut x = embeddings[token as usize * hidden..][..hidden].to_vec();
            for (layer, cache) in caches.iter_mut().enumerate() {
                let name = |part: &str| format!("model.layers.{layer}.{part}");
                let normed = self.norm(&name("input_layernorm"), &x);
                let [q, k, v] = ["q", "k", "v"]
                    .map(|it| self.linear(&name(&format!("self_attn.{it}_proj")), &normed));
                cache.push((self.turn(k, size, position), v));
                let mut attended = Vec::new();
                for (head, query) in self.turn(q, size, position).chunks(size).enumerate() {
                    let weight = |key: &[f64]| {
                        (dot(query, &key[head / 2 * size..]) / (size as f64).sqrt()).exp()
                    };
                    let total: f64 = cache.iter().map(|(key, _)| weight(key)).sum();
                    let mixed = |at| {
                        cache
                            .iter()
                            .map(|(key, value)| weight(key) * value[head / 2 * size + at])
                            .sum::<f64>()
                    };
                    attended.extend((0..size).map(|at: usize| mixed(at) / total));
                }
                add(&mut x, self.linear(&name("self_attn.o_proj"), &attended));
                let normed = self.norm(&name("post_attention_layernorm"), &x);
                let [gate, up] =
                    ["mlp.gate_proj", "mlp.up_proj"].map(|it| self.linear(&name(it), &normed));
                let gated = Vec::from_iter(
                    gate.iter().zip(up).map(|(gate, up)| gate / (1.0 + (-gate).exp()) * up),
                );
                add(&mut x, self.linear(&name("mlp.down_proj"), &gated));
            }
            let output = if self.tensors.contains_key("lm_head.weight") {
                "lm_head"
            } else {
                "model.embed_tokens"
            };
            self.linear(output, &self.norm("model.norm", &x))
        };
        tokens.iter().enumerate().map(after).collect()
    }
}

#[test]
fn llama_and_qwen2_have_the_references_logits() {
    let mut scaled = Tiny::new("llama", 64, Dtype::F32, 1);
    scaled.set(
        "rope_scaling",
        json!({"rope_type": "llama3", "factor": 8, "low_freq_factor": 1, "high_freq_factor": 4, "original_max_position_embeddings": 32}),
    );
    // A longer prompt is rounded to the weights' type.
    let models = [
        (scaled, 19, 0.01),
        (Tiny::new("llama", 128, Dtype::BF16, 3), 12, 0.05),
        (Tiny::new("qwen2", 96, Dtype::F16, 2), 3, 0.01),
    ];
    for (tiny, prompt, tolerance) in models {
        let tokens = Vec::from_iter((0..prompt as u32 + 3).map(|at| at * 71 % 259));
        let (expected, (checkpoint, _)) = (tiny.logits(&tokens), llama::open(tiny.path()).unwrap());
        on_each_device(|device| {
            assert_agree(
                &logits(device, &checkpoint, &tokens, prompt),
                &expected,
                tolerance,
                &tiny.config.to_string(),
            );
        });
    }
}
