//! `bench arrays`: array operations on drawn shapes beside PyTorch, or the estimate of what limits them.

mod cases;
mod work;

use crate::clock::{self, Result, Times};
use crate::time::peers;
use cases::{Case, Type};
use wavesmith::sim::{self, Resource};
use wavesmith::{Arch, Backend, Device};
use wavesmith_array::{Context, bf16, f16};
use work::{Digest, Outcome, Work};

/// Our speed over PyTorch's: the geometric mean, and the least.
const MEAN_TARGET: f64 = 1.2;
const LEAST_TARGET: f64 = 0.8;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only the cases whose names have one of these in them, such as `bf16` or `tanh`
    filters: Vec<String>,
    /// How many cases to draw
    #[arg(long, default_value_t = 100)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

type Call = Box<dyn Fn() -> wavesmith_array::Result<Box<dyn Outcome>>>;

fn prepare(gpu: &Context, case: Case, is_sampled: bool) -> Result<Call> {
    macro_rules! call {
        ($type:ty) => {{
            let work = Work::<$type>::new(gpu, case, is_sampled)?;
            Box::new(move || work.run())
        }};
    }
    Ok(match case.element {
        Type::F16 => call!(f16),
        Type::Bf16 => call!(bf16),
        Type::F32 => call!(f32),
        Type::F64 => call!(f64),
    })
}

/// Says whether no target was missed.
pub(crate) fn run(options: &Options) -> Result<bool> {
    let is_wanted = |case: &Case| {
        let name = case.to_string();
        options.filters.is_empty() || options.filters.iter().any(|filter| name.contains(filter))
    };
    let device = Device::open()?;
    match device.properties().backend {
        Backend::Simulator => estimate(&Vec::from_iter(cases::streaming().filter(is_wanted))),
        _ => time(
            &device,
            &Vec::from_iter(cases::random(options.seed).take(options.count).filter(is_wanted)),
        ),
    }
}

fn pytorch(cases: &[Case]) -> Result<Vec<(Digest, Times)>> {
    peers::pytorch_cases(include_str!("../../peers/pytorch_arrays.py"), cases, |mut words| {
        Some(([words.next()?.parse().ok()?, words.next()?.parse().ok()?], peers::times(words)?))
    })
}

fn time(device: &Device, cases: &[Case]) -> Result<bool> {
    let (theirs, gpu, mut ratios) =
        (pytorch(cases)?, Context::new(&device.default_stream()), Vec::new());
    println!("{device}\n{:48} {:>10} {:>12} {:>6}", "", "µs", "PyTorch's µs", "ratio");
    let mut all_agree = true;
    for (case, ([sum, size], theirs)) in cases.iter().zip(theirs) {
        let call = prepare(&gpu, *case, false)?;
        let (times, outcome) = clock::time(gpu.stream(), || Ok(call()?))?;
        let (ours, precision) =
            (outcome.digest()?[0], [2e-3, 2e-2, 1e-4, 1e-9][case.element as usize]);
        let agrees = ours == sum || (ours - sum).abs() <= precision * size;
        let ratio = theirs.median() / times.median();
        print!(
            "{case:48} {:10.1} {:12.1} {ratio:6.2}",
            1e6 * times.median(),
            1e6 * theirs.median()
        );
        println!(
            "{}",
            if agrees { String::new() } else { format!("  DIFFERS: {ours:e}, not {sum:e}") }
        );
        ratios.push(ratio);
        all_agree &= agrees;
        drop((call, outcome));
        gpu.trim();
    }
    let mean = clock::geometric_mean(&ratios);
    let slow = ratios.iter().filter(|&&ratio| ratio < LEAST_TARGET).count();
    println!(
        "The geometric mean is {mean:.2}, for a target of {MEAN_TARGET}. {slow} of {} are under {LEAST_TARGET}.",
        ratios.len()
    );
    Ok(all_agree && mean >= MEAN_TARGET && slow == 0)
}

fn estimate(cases: &[Case]) -> Result<bool> {
    println!("Estimates from the simulator. They are not times.");
    let (mut all_met, mut options) = (true, sim::Options::default());
    (options.sample, options.checks) = (true, false);
    for arch in [Arch::GFX942, Arch::GFX1100] {
        let device = Device::simulator_with(arch, options.clone())?;
        for case in cases {
            prepare(&Context::new(&device.default_stream()), *case, true)?()?;
            device.synchronize()?;
            let report = device.simulation().and_then(|it| it.last_report());
            let estimate = report.and_then(|it| it.estimate).ok_or("there is no estimate")?;
            let share = 100.0 * estimate.seconds_of(Resource::Memory) / estimate.seconds;
            println!(
                "{:12} {case:40} {share:3.0}% of memory's speed, limited by {:?}",
                estimate.gpu, estimate.limit
            );
            all_met &= estimate.limit == Resource::Memory;
            device.default_stream().trim();
        }
    }
    Ok(all_met)
}
