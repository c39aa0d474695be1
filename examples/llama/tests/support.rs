//! Running models, and comparing their logits.

use llama::{Checkpoint, Model, Sequence};
use std::path::Path;
use std::process::{Command, Output};
use wavesmith::Device;
use wavesmith_nn::Sampling;
use wavesmith_nn::array::Context;

pub(crate) fn on_each_device(test: impl Fn(&Device)) {
    wavesmith_tests::on_each_device(&Context::archs().unwrap(), |device, _| test(device));
}

/// The logits after `prompt` of the tokens, and after each later one.
pub(crate) fn logits(
    device: &Device,
    checkpoint: &Checkpoint,
    tokens: &[u32],
    prompt: usize,
) -> Vec<Vec<f32>> {
    let model = Model::load(&Context::new(&device.default_stream()), checkpoint, &|_| ()).unwrap();
    let mut sequence = Sequence::new(&model, tokens.len(), Sampling::GREEDY).unwrap();
    sequence.start(&tokens[..prompt]).unwrap();
    let mut all = vec![sequence.logits().to_vec().unwrap()];
    for &token in &tokens[prompt..] {
        sequence.replace(token).unwrap();
        let (chosen, logits) = (sequence.advance().unwrap(), sequence.logits().to_vec().unwrap());
        assert!(logits.iter().all(|&logit| logit <= logits[chosen as usize]));
        all.push(logits);
    }
    all
}

/// Compares logits with the last rows of a reference's.
#[track_caller]
pub(crate) fn assert_agree(got: &[Vec<f32>], expected: &[Vec<f64>], tolerance: f64, what: &str) {
    let pairs = got.iter().flatten().zip(expected[expected.len() - got.len()..].iter().flatten());
    let worst = pairs
        .map(|(&got, expected)| (f64::from(got) - expected).abs())
        .max_by(f64::total_cmp)
        .unwrap();
    println!("{what}: a logit is off by {worst:.4}");
    assert!(
        got[0].len() == expected[0].len() && worst <= tolerance,
        "{what}: a logit is off by {worst}"
    );
}

/// The likeliest token, and by how much.
pub(crate) fn leader(logits: &[f64]) -> (u32, f64) {
    let mut tokens = Vec::from_iter(0..logits.len());
    tokens.sort_by(|&one, &other| logits[other].total_cmp(&logits[one]));
    (tokens[0] as u32, logits[tokens[0]] - logits[tokens[1]])
}

/// The program, with its arguments.
pub(crate) fn command(model: &Path, prompt: &str, options: &str) -> Command {
    let mut llama = Command::new(env!("CARGO_BIN_EXE_llama"));
    llama.arg("--model").arg(model).args(["--prompt", prompt]).args(options.split_whitespace());
    llama
}

/// Runs the program.
pub(crate) fn run(model: &Path, prompt: &str, options: &str) -> Output {
    command(model, prompt, options).output().unwrap()
}

#[track_caller]
pub(crate) fn assert_refused(model: &Path, prompt: &str, options: &str, words: &str) {
    let output = run(model, prompt, options);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(words), "{message}");
    assert!(output.stdout.is_empty() && !message.contains("loading"), "{message}");
}
