//! `cargo xtask bench all-reduce`.
//!
//! Each side is two processes with the same variables and the same library. A rank takes its
//! number and a folder to meet in, and PyTorch's the cases before them.
//! It prints two lines for each case, of the seconds for a call in each sample: until it has run,
//! and until it has been queued.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::{env, time::Instant};
use wavesmith::{Backend, Communicator, Device, Rccl, Reduction};
use wavesmith_tests::ranks;

const TARGET: f64 = 1.05;
const CASES: [Case; 2] = [
    Case { bytes: 4 << 10, calls: 50, samples: 7 },
    Case { bytes: 256 << 20, calls: 2, samples: 5 },
];

struct Case {
    bytes: usize,
    calls: u32,
    samples: u32,
}

/// Times an in-place sum of f32 between two processes on real GPUs, beside PyTorch's. With one GPU
/// they share it. Exits with 1 if the target is missed.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench all-reduce")]
struct Options {
    /// How many times each side is started, in turns
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    #[arg(hide = true, requires = "folder")]
    rank: Option<usize>,
    #[arg(hide = true)]
    folder: Option<PathBuf>,
}

fn be_rank(rank: usize, folder: PathBuf) -> Result<()> {
    let gpu = Device::for_rank(rank)?;
    let ranks = Communicator::join(&gpu, rank, 2, ranks::shared_id(&gpu, rank, &folder)?)?;
    for Case { bytes, calls, samples } in CASES {
        let mut values = gpu.zeros::<f32>(bytes / 4)?;
        values.fill(1.0)?;
        let mut sample = || -> Result<[f64; 2]> {
            let start = Instant::now();
            (0..calls).try_for_each(|_| ranks.all_reduce_in_place(&mut values, Reduction::Sum))?;
            let queued = start.elapsed();
            ranks.stream().synchronize()?;
            let seconds = [start.elapsed(), queued].map(|it| it.as_secs_f64() / f64::from(calls));
            let sums = values.slice(values.len() - 1..)?.download()?;
            ensure!(sums == [2_f32.powi(calls as i32)], "the sum is wrong: {sums:?}");
            values.fill(1.0)?;
            ranks.stream().synchronize()?;
            Ok(seconds)
        };
        sample()?;
        let all = (0..samples).map(|_| sample()).collect::<Result<Vec<_>>>()?;
        for line in 0..2 {
            println!("{}", Vec::from_iter(all.iter().map(|it| it[line].to_string())).join(" "));
        }
    }
    Ok(())
}

/// Runs two ranks, and adds rank 0's samples to those of each line.
fn measure(program: impl Fn() -> Command, samples: &mut [Vec<f64>]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let start = |rank: usize| {
        let mut command = program();
        command.arg(rank.to_string()).arg(folder.path()).envs(ranks::variables(rank)?);
        let name = command.get_program().display().to_string();
        command.stdout(Stdio::piped()).spawn().with_context(|| format!("cannot run `{name}`"))
    };
    let (first, mut second) = (start(0)?, start(1)?);
    let output = first.wait_with_output()?;
    if !output.status.success() {
        second.kill()?;
    }
    ensure!(second.wait()?.success() && output.status.success(), "a rank failed");
    // The library may print too.
    let numbers =
        |line: &str| line.split(' ').map(str::parse).collect::<Result<Vec<f64>, _>>().ok();
    let lines = Vec::from_iter(String::from_utf8(output.stdout)?.lines().filter_map(numbers));
    ensure!(lines.len() == samples.len(), "a rank printed {lines:?}");
    samples.iter_mut().zip(lines).for_each(|(all, new)| all.extend(new));
    Ok(())
}

/// The quartiles, in microseconds.
fn quartiles(samples: &mut [f64]) -> [f64; 3] {
    samples.sort_by(f64::total_cmp);
    [1, 2, 3].map(|which| 1e6 * samples[(samples.len() - 1) * which / 4])
}

fn compare(rounds: u32) -> Result<bool> {
    let gpu = Device::open()?;
    let backend = gpu.properties().backend;
    ensure!(backend != Backend::Simulator, "times need a real GPU; set WAVESMITH_DEVICE");
    let (rccl, program) = (Rccl::load(backend)?, env::current_exe()?);
    println!("two ranks on {gpu}, with {rccl:?}");
    let pytorch = || {
        let mut python = Command::new("python3");
        python.args(["-c", include_str!("../../peers/pytorch_all_reduce.py")]);
        let cases =
            CASES.map(|Case { bytes, calls, samples }| format!("{bytes},{calls},{samples}"));
        python.env("LD_PRELOAD", rccl.library()).arg(cases.join(" "));
        python
    };
    let (mut ours, mut theirs) =
        (vec![Vec::new(); 2 * CASES.len()], vec![Vec::new(); 2 * CASES.len()]);
    for _ in 0..rounds {
        measure(|| Command::new(&program), &mut ours)?;
        measure(pytorch, &mut theirs)?;
    }
    println!(
        "{:>18}{:>36}{:>36}{:>8}",
        "bytes, until", "Wavesmith, µs (quartiles)", "PyTorch", "ratio"
    );
    let mut is_met = true;
    let lines = CASES.iter().flat_map(|case| ["run", "queued"].map(|until| (case.bytes, until)));
    for (((bytes, until), ours), theirs) in lines.zip(&mut ours).zip(&mut theirs) {
        let times = [quartiles(ours), quartiles(theirs)];
        let ratio = times[0][1] / times[1][1];
        let [ours, theirs] =
            times.map(|[low, mid, high]| format!("{mid:.1} ({low:.1} to {high:.1})"));
        println!("{bytes:>10}{until:>8}{ours:>36}{theirs:>36}{ratio:>8.3}");
        is_met &= until == "queued" || ratio <= TARGET;
    }
    Ok(is_met)
}

fn main() -> ExitCode {
    let Options { rounds, rank, folder } = Options::parse();
    let is_met = match rank.zip(folder) {
        Some((rank, folder)) => be_rank(rank, folder).map(|()| true),
        None => compare(rounds),
    };
    let code = is_met.map(|is_met| u8::from(!is_met));
    code.inspect_err(|error| eprintln!("error: {error:#}")).unwrap_or(2).into()
}
