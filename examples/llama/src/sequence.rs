//! One sequence of tokens on its way through a model.

use crate::model::Rows;
use crate::{Checkpoint, Model};
use anyhow::{Result, ensure};
use wavesmith::{Device, Graph};
use wavesmith_nn::array::{Array, Context};
use wavesmith_nn::{Activations, Cache, Cursor, Rotary, Sampling};

/// The most tokens of a prompt that pass through the layers together.
const BATCH: usize = 2048;

/// A sequence's caches, and the graph that adds a token to it.
pub struct Sequence<'a> {
    state: State<'a>,
    graph: Graph,
    /// The tokens so far, with the one that was chosen last.
    len: usize,
}

struct State<'a> {
    model: &'a Model,
    sampling: Sampling,
    rotary: Rotary,
    caches: Vec<Cache>,
    cursor: Cursor,
    normed: Activations,
    logits: Array<f32>,
}

impl State<'_> {
    fn gpu(&self) -> &Context {
        self.logits.context()
    }

    /// Chooses the token that follows the last row.
    fn choose(&mut self, Rows { hidden, .. }: &Rows) -> wavesmith_nn::Result<()> {
        let Model { config, embeddings, norm, output, .. } = self.model;
        self.normed.set_rms_norm(
            &hidden.slice(0, hidden.shape()[0] - 1..)?,
            norm,
            config.epsilon,
        )?;
        output.as_ref().unwrap_or(embeddings).multiply(&mut self.normed, &mut self.logits)?;
        self.cursor.sample(&self.logits, self.sampling)
    }

    fn decode(&mut self, row: &mut Rows) -> wavesmith_nn::Result<()> {
        let Self { model, cursor, rotary, .. } = self;
        model.embeddings.embed(cursor.token(), &mut row.hidden)?;
        for (layer, cache) in model.layers.iter().zip(&mut self.caches) {
            layer.run(&model.config, row, |inputs, out| {
                cache.attend_next(cursor, inputs, rotary, out)
            })?;
        }
        self.choose(row)
    }

    fn read(&mut self, tokens: &[u32], first: usize) -> wavesmith_nn::Result<Rows> {
        let (model, mut rows) =
            (self.model, Rows::new(self.gpu(), &self.model.config, tokens.len())?);
        model
            .embeddings
            .embed(&Array::from_slice(self.gpu(), [tokens.len()], tokens)?, &mut rows.hidden)?;
        for (layer, cache) in model.layers.iter().zip(&mut self.caches) {
            layer.run(&model.config, &mut rows, |inputs, out| {
                cache.attend(first, inputs, &self.rotary, out)
            })?;
        }
        Ok(rows)
    }
}

impl<'a> Sequence<'a> {
    /// Whether the device has room for a model, and a sequence of `capacity` positions with a prompt of this length.
    pub fn check_room(
        device: &Device,
        checkpoint: &Checkpoint,
        prompt: usize,
        capacity: usize,
    ) -> Result<()> {
        let config = checkpoint.config();
        let caches = (config.layers * config.heads.cache_bytes(capacity))
            + capacity * config.heads.size() * 4;
        // The rows of a batch, their sums, and a matrix that is expanded for them.
        let width =
            2 * (config.inner + config.hidden + config.heads.widths().iter().sum::<usize>());
        let work = 8 * prompt.min(BATCH) * width + 2 * width * config.hidden;
        let (weights, free) = (checkpoint.device_bytes(), device.free_bytes()? as usize);
        let [all, own, left] =
            [weights + caches + work, weights, free].map(|bytes| bytes.div_ceil(1 << 20));
        ensure!(
            weights + caches + work <= free,
            "the model needs {all} MiB, of which {own} are its weights, but {device} has {left} free; take a \
             smaller quantisation, or fewer tokens"
        );
        Ok(())
    }

    /// An empty one, whose caches have `capacity` positions. The last token that is chosen needs none.
    pub fn new(model: &'a Model, capacity: usize, sampling: Sampling) -> Result<Self> {
        let (gpu, config) = (model.embeddings.context(), &model.config);
        let caches = (0..config.layers).map(|_| Cache::new(gpu, config.heads, capacity));
        let mut state = State {
            model,
            sampling,
            rotary: Rotary::new(gpu, &config.frequencies, capacity, config.pairing)?,
            caches: caches.collect::<Result<_, _>>()?,
            cursor: Cursor::new(gpu)?,
            normed: Activations::new(gpu, [1, config.hidden])?,
            logits: Array::zeros(gpu, [1, config.vocabulary])?,
        };
        // The graph keeps its memory.
        let mut row = Rows::new(gpu, config, 1)?;
        let (graph, ()) = gpu.stream().capture(|| state.decode(&mut row))?;
        Ok(Self { state, graph, len: 0 })
    }

    /// Starts again with a prompt, and chooses the token that follows it.
    pub fn start(&mut self, prompt: &[u32]) -> Result<u32> {
        ensure!(!prompt.is_empty(), "the prompt has no tokens; give some text");
        for (number, tokens) in prompt.chunks(BATCH).enumerate() {
            let rows = self.state.read(tokens, number * BATCH)?;
            if number * BATCH + tokens.len() == prompt.len() {
                self.state.cursor.set(0, prompt.len() as u32 - 1)?;
                self.state.choose(&rows)?;
            }
        }
        self.len = prompt.len() + 1;
        self.chosen()
    }

    /// Chooses one more, with one replay of a graph.
    pub fn advance(&mut self) -> Result<u32> {
        self.graph.replay()?;
        self.len += 1;
        self.chosen()
    }

    /// Puts another token in place of the one that was chosen last.
    pub fn replace(&mut self, token: u32) -> Result<()> {
        ensure!(self.len > 0, "no token has been chosen yet; start with a prompt");
        Ok(self.state.cursor.set(token, self.len as u32 - 1)?)
    }

    /// What the last token was chosen from.
    pub fn logits(&self) -> &Array<f32> {
        &self.state.logits
    }

    fn chosen(&self) -> Result<u32> {
        Ok(self.state.cursor.token().get([0])?)
    }
}
