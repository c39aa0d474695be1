//! Continues a text with a Llama, Qwen2 or SmolLM2 model.
//!
//! ```sh
//! cargo run --release -p llama -- --model HuggingFaceTB/SmolLM2-135M-Instruct --prompt "Once upon a time" --tokens 20
//! ```

use anyhow::{Result, ensure};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use llama::{Model, Sequence};
use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;
use wavesmith_nn::Sampling;
use wavesmith_nn::array::Context;

/// Prints how a language model continues a text.
#[derive(Parser)]
struct Options {
    /// A GGUF file, a folder of safetensors, or on Hugging Face OWNER/NAME or OWNER/NAME/FILE.gguf
    #[arg(long)]
    model: PathBuf,
    /// The text to continue
    #[arg(long, allow_hyphen_values = true)]
    prompt: String,
    /// The most tokens to add
    #[arg(long, default_value = "128")]
    tokens: NonZero<usize>,
    /// Take the prompt as a user's message, in the model's chat template
    #[arg(long)]
    chat: bool,
    /// How freely to choose; 0 always takes the likeliest token [default: 0, or 1 with --top-k or --top-p]
    #[arg(long)]
    temperature: Option<f32>,
    /// Choose among only so many of the likeliest tokens
    #[arg(long)]
    top_k: Option<usize>,
    /// Choose among only the likeliest tokens that have this share of the chance
    #[arg(long)]
    top_p: Option<f32>,
    /// Seeds the choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Options {
    fn sampling(&self) -> Result<Sampling> {
        let is_limited = self.top_k.is_some() || self.top_p.is_some();
        let sampling = Sampling::random(self.temperature.unwrap_or(is_limited.into()), self.seed);
        let sampling = sampling.top_k(self.top_k.unwrap_or(0)).top_p(self.top_p.unwrap_or(1.0));
        ensure!(
            sampling.is_valid(),
            "--temperature must be finite and not negative, and --top-p from 0 to 1"
        );
        Ok(sampling)
    }
}

fn run(options: &Options) -> Result<()> {
    let sampling = options.sampling()?;
    let (checkpoint, text) = llama::open(&options.model)?;
    let prompt = if options.chat {
        text.encode_chat(&options.prompt)
    } else {
        text.encode(&options.prompt)
    }?;
    let capacity = checkpoint.config().capacity_for(&prompt, options.tokens.get())?;
    let gpu = Context::open()?;
    Sequence::check_room(gpu.device(), &checkpoint, prompt.len(), capacity)?;

    let bytes = checkpoint.device_bytes() as u64;
    eprintln!("loading {} MiB onto {}", bytes.div_ceil(1 << 20), gpu.device());
    let bar = ProgressBar::new(bytes)
        .with_style(ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}")?);
    let model = Model::load(&gpu, &checkpoint, &|bytes| bar.inc(bytes as u64))?;
    let mut sequence = Sequence::new(&model, capacity, sampling)?;
    bar.finish_and_clear();

    let (mut decode, mut out, start) =
        (text.decoder(&prompt)?, io::stdout().lock(), Instant::now());
    let (mut token, mut steps) = (sequence.start(&prompt)?, 0);
    let (read, start) = (start.elapsed(), Instant::now());
    while !text.is_end(token) {
        write!(out, "{}", decode(token)?)?;
        out.flush()?;
        if prompt.len() + steps == capacity {
            break;
        }
        (token, steps) = (sequence.advance()?, steps + 1);
    }
    let rate = |tokens: usize, time: std::time::Duration| tokens as f64 / time.as_secs_f64();
    let decoding = rate(steps, start.elapsed());
    writeln!(out)?;
    if steps + 1 < options.tokens.get() && !text.is_end(token) {
        eprintln!("it stopped at the end of the model's context, which is {capacity} tokens");
    }
    eprintln!("prompt: {} tokens, {:.1} tokens a second", prompt.len(), rate(prompt.len(), read));
    if steps > 0 {
        eprintln!("decoding: {steps} tokens after the first, {decoding:.1} tokens a second");
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // As when `head` has seen enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
