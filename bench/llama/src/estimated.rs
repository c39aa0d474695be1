//! By the simulator's estimate, for AMD GPUs.

use crate::random::{self, CONTEXT, FORMATS, LAYERS};
use anyhow::{Context as _, Result};
use wavesmith::sim::{Options, Resource};
use wavesmith::{Arch, Device};
use wavesmith_nn::array::{Array, Context};
use wavesmith_nn::{
    Activations, Cache, Cursor, Finish, Format, Product, Rotary, Sampling, Weights,
};

/// The estimated seconds of a token's launches, by what limits each.
struct Tally<'a> {
    device: &'a Device,
    seconds: Vec<(Resource, f64)>,
    gpu: String,
}

impl Tally<'_> {
    /// Counts what was just launched so many times. Of several launches, the last one's limit counts.
    fn add(&mut self, times: usize) -> Result<()> {
        let simulation = self.device.simulation().context("it is no simulator")?;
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

    /// Each launch of the example's decoding, once. The whole model would not fit the simulator.
    fn token(&mut self, format: Format) -> Result<()> {
        let (gpu, config) = (&Context::new(&self.device.default_stream()), random::config(LAYERS)?);
        let (hidden, mut cursor) = (Array::zeros(gpu, [1, config.hidden])?, Cursor::new(gpu)?);
        let (mut normed, gain) =
            (Activations::new(gpu, [1, config.hidden])?, Array::zeros(gpu, [config.hidden])?);
        let (mut gated, rotary) = (
            Activations::new(gpu, [1, config.inner])?,
            Rotary::new(gpu, &config.frequencies, 2 * CONTEXT, config.pairing)?,
        );
        cursor.set(0, CONTEXT as u32)?;
        self.add(0)?;
        normed.set_rms_norm(&hidden, &gain, config.epsilon)?;
        self.add(2 * LAYERS + 1)?;

        let finishes = [
            Finish::Store,
            Finish::Add,
            Finish::Gate(config.activation),
            Finish::Add,
            Finish::Store,
        ];
        for (number, (shape @ [rows, columns], finish)) in
            random::products(&config).into_iter().zip(finishes).enumerate()
        {
            let weights =
                Weights::new(gpu, format, shape, &vec![0; rows * format.row_bytes(columns)])?;
            let mut out = Array::zeros(gpu, [1, if number == 2 { rows / 2 } else { rows }])?;
            let x = if columns == config.inner { &mut gated } else { &mut normed };
            weights.multiply_with(x, Product::new(finish), &mut out)?;
            self.add(if number < 4 { LAYERS } else { 1 })?;
            if number == 0 {
                Cache::new(gpu, config.heads, 2 * CONTEXT)?.attend_next(
                    &cursor,
                    &out,
                    &rotary,
                    &mut normed,
                )?;
                self.add(LAYERS)?;
            } else if number == 4 {
                cursor.sample(&out, Sampling::GREEDY)?;
                self.add(1)?;
            }
        }
        Ok(())
    }
}

pub(crate) fn run() -> Result<bool> {
    println!("Estimates from the simulator. They are not times.");
    let (mut options, mut all_met) = (Options::default(), true);
    (options.sample, options.checks) = (true, false);
    for (arch, format) in
        [Arch::GFX942, Arch::GFX1100].into_iter().flat_map(|arch| FORMATS.map(|it| (arch, it)))
    {
        let device = &Device::simulator_with(arch, options.clone())?;
        let mut tally = Tally { device, seconds: Vec::new(), gpu: String::new() };
        tally.token(format)?;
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
