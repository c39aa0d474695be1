//! What a token of a real model costs the simulator.

use anyhow::{Context as _, Result};
use llama::{Model, Sequence};
use std::{path::Path, time::Instant};
use wavesmith::sim::Options;
use wavesmith::{Arch, Device};
use wavesmith_nn::Sampling;
use wavesmith_nn::array::Context;

const TOKENS: usize = 9;
/// For SmolLM2-135M in Q8_0, on gfx942.
const MOST_SECONDS: f64 = 1.0;

pub(crate) fn run(model: &Path) -> Result<bool> {
    let ((checkpoint, _), mut options) = (llama::open(model)?, Options::default());
    options.checks = false;
    let device = Device::simulator_with(Arch::GFX942, options)?;
    let simulation = device.simulation().context("it is no simulator")?;
    let model = Model::load(&Context::new(&device.default_stream()), &checkpoint, &|_| ())?;
    let (mut sequence, mut times) = (Sequence::new(&model, TOKENS, Sampling::GREEDY)?, Vec::new());
    let launches = (simulation.launches(), simulation.take_counters()).0;
    for _ in 0..TOKENS {
        let start = Instant::now();
        sequence.advance()?;
        times.push(start.elapsed().as_secs_f64());
    }
    let seconds = *times.select_nth_unstable_by(TOKENS / 2, f64::total_cmp).1;
    let counts =
        [simulation.take_counters().instructions.total(), simulation.launches() - launches];
    let [instructions, launches] = counts.map(|count| count / TOKENS as u64);
    println!(
        "On {device}, with checks off: {instructions} wave instructions, {launches} launches and {seconds:.2} s a token"
    );
    Ok(seconds <= MOST_SECONDS)
}
