//! What only a real GPU is large or fast enough for.

use crate::KERNELS;
use crate::support::on_hardware;
use std::io::Write;
use wavesmith_array::{Array, Context, Result};
use wavesmith_array_test_kernels::predicates::{Above, NonZero};

/// The GPU, if there is one with this much memory.
fn gpu(gibibytes: u64) -> Option<Context> {
    // The stand-in is the simulator underneath, and would take days.
    let is_real = on_hardware() && std::env::var_os("HIP_STAND_IN_VERSION").is_none();
    let gpu = is_real.then(|| Context::open().unwrap());
    let gpu = gpu.filter(|gpu| gpu.device().properties().memory_bytes >= gibibytes << 30);
    if gpu.is_none() {
        // Unlike `eprintln!`, this shows for a test that passes.
        writeln!(std::io::stderr(), "SKIPPED a test that needs a real GPU with {gibibytes} GiB")
            .ok();
    }
    gpu
}

#[test]
fn scan_filter_and_sort_are_right_a_thousand_times_running() -> Result<()> {
    // More tiles than any GPU holds at once, and a ragged last one.
    const LEN: usize = 10_000_019;
    let Some(gpu) = gpu(1) else { return Ok(()) };
    let mut rng = fastrand::Rng::with_seed(0);
    // Keys with a known order: rising by random steps, and then shuffled.
    let running_sums = |values: &[u32]| {
        let mut sum = 0_u32;
        Vec::from_iter(values.iter().map(|&value| {
            sum = sum.wrapping_add(value);
            sum
        }))
    };
    let sorted = running_sums(&Vec::from_iter((0..LEN).map(|_| rng.u32(..800))));
    let mut keys = sorted.clone();
    rng.shuffle(&mut keys);
    let floats = Vec::from_iter(keys.iter().map(|&key| key as f32));
    let kept = Vec::from_iter(floats.iter().filter(|&&x| x > 2e9).map(|&x| x as u32));

    let upload = |values: &[u32]| Array::from_slice(&gpu, [values.len()], values);
    let expected = [upload(&running_sums(&keys))?, upload(&kept)?, upload(&sorted)?];
    let (keys, floats) = (upload(&keys)?, Array::from_slice(&gpu, [LEN], &floats)?);
    for run in 0..1000 {
        let kept = floats.filter(&KERNELS, Above, 2e9)?.cast::<u32>()?;
        let results =
            [("scan", keys.inclusive_scan()?), ("filter", kept), ("sort", keys.sorted()?)];
        for ((name, mut found), expected) in results.into_iter().zip(&expected) {
            assert_eq!(found.sub(expected)?.max()?, 0, "{name}, run {run}");
            // The next run gets this memory again.
            found.fill(u32::MAX)?;
        }
    }
    Ok(())
}

#[test]
fn an_array_has_more_than_2_to_the_32_elements() -> Result<()> {
    const SIDE: usize = 65_537;
    const LEN: usize = SIDE * SIDE;
    const FAR: usize = (1 << 32) + 5;
    let Some(gpu) = gpu(40) else { return Ok(()) };
    let mut x = Array::<u8>::full(&gpu, [LEN], 1)?;
    x.set([7], 0)?;
    x.set([FAR], 200)?;
    let sum_before = |index: usize| (index - 1 + if index > FAR { 199 } else { 0 }) as u8;

    assert_eq!((x.sum()?, x.argmax()?), (sum_before(LEN), FAR));
    assert_eq!(x.add(&x)?.slice(0, FAR - 1..FAR + 2)?.to_vec()?, [2, 144, 2]);
    assert_eq!(x.histogram(2, 0.0..=255.0)?.to_vec()?, [LEN as u64 - 1, 1]);
    let sums = x.exclusive_scan()?;
    for index in [8, FAR, FAR + 1, LEN - 1] {
        assert_eq!(sums.get([index])?, sum_before(index), "at {index}");
    }
    drop(sums);
    let kept = x.filter(&KERNELS, NonZero, ())?;
    assert_eq!((kept.len(), kept.min()?, kept.argmax()?), (LEN - 1, 1, FAR - 1));
    drop(kept);
    let sorted = x.sorted()?;
    assert_eq!((sorted.argmin()?, sorted.argmax()?, sorted.sum()?), (0, LEN - 1, sum_before(LEN)));
    drop(sorted);
    let transposed = x.reshape([SIDE, SIDE])?.t().to_owned()?;
    assert_eq!(
        (transposed.argmin()?, transposed.argmax()?),
        (7 * SIDE, FAR % SIDE * SIDE + FAR / SIDE)
    );
    Ok(())
}
