//! By the clock, beside PyTorch.

use crate::random::{self, CONTEXT, FORMATS, LAYERS};
use anyhow::{Context as _, Result, ensure};
use llama::{Model, Sequence};
use std::process::{Command, Stdio};
use std::time::Instant;
use wavesmith::Device;
use wavesmith_nn::Sampling;
use wavesmith_nn::array::Context;

const PROMPT: usize = 2048;
/// The runs of decoding, and of a prompt. As many come first and are not timed.
const RUNS: [usize; 2] = [31, 3];
/// The share of the copy's bandwidth at which each format must be read.
const SHARES: [f64; 2] = [0.8, 0.5];
/// Our speed in `bf16` over PyTorch's, when decoding and for a prompt.
const RATIOS: [f64; 2] = [1.0, 0.5];

/// The median seconds of something that waits for the GPU.
fn median<R>(runs: usize, mut work: impl FnMut() -> Result<R>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..2 * runs {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(*times[runs..].select_nth_unstable_by(runs / 2, f64::total_cmp).1)
}

/// The bytes that a large copy reads and writes in a second.
fn bandwidth(device: &Device) -> Result<f64> {
    let (from, mut to) = (device.zeros::<u32>(1 << 30)?, device.zeros(1 << 30)?);
    let seconds =
        median(RUNS[0], || Ok(to.copy_from(&from).and_then(|()| device.synchronize())?))?;
    Ok(2.0 * 4.0 * from.len() as f64 / seconds)
}

fn pytorch() -> Result<[f64; 2]> {
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("../../peers/pytorch_llama.py")]).stderr(Stdio::inherit());
    let output = python.args([CONTEXT, PROMPT, RUNS[0], RUNS[1]].map(|it| it.to_string())).output();
    let printed = String::from_utf8(
        output.context("cannot run `python3`; install it, with PyTorch")?.stdout,
    )?;
    let (token, prompt) = printed.trim().split_once(' ').context("PyTorch gave no times")?;
    Ok([token.parse()?, prompt.parse()?])
}

pub(crate) fn run(device: &Device) -> Result<bool> {
    let (theirs, copy, mut all_met) = (pytorch()?, bandwidth(device)?, true);
    println!("{device}, which copies at {:.0} GB/s", copy / 1e9);
    println!(
        "PyTorch in BF16: {:.1} tokens a second, and {:.0} of a prompt",
        1.0 / theirs[0],
        PROMPT as f64 / theirs[1]
    );
    let mut judge = |what: &str, reached: f64, target: f64| {
        println!(
            "  {reached:.3} {what}, for a target of {target}: {}",
            if reached >= target { "met" } else { "MISSED" }
        );
        all_met &= reached >= target;
    };
    for (format, share) in FORMATS.into_iter().zip(SHARES) {
        let (gpu, config) = (Context::new(&device.default_stream()), random::config(LAYERS)?);
        let bytes = random::bytes_of_a_token(&config, format);
        let model = Model::load(&gpu, &random::checkpoint(config, format)?, &|_| ())?;
        let (mut sequence, prompt) =
            (Sequence::new(&model, PROMPT, Sampling::GREEDY)?, Vec::from_iter(0..PROMPT as u32));
        let reading = median(RUNS[1], || sequence.start(&prompt))?;
        sequence.start(&prompt[..CONTEXT - RUNS[0]])?;
        let token = median(RUNS[0], || sequence.advance())?;
        ensure!(
            sequence.logits().to_vec()?.iter().all(|logit| logit.is_finite()),
            "the logits overflowed"
        );

        println!(
            "{format}: {:.1} tokens a second, and {:.0} of a prompt",
            1.0 / token,
            PROMPT as f64 / reading
        );
        judge("of the copy's bandwidth", bytes / token / copy, share);
        if format == FORMATS[0] {
            judge("times PyTorch when decoding", theirs[0] / token, RATIOS[0]);
            judge("times PyTorch for a prompt", theirs[1] / reading, RATIOS[1]);
        }
    }
    Ok(all_met)
}
