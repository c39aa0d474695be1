//! A model's shape.

use anyhow::{Result, ensure};
use wavesmith_nn::{Activation, Heads, Pairing};

const MOST_LAYERS: usize = 1024;
const LONGEST_SIDE: usize = 1 << 19;

/// All of a model but its weights.
#[derive(Debug, Clone)]
pub struct Config {
    /// Its layers.
    pub layers: usize,
    /// The elements of a token between layers.
    pub hidden: usize,
    /// Those inside a layer's gate.
    pub inner: usize,
    /// The heads of a layer.
    pub heads: Heads,
    /// The tokens that it has weights for.
    pub vocabulary: usize,
    /// The most positions.
    pub context: usize,
    /// What its norms add to the mean square.
    pub epsilon: f32,
    /// The radians that each pair of a head turns for each position.
    pub frequencies: Vec<f64>,
    /// Which elements those pairs are.
    pub pairing: Pairing,
    /// That of its gates.
    pub activation: Activation,
}

impl Config {
    pub(crate) fn check(&self) -> Result<()> {
        let Self { layers, hidden, inner, vocabulary, .. } = *self;
        ensure!(
            layers <= MOST_LAYERS
                && [hidden, 2 * inner.min(LONGEST_SIDE), vocabulary]
                    .iter()
                    .all(|it| (1..=LONGEST_SIDE).contains(it)),
            "it has {layers} layers, widths of {hidden} and {inner}, and {vocabulary} tokens; the limits are \
             {MOST_LAYERS} layers, and from 1 to {LONGEST_SIDE} rows or columns in a matrix"
        );
        Ok(())
    }

    /// The positions that adding up to `more` tokens to a prompt takes, if the prompt fits the model.
    pub fn capacity_for(&self, prompt: &[u32], more: usize) -> Result<usize> {
        let (len, context) = (prompt.len(), self.context.min(LONGEST_SIDE));
        ensure!(len > 0, "the prompt has no tokens; give some text");
        ensure!(
            len <= context,
            "the prompt has {len} tokens, and the model's context is {context}; shorten it"
        );
        if let Some(token) = prompt.iter().find(|&&token| token as usize >= self.vocabulary) {
            anyhow::bail!(
                "the prompt has the token {token}, and the model only {}; its tokenizer does not fit it",
                self.vocabulary
            );
        }
        Ok((len - 1).saturating_add(more).clamp(len, context))
    }

    /// The shapes of its tensors, by GGUF's names less `.weight`. It may also have an `output` other than its
    /// embeddings, and a `.bias` for any matrix of a layer.
    pub fn tensors(&self) -> impl Iterator<Item = (String, Vec<usize>)> {
        let (Self { hidden, inner, .. }, [queries, keys, values]) = (self, self.heads.widths());
        let of_layer = [
            ("attn_norm", vec![*hidden]),
            ("attn_q", vec![queries, *hidden]),
            ("attn_k", vec![keys, *hidden]),
            ("attn_v", vec![values, *hidden]),
            ("attn_output", vec![*hidden, queries]),
            ("ffn_norm", vec![*hidden]),
            ("ffn_gate", vec![*inner, *hidden]),
            ("ffn_up", vec![*inner, *hidden]),
            ("ffn_down", vec![*hidden, *inner]),
        ];
        let layers = (0..self.layers).flat_map(move |layer| {
            of_layer.clone().map(|(name, shape)| (format!("blk.{layer}.{name}"), shape))
        });
        let ends = [("token_embd", vec![self.vocabulary, *hidden]), ("output_norm", vec![*hidden])];
        ends.map(|(name, shape)| (name.into(), shape)).into_iter().chain(layers)
    }
}
