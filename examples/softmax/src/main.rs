//! Turns rows of logits into probabilities: one row on each line of the standard input.
//!
//! ```sh
//! printf '1 2 3\n0 0 -inf\n' | cargo run -p softmax
//! ```

use softmax_kernels::{WORKGROUP, softmax_by_wave, softmax_by_workgroup};
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use wavesmith::{Device, Grid, Kernels, Module};
use wavesmith_device::view::Shaped;

static KERNELS: Kernels = wavesmith::include_kernels!("softmax-kernels");

/// Longer rows keep a whole workgroup busy.
const LONGEST_ROW_FOR_A_WAVE: usize = 1024;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn softmax(module: &Module, logits: &[f32], rows: usize, columns: usize) -> Result<Vec<f32>> {
    let gpu = module.device();
    let mut buffer = gpu.upload(logits)?;
    let matrix = Shaped::new(&mut buffer, rows, columns)?;
    if columns <= LONGEST_ROW_FOR_A_WAVE {
        softmax_by_wave(module, Grid::striding(rows * gpu.arch().wave_size() as usize), matrix)?;
    } else {
        softmax_by_workgroup(module, Grid::striding(rows * WORKGROUP), matrix)?;
    }
    Ok(buffer.download()?)
}

/// The rows, which all have the same length. Blank lines are skipped.
fn parse(text: &str) -> Result<Vec<Vec<f32>>> {
    let mut rows: Vec<Vec<f32>> = Vec::new();
    for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        let number =
            |word: &str| word.parse().map_err(|_| format!("line {line}: `{word}` is not a number"));
        let row =
            text.split_whitespace().map(number).collect::<std::result::Result<Vec<_>, _>>()?;
        if let Some(first) = rows.first().filter(|first| first.len() != row.len()) {
            let (found, wanted) = (row.len(), first.len());
            return Err(format!("line {line} has {found} numbers; each needs {wanted}").into());
        }
        rows.push(row);
    }
    Ok(rows)
}

fn run() -> Result<()> {
    let rows = parse(&io::read_to_string(io::stdin())?)?;
    let Some(columns) = rows.first().map(Vec::len) else { return Ok(()) };
    let module = Device::open()?.load(&KERNELS)?;
    let mut out = io::stdout().lock();
    for row in softmax(&module, &rows.concat(), rows.len(), columns)?.chunks(columns) {
        writeln!(out, "{}", row.iter().map(f32::to_string).collect::<Vec<_>>().join(" "))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_cpu() {
        let module = Device::open().unwrap().load(&KERNELS).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for (rows, columns) in [(1, 1), (9, 33), (5, 1024), (3, 1500)] {
            // `exp` of these overflows, and some are masked.
            let mut logits: Vec<_> =
                (0..rows * columns).map(|_| 500.0 + 9.0 * random.f32()).collect();
            logits.iter_mut().skip(1).step_by(7).for_each(|x| *x = f32::NEG_INFINITY);
            let got = softmax(&module, &logits, rows, columns).unwrap();
            for (logits, got) in logits.chunks(columns).zip(got.chunks(columns)) {
                let sum: f64 = logits.iter().map(|&x| f64::from(x).exp()).sum();
                for (&x, &got) in logits.iter().zip(got) {
                    let expected = f64::from(x).exp() / sum;
                    assert!(
                        (f64::from(got) - expected).abs() <= 2e-6 * expected,
                        "{got} {expected}"
                    );
                }
            }
        }
    }

    #[test]
    fn bad_input_is_named() {
        assert_eq!(parse("1 2\n\n-inf 4\n").unwrap(), [[1.0, 2.0], [f32::NEG_INFINITY, 4.0]]);
        assert_eq!(parse("1 2\n3 x").unwrap_err().to_string(), "line 2: `x` is not a number");
        assert_eq!(
            parse("1 2\n3 4 5").unwrap_err().to_string(),
            "line 2 has 3 numbers; each needs 2"
        );
    }
}
