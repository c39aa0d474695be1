//! The weights on the GPU, and what a layer does with them.

use crate::{Checkpoint, Config, Tensor};
use anyhow::{Context as _, Result};
use wavesmith_nn::array::{Array, Context};
use wavesmith_nn::{Activations, Finish, Product, Weights};

/// A model on the GPU.
pub struct Model {
    pub(crate) config: Config,
    pub(crate) embeddings: Weights,
    pub(crate) layers: Vec<Layer>,
    pub(crate) norm: Array<f32>,
    /// `None` if it is the embeddings.
    pub(crate) output: Option<Weights>,
}

pub(crate) struct Layer {
    attention_norm: Array<f32>,
    /// The queries, keys and values. Neighbours of one format are one product.
    inputs: Vec<Linear>,
    mixer: Linear,
    gate_norm: Array<f32>,
    /// The gate's rows between those that it lets through, or the two apart if their formats differ.
    gate: Vec<Linear>,
    down: Linear,
}

struct Linear {
    weights: Weights,
    bias: Option<Array<f32>>,
}

impl Linear {
    fn product(&self, finish: Finish) -> Product<'_> {
        Product::new(finish).bias(self.bias.as_ref())
    }
}

/// What passes through the layers, for some rows of tokens.
pub(crate) struct Rows {
    pub(crate) hidden: Array<f32>,
    normed: Activations,
    inputs: Array<f32>,
    attended: Activations,
    gated: Activations,
}

impl Rows {
    pub(crate) fn new(gpu: &Context, config: &Config, rows: usize) -> wavesmith_nn::Result<Self> {
        let widths = config.heads.widths();
        Ok(Self {
            hidden: Array::zeros(gpu, [rows, config.hidden])?,
            normed: Activations::new(gpu, [rows, config.hidden])?,
            inputs: Array::zeros(gpu, [rows, widths.iter().sum()])?,
            attended: Activations::new(gpu, [rows, widths[0]])?,
            gated: Activations::new(gpu, [rows, config.inner])?,
        })
    }
}

impl Layer {
    /// `attend` takes the queries, keys and values.
    pub(crate) fn run(
        &self,
        config: &Config,
        Rows { hidden, normed, inputs, attended, gated }: &mut Rows,
        attend: impl FnOnce(&Array<f32>, &mut Activations) -> wavesmith_nn::Result<()>,
    ) -> wavesmith_nn::Result<()> {
        let (norm, mut column) = ((&*hidden, &self.attention_norm, config.epsilon), 0);
        for part in &self.inputs {
            part.weights.multiply_rms_norm(
                norm,
                normed,
                part.product(Finish::Store).at(column),
                inputs,
            )?;
            column += part.weights.shape()[0];
        }
        attend(inputs, attended)?;
        self.mixer.weights.multiply_with(attended, self.mixer.product(Finish::Add), hidden)?;

        let norm = (&*hidden, &self.gate_norm, config.epsilon);
        let finishes: &[Finish] = match self.gate.len() {
            1 => &[Finish::Gate(config.activation)],
            _ => &[Finish::Activate(config.activation), Finish::Multiply],
        };
        for (part, &finish) in self.gate.iter().zip(finishes) {
            part.weights.multiply_rms_norm(
                norm,
                normed,
                part.product(finish),
                &mut gated.values_mut(),
            )?;
        }
        self.down.weights.multiply_with(gated, self.down.product(Finish::Add), hidden)
    }
}

/// How the rows of several matrices make one.
#[derive(Clone, Copy)]
enum Joining {
    InTurn,
    Alternating,
}

impl Joining {
    fn join<T: Copy>(self, mut parts: Vec<Vec<T>>, row_len: usize) -> Vec<T> {
        match (self, &parts[..]) {
            (_, [_]) => parts.remove(0),
            (Self::Alternating, [even, odd]) => {
                let rows = even.chunks(row_len).zip(odd.chunks(row_len));
                Vec::from_iter(rows.flat_map(<[_; 2]>::from)).concat()
            }
            _ => parts.concat(),
        }
    }
}

struct Loader<'a> {
    gpu: &'a Context,
    checkpoint: &'a Checkpoint,
    progress: &'a dyn Fn(usize),
}

impl Loader<'_> {
    fn weight(&self, name: &str) -> &Tensor {
        self.checkpoint.get(name, "weight").expect("a checkpoint has every weight")
    }

    fn vector(&self, name: &str) -> Result<Array<f32>> {
        let values = self.weight(name).floats().with_context(|| format!("cannot read `{name}`"))?;
        (self.progress)(size_of_val(&values[..]));
        Ok(Array::from_slice(self.gpu, [values.len()], &values)?)
    }

    /// Matrices of one format and width, as one.
    fn linear(&self, names: &[String], joining: Joining) -> Result<Linear> {
        let tensors = Vec::from_iter(names.iter().map(|name| self.weight(name)));
        let (format, columns) = (tensors[0].format, tensors[0].shape[1]);
        let shape = [tensors.iter().map(|tensor| tensor.shape[0]).sum(), columns];
        let bytes = tensors.iter().map(|tensor| tensor.bytes()).collect::<Result<_>>();
        let bytes = bytes.with_context(|| format!("cannot read `{}`", names[0]))?;
        let weights =
            Weights::new(self.gpu, format, shape, &joining.join(bytes, format.row_bytes(columns)))?;
        (self.progress)(format.device_bytes(shape));

        let biases = Vec::from_iter(names.iter().map(|name| self.checkpoint.get(name, "bias")));
        if biases.iter().all(Option::is_none) {
            return Ok(Linear { weights, bias: None });
        }
        let or_zeros = |(bias, weight): (Option<&Tensor>, &Tensor)| {
            bias.map_or_else(|| Ok(vec![0.0; weight.shape[0]]), Tensor::floats)
        };
        let bias =
            joining.join(biases.into_iter().zip(tensors).map(or_zeros).collect::<Result<_>>()?, 1);
        Ok(Linear { weights, bias: Some(Array::from_slice(self.gpu, [bias.len()], &bias)?) })
    }

    fn one(&self, name: String) -> Result<Linear> {
        self.linear(&[name], Joining::InTurn)
    }

    fn runs(&self, names: &[String], joining: Joining) -> Result<Vec<Linear>> {
        let runs = names.chunk_by(|one, next| self.weight(one).format == self.weight(next).format);
        runs.map(|names| self.linear(names, joining)).collect()
    }

    fn layer(&self, number: usize) -> Result<Layer> {
        let name = |part: &str| format!("blk.{number}.{part}");
        Ok(Layer {
            attention_norm: self.vector(&name("attn_norm"))?,
            inputs: self.runs(&["attn_q", "attn_k", "attn_v"].map(name), Joining::InTurn)?,
            mixer: self.one(name("attn_output"))?,
            gate_norm: self.vector(&name("ffn_norm"))?,
            gate: self.runs(&["ffn_gate", "ffn_up"].map(name), Joining::Alternating)?,
            down: self.one(name("ffn_down"))?,
        })
    }
}

impl Model {
    /// Uploads the weights. `progress` is told of each further part of [`Checkpoint::device_bytes`].
    pub fn load(gpu: &Context, checkpoint: &Checkpoint, progress: &dyn Fn(usize)) -> Result<Self> {
        let (loader, config) = (Loader { gpu, checkpoint, progress }, checkpoint.config().clone());
        let output = checkpoint.get("output", "weight").map(|_| loader.one("output".into()));
        Ok(Self {
            embeddings: loader.one("token_embd".into())?.weights,
            layers: (0..config.layers).map(|number| loader.layer(number)).collect::<Result<_>>()?,
            norm: loader.vector("output_norm")?,
            output: output.transpose()?.map(|linear| linear.weights),
            config,
        })
    }
}
