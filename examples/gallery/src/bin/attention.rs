//! Fused causal attention on the matrix cores, checked against the CPU.

use gallery::{KERNELS, Result, attention, attention_error, random_rows};

const HEADS: usize = 2;
const TOKENS: usize = 150;

fn main() -> std::process::ExitCode {
    gallery::exit_code(run())
}

fn run() -> Result<()> {
    let gpu = wavesmith::Device::open()?;
    let module = gpu.load(&KERNELS)?;
    let [q, k, v] = [1, 2, 3].map(|seed| random_rows(HEADS * TOKENS, seed));
    let result = attention(&module, TOKENS, [&q, &k, &v])?;
    println!("{HEADS} heads of {TOKENS} tokens on {gpu}");
    println!("largest error: {:.1e}", attention_error(TOKENS, [&q, &k, &v], &result));
    Ok(())
}
