//! Random weights in the shape of Llama-3-8B.

use anyhow::Result;
use llama::{Checkpoint, Config, Tensor};
use std::rc::Rc;
use wavesmith_nn::array::{bf16, f16};
use wavesmith_nn::{Activation, Format, Heads, Pairing, Rotary};

pub(crate) const LAYERS: usize = 32;
/// The position of the first token that is measured.
pub(crate) const CONTEXT: usize = 1024;
pub(crate) const FORMATS: [Format; 2] = [Format::Bf16, Format::Q4K];

pub(crate) fn config(layers: usize) -> Result<Config> {
    Ok(Config {
        layers,
        hidden: 4096,
        inner: 14_336,
        heads: Heads::new(32, 8, 128)?,
        vocabulary: 128_256,
        context: 8192,
        epsilon: 1e-5,
        frequencies: Rotary::frequencies(128, 5e5).collect(),
        pairing: Pairing::Halves,
        activation: Activation::Silu,
    })
}

/// Whole blocks of weights up to about 0.03, which a tensor repeats.
fn pattern(format: Format) -> Rc<[u8]> {
    const BLOCKS: usize = 10_007;
    let mut rng = fastrand::Rng::with_seed(1);
    let block = |_| match format {
        Format::F32 => 1_f32.to_le_bytes().to_vec(),
        Format::Bf16 => bf16::from_f32(0.06 * (rng.f32() - 0.5)).to_le_bytes().to_vec(),
        _ => {
            let scales = [6e-5, 4.5e-4].map(|scale| f16::from_f32(scale).to_le_bytes());
            scales
                .concat()
                .into_iter()
                .chain((4..format.row_bytes(256)).map(|_| rng.u8(..)))
                .collect()
        }
    };
    (0..BLOCKS).flat_map(block).collect()
}

/// One whose every matrix is in `bf16`, or in Q4_K.
pub(crate) fn checkpoint(config: Config, format: Format) -> Result<Checkpoint> {
    let patterns = [Format::F32, format].map(|format| (format, pattern(format)));
    let output = ("output".into(), vec![config.vocabulary, config.hidden]);
    let tensors = config.tensors().chain([output]).map(|(name, shape)| {
        let (format, pattern) = patterns[shape.len() - 1].clone();
        let read = move |bytes: &mut [u8]| {
            bytes
                .chunks_mut(pattern.len())
                .for_each(|part| part.copy_from_slice(&pattern[..part.len()]));
            Ok(())
        };
        (format!("{name}.weight"), Tensor { format, shape, read: Box::new(read) })
    });
    let tensors = tensors.collect();
    Checkpoint::new(config, tensors)
}

/// The shapes of a layer's four products, and of the last one.
pub(crate) fn products(config: &Config) -> [[usize; 2]; 5] {
    let (&Config { hidden, inner, vocabulary, .. }, inputs) =
        (config, config.heads.widths().iter().sum());
    [[inputs, hidden], [hidden, hidden], [2 * inner, hidden], [hidden, inner], [vocabulary, hidden]]
}

/// The bytes that a token's products have in a file.
pub(crate) fn bytes_of_a_token(config: &Config, format: Format) -> f64 {
    let [layer @ .., last] =
        products(config).map(|[rows, columns]| rows * format.row_bytes(columns));
    (config.layers * layer.iter().sum::<usize>() + last) as f64
}
