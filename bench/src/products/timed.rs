//! By the clock, beside PyTorch, which calls cuBLAS or hipBLASLt, and FlashAttention-2.

use super::cases::Case;
use super::work::{Tested, Work, by_type};
use crate::clock::{self, Result, Times};
use crate::time::peers;
use wavesmith::Device;
use wavesmith_array::Context;

fn ours<T: Tested>(gpu: &Context, case: &Case) -> Result<Times> {
    let work = Work::<T>::new(gpu, case.problem, true)?;
    let (times, result) = clock::time(gpu.stream(), || work.run())?;
    work.check(&result).map_err(|problem| format!("in {case}, {problem}"))?;
    Ok(times)
}

fn pytorch(cases: &[Case]) -> Result<Vec<Times>> {
    peers::pytorch_cases(include_str!("../../peers/pytorch_products.py"), cases, |words| {
        peers::times(words)
    })
}

pub(super) fn compare(device: &Device, cases: &[Case], has_peer: bool) -> Result<bool> {
    let theirs = if has_peer { pytorch(cases)? } else { Vec::new() };
    let (gpu, mut all_met, mut untargeted) =
        (Context::new(&device.default_stream()), true, Vec::new());
    println!(
        "{device}\n{:44} {:>16} {:>8} {:>16} {:>6} {:>6}",
        "", "µs", "TFLOP/s", "PyTorch's µs", "ratio", "target"
    );
    for (index, case) in cases.iter().enumerate() {
        let times = by_type!(case.element, T, ours::<T>(&gpu, case))?;
        gpu.trim();
        let shown =
            |times: &Times| format!("{:.1} ±{:.1}%", 1e6 * times.median(), 50.0 * times.spread());
        print!("{case:44} {:>16} {:8.1}", shown(&times), case.operations() / times.median() / 1e12);
        if let Some(theirs) = theirs.get(index) {
            let ratio = theirs.median() / times.median();
            print!(" {:>16} {ratio:6.2}", shown(theirs));
            match case.target {
                Some(target) => {
                    print!(" {target:6.2}  {}", if ratio >= target { "met" } else { "MISSED" })
                }
                None => untargeted.push(ratio),
            }
            all_met &= case.target.is_none_or(|target| ratio >= target);
        }
        println!();
    }
    if !untargeted.is_empty() {
        let mean = clock::geometric_mean(&untargeted);
        println!("The geometric mean of the {} drawn at random is {mean:.2}.", untargeted.len());
    }
    Ok(all_met)
}
