//! Runs saxpy, a sum, and a file's line count and byte histogram, and checks them against the CPU.

use anyhow::{Context, Result, ensure};
use demo_kernels as kernels;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use wavesmith::{Device, Grid, Kernels, Module};

static KERNELS: Kernels = wavesmith::include_kernels!("demo-kernels");

const ELEMENTS: usize = 100_003;
const MAX_FILE_BYTES: u64 = 1 << 30;

/// A grid that gives each work-item several 128-bit loads.
fn grid_for<T>(elements: &[T]) -> Grid {
    Grid::striding(size_of_val(elements).div_ceil(128))
}

fn report(what: &str, result: String, matches: bool) -> bool {
    println!(
        "{what:10} {result} ({})",
        if matches { "matches the CPU" } else { "DIFFERS FROM THE CPU" }
    );
    matches
}

fn numbers(module: &Module) -> Result<bool> {
    let gpu = module.device();
    // Quarters add up exactly, in whatever order the GPU takes them.
    let xs: Vec<f32> = (0..ELEMENTS).map(|i| (i % 61) as f32 / 4.0).collect();
    let ys: Vec<f32> = (0..ELEMENTS).map(|i| 1.0 / (i + 1) as f32).collect();
    let (x, mut y, mut total) = (gpu.upload(&xs)?, gpu.upload(&ys)?, gpu.zeros(1)?);
    kernels::saxpy(module, Grid::covering(ELEMENTS), 2.1, &x, &mut y)?;
    kernels::sum(module, grid_for(&xs), &x, &mut total)?;

    let (y, total) = (y.download()?, total.download()?[0]);
    let expected = xs.iter().zip(&ys).map(|(&x, &y)| 2.1_f32.mul_add(x, y));
    let saxpy =
        report("saxpy", format!("{ELEMENTS} elements: {:?}...", &y[..3]), expected.eq(y.clone()));
    Ok(report("sum", total.to_string(), total == xs.iter().sum()) && saxpy)
}

fn text(module: &Module, bytes: &[u8]) -> Result<bool> {
    let gpu = module.device();
    let (text, mut lines, mut counts) = (gpu.upload(bytes)?, gpu.zeros(1)?, gpu.zeros(256)?);
    kernels::count_lines(module, grid_for(bytes), &text, &mut lines)?;
    kernels::histogram(module, grid_for(bytes), &text, &mut counts)?;

    let (lines, counts) = (lines.download()?[0], counts.download()?);
    let mut expected = [0_u64; 256];
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    let mut seen: Vec<_> =
        (0..=u8::MAX).zip(counts.iter()).filter(|&(_, &count)| count > 0).collect();
    seen.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
    let commonest: String = seen
        .iter()
        .take(3)
        .map(|(byte, count)| format!(", '{}' {count}", byte.escape_ascii()))
        .collect();
    let lines = report("lines", lines.to_string(), lines == expected[usize::from(b'\n')]);
    Ok(report("histogram", format!("{} byte values{commonest}", seen.len()), counts == expected)
        && lines)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "the demo reads 1 GiB at most; give it a smaller file"
    );
    Ok(bytes)
}

fn run() -> Result<bool> {
    let default = || {
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).map(|root| root.join("Cargo.lock"))
    };
    let path: PathBuf =
        std::env::args_os().nth(1).map(Into::into).or_else(default).context("name a file")?;
    let bytes = read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let gpu = Device::open()?;
    let module = gpu.load(&KERNELS)?;
    println!("device     {gpu}\nfile       {}, {} bytes", path.display(), bytes.len());
    Ok(numbers(&module)? & text(&module, &bytes)?)
}

fn main() -> ExitCode {
    match run() {
        Ok(matches) => ExitCode::from(u8::from(!matches)),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
