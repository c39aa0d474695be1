//! By the simulator's estimate, for AMD GPUs.

use crate::random::{self, CONTEXT, FORMATS, LAYERS};
use anyhow::{Context as _, Result};
use llama::Config;
use wavesmith::sim::{Options, Resource};
use wavesmith::{Arch, Device};
use wavesmith_nn::array::{Array, Context};
use wavesmith_nn::{
    Activations, Cache, Cursor, Finish, Format, Product, Rotary, Sampling, Weights,
};

fn simulator(arch: Arch, sample: bool) -> Result<Context> {
    let mut options = Options::default();
    (options.estimate, options.sample, options.checks) = (true, sample, false);
    Ok(Context::new(&Device::simulator_with(arch, options)?.default_stream()))
}

/// The estimated seconds of a token's launches, by what limits each. The whole model would not fit the
/// simulator, so each launch of the example's decoding is made once.
#[derive(Default)]
struct Tally {
    seconds: Vec<(Resource, f64)>,
    gpu: String,
}

impl Tally {
    /// Counts what `work` launches so many times. Of several launches, the last one's limit counts.
    fn add(
        &mut self,
        gpu: &Context,
        times: usize,
        work: impl FnOnce() -> wavesmith_nn::Result<()>,
    ) -> Result<()> {
        let simulation = gpu.device().simulation().context("it is no simulator")?;
        simulation.take_estimated_seconds();
        work()?;
        let estimate =
            simulation.last_report().and_then(|it| it.estimate).context("there is no estimate")?;
        let seconds = times as f64 * simulation.take_estimated_seconds();
        match self.seconds.iter_mut().find(|it| it.0 == estimate.limit) {
            Some((_, all)) => *all += seconds,
            None => self.seconds.push((estimate.limit, seconds)),
        }
        self.gpu = estimate.gpu.to_string();
        Ok(())
    }

    /// The products and their norms, from samples of their workgroups.
    fn products(&mut self, arch: Arch, config: &Config, format: Format) -> Result<()> {
        let gpu = &simulator(arch, true)?;
        let (hidden, gain) =
            (Array::zeros(gpu, [1, config.hidden])?, Array::zeros(gpu, [config.hidden])?);
        let (mut normed, mut gated) =
            (Activations::new(gpu, [1, config.hidden])?, Activations::new(gpu, [1, config.inner])?);
        // Float weights take the norm into their product.
        let is_fused = format == Format::Bf16;
        if !is_fused {
            self.add(gpu, 2 * LAYERS + 1, || normed.set_rms_norm(&hidden, &gain, config.epsilon))?;
        }

        let gate = Finish::Gate(config.activation);
        let finishes = [Finish::Store, Finish::Add, gate, Finish::Add, Finish::Store];
        let times = [LAYERS, LAYERS, LAYERS, LAYERS, 1];
        for ((shape @ [rows, columns], finish), times) in
            random::products(config).into_iter().zip(finishes).zip(times)
        {
            let weights =
                Weights::new(gpu, format, shape, &vec![0; rows * format.row_bytes(columns)])?;
            let out = &mut Array::zeros(gpu, [1, if finish == gate { rows / 2 } else { rows }])?;
            let x = if columns == config.inner { &mut gated } else { &mut normed };
            self.add(gpu, times, || match is_fused && finish != Finish::Add {
                true => {
                    let norm = (&hidden, &gain, config.epsilon);
                    weights.multiply_rms_norm(norm, x, Product::new(finish), out)
                }
                false => weights.multiply_with(x, Product::new(finish), out),
            })?;
        }
        Ok(())
    }

    /// Attention and sampling run whole, as they read a cursor, and a sample writes nothing.
    fn others(&mut self, arch: Arch, config: &Config) -> Result<()> {
        let (gpu, [[inputs, _], .., [tokens, _]]) =
            (&simulator(arch, false)?, random::products(config));
        let (inputs, logits) = (Array::zeros(gpu, [1, inputs])?, Array::zeros(gpu, [1, tokens])?);
        let (mut cursor, mut cache) = (Cursor::new(gpu)?, Cache::new(gpu, config.heads, CONTEXT)?);
        let rotary = Rotary::new(gpu, &config.frequencies, CONTEXT, config.pairing)?;
        let attended = &mut Activations::new(gpu, [1, config.hidden])?;
        cursor.set(0, CONTEXT as u32 - 1)?;
        self.add(gpu, LAYERS, || cache.attend_next(&cursor, &inputs, &rotary, attended))?;
        self.add(gpu, 1, || cursor.sample(&logits, Sampling::GREEDY))
    }
}

pub(crate) fn run() -> Result<bool> {
    println!("Estimates from the simulator. They are not times.");
    let (config, mut all_met) = (&random::config(LAYERS)?, true);
    for (arch, format) in
        [Arch::GFX942, Arch::GFX1100].into_iter().flat_map(|arch| FORMATS.map(|it| (arch, it)))
    {
        let mut tally = Tally::default();
        tally.products(arch, config, format)?;
        tally.others(arch, config)?;
        tally.seconds.sort_by(|one, other| other.1.total_cmp(&one.1));
        let all: f64 = tally.seconds.iter().map(|it| it.1).sum();
        let shares = tally
            .seconds
            .iter()
            .map(|(limit, seconds)| format!("{:.0}% {limit:?}", 100.0 * seconds / all));
        let shares = Vec::from_iter(shares).join(", ");
        println!(
            "{:12} {format:5} an estimated {:.0} tokens a second, limited by {shares}",
            tally.gpu,
            1.0 / all
        );
        all_met &= tally.seconds[0].0 == Resource::Memory;
    }
    Ok(all_met)
}
