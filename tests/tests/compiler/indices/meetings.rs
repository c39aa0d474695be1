//! Workgroups on different paths keep their barriers, votes and recursion.

use wavesmith::{Argument, Device, Grid};
use wavesmith_object::Arch;
use wavesmith_tests::kernels::Scratch;

const WORKGROUP: usize = 128;
const ROUNDS: usize = 3;
/// The last work-item of a workgroup that reads `data`. A guard cannot know that.
const LAST_READER: usize = 99;

const SOURCE: &str = "#![no_std] use wavesmith_device::prelude::*;
fn calls(n: u32) -> u32 { if n < 2 { 1 } else { calls(n - 1) * 3 ^ calls(n - 2) } }
#[kernel(workgroup = 128)]
pub fn meet(rounds: usize, reads: &[u32], data: &[u32], out: &[Slot<u32>]) {
    let (sums, mut sum) = (lds!([u32; 128]), 0);
    let (own, start) = (work_item::rank(), workgroup::id().x * 128);
    for round in 0..rounds {
        if reads[round * 128 + own] != 0 {
            let value = data[start + own];
            sum += calls(value % 5) + wave::sum(value) + wave::any(value == 77) as u32;
        }
        sums[own].set(sum);
        workgroup::barrier();
        sum = sum * 7 + sums[127 - own].get();
        workgroup::barrier();
    }
    out[start + own].set(sum);
}";

fn calls(n: u32) -> u32 {
    if n < 2 { 1 } else { (calls(n - 1) * 3) ^ calls(n - 2) }
}

fn one_workgroup(reads: &[u32], data: &[u32], wave_size: usize) -> Vec<u32> {
    reads.chunks(WORKGROUP).fold(vec![0; WORKGROUP], |mut sums, reads| {
        let readers = Vec::from_iter((0..WORKGROUP).filter(|&own| reads[own] != 0));
        for &own in &readers {
            let wave = readers.iter().filter(|&other| other / wave_size == own / wave_size);
            let values = Vec::from_iter(wave.map(|&other| data[other]));
            let votes = values.iter().sum::<u32>() + u32::from(values.contains(&77));
            sums[own] += calls(data[own] % 5) + votes;
        }
        (0..WORKGROUP).map(|own| sums[own] * 7 + sums[WORKGROUP - 1 - own]).collect()
    })
}

#[test]
fn workgroups_on_either_path_meet_as_the_source_says() {
    let mut random = fastrand::Rng::with_seed(1);
    let reads = (0..ROUNDS * WORKGROUP).map(|i| match i % WORKGROUP {
        ..LAST_READER => random.u32(..2),
        own => u32::from(own == LAST_READER),
    });
    let reads = Vec::from_iter(reads);
    let data = Vec::from_iter((0..3 * WORKGROUP).map(|_| random.u32(..100)));
    let just_enough = 2 * WORKGROUP + LAST_READER + 1;

    for arch in [Arch::GFX942, Arch::GFX1100] {
        let gpu = Device::simulator(arch).unwrap();
        // SAFETY: the builder has just made it.
        let module = unsafe { gpu.load_object(Scratch::new(SOURCE).build(arch).unwrap()) }.unwrap();
        let run = |len: usize| {
            let (reads, data) = (gpu.upload(&reads)?, gpu.upload(&data[..len])?);
            let mut out = gpu.zeros::<u32>(3 * WORKGROUP)?;
            let arguments = [
                Argument::value(&ROUNDS),
                Argument::memory(&reads),
                Argument::memory(&data),
                Argument::memory_mut(&mut out),
            ];
            // SAFETY: these are the kernel's parameters.
            unsafe { module.launch_by_name("meet", Grid::workgroups(3), &arguments) }?;
            let report = gpu.simulation().unwrap().last_report();
            out.download().map(|out| (out, report.unwrap().counters.instructions.total()))
        };
        let workgroups = data.chunks(WORKGROUP);
        let expected = workgroups.flat_map(|it| one_workgroup(&reads, it, arch.wave_size() as _));
        let expected = Vec::from_iter(expected);

        let [all_fast, last_slow] = [data.len(), just_enough].map(|len| run(len).unwrap());
        assert_eq!([&all_fast.0, &last_slow.0], [&expected; 2], "{arch}");
        assert!(all_fast.1 < last_slow.1, "on {arch} both launches took the same paths");

        let (len, error) = (just_enough - 1, run(just_enough - 1).unwrap_err());
        let panic = error.as_panic().unwrap();
        assert_eq!(panic.message(), format!("index {len} is out of bounds for length {len}"));
        assert_eq!((panic.line(), panic.work_item()[0]), (Some(9), LAST_READER as u32));
    }
}
