//! Damaged code objects give errors, and never a panic, a crash or a hang.
//!
//! `WAVESMITH_FUZZ_CASES` sets how many are tried for each object, and `WAVESMITH_FUZZ_SEED` where
//! their seeds start.

use crate::compile;
use fastrand::Rng;
use std::ops::Range;
use wavesmith_object::{Arch, CodeObject};
use wavesmith_sim::{Error, Gpu, Launch, MemoryKind, Options};
use wavesmith_tests::{full, kernels};

/// Where a mutant stopped.
#[derive(Debug, Clone, Copy)]
enum Stage {
    Refused,
    Faulted,
    Finished,
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

/// The places in the file that steer the simulator: code, descriptors and the records about them.
fn targets(object: &CodeObject) -> Vec<Range<usize>> {
    let file = object.bytes();
    let place = |part: &[u8]| {
        let start = part.as_ptr().addr() - file.as_ptr().addr();
        start..start + part.len()
    };
    let sections =
        [".note", ".wavesmith", ".debug_line", ".debug_info", ".dynsym", ".symtab", ".rodata"];
    let sections = sections.into_iter().filter_map(|name| object.section(name));
    let symbols =
        object.kernels().iter().map(|kernel| object.image().symbol(&kernel.name).unwrap());
    let code = symbols.map(|symbol| object.read(symbol.address, symbol.size).unwrap());
    let code = code.cycle().take(16);
    sections.chain(code).map(place).chain([0..file.len(), 0..640]).collect()
}

fn mutate(object: &CodeObject, targets: &[Range<usize>], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = object.bytes().to_vec();
    let target = rng.choice(targets).unwrap();
    for _ in 0..rng.u32(1..6) {
        let [at, other] = [(); 2].map(|()| rng.usize(target.clone()).min(bytes.len() - 8));
        let word = at & !3..(at & !3) + 4;
        match rng.u32(..8) {
            0..4 => bytes[at] ^= 1 << rng.u32(..8),
            4 => bytes[at] = rng.u8(..),
            5 => rng.fill(&mut bytes[word]),
            6 => bytes[word].fill(*rng.choice(&[0, 0x7f, 0x80, 0xff]).unwrap()),
            _ => bytes.copy_within(other & !3..(other & !3) + 8, word.start),
        }
    }
    if rng.u32(..50) == 0 {
        bytes.truncate(rng.usize(..bytes.len()));
    }
    bytes
}

fn try_to_run(bytes: &[u8], rng: &mut Rng) -> Stage {
    let Ok(object) = CodeObject::parse(bytes) else { return Stage::Refused };
    let mut options = Options::default();
    (options.budget, options.checks) = (20_000, rng.u32(..4) != 0);
    options.shuffle = rng.bool().then(|| rng.u64(..));
    let gpu = Gpu::new(object.arch(), options).unwrap();
    let Ok(module) = gpu.load(&object) else { return Stage::Refused };
    let mut stage = Stage::Finished;
    for kernel in object.kernels() {
        let mut arguments = vec![0; kernel.kernarg_bytes as usize];
        for argument in kernel.explicit_arguments().filter(|argument| argument.size >= 8) {
            let buffer = gpu.allocate(8192, MemoryKind::Device).unwrap();
            gpu.fill(buffer, &1u32.to_le_bytes(), 2048).unwrap();
            let slice = [buffer, 2048].map(u64::to_le_bytes).concat();
            let slot = &mut arguments[argument.offset as usize..][..argument.size.min(16) as usize];
            slot.copy_from_slice(&slice[..slot.len()]);
        }
        let size = kernel.required_workgroup_size.unwrap_or([100, 1, 1]);
        match gpu.launch(&module, &Launch::new(&kernel.name, [1, 1, 1], size, &arguments)) {
            Ok(_) => {}
            Err(error @ Error::Fault(_)) => {
                assert!(error.to_string().contains(&kernel.name));
                stage = Stage::Faulted;
            }
            Err(_) => stage = Stage::Refused,
        }
    }
    stage
}

fn fuzz(object: &CodeObject) {
    let cases = setting("WAVESMITH_FUZZ_CASES").unwrap_or(if full() { 1000 } else { 100 });
    let first = setting("WAVESMITH_FUZZ_SEED").unwrap_or(0);
    let (targets, mut stages) = (targets(object), [0; 3]);
    for seed in first..first + cases {
        let mut rng = Rng::with_seed(seed);
        let bytes = mutate(object, &targets, &mut rng);
        let stage = std::panic::catch_unwind(move || try_to_run(&bytes, &mut rng));
        stages[stage.unwrap_or_else(|_| panic!("seed {seed} of {object:?}")) as usize] += 1;
    }
    println!("{}: refused, faulted, finished: {stages:?}", object.arch());
    assert!(cases < 100 || !stages.contains(&0), "the mutants miss a stage: {stages:?}");
}

#[test]
fn mutants_of_foreign_code_objects_fail_cleanly() {
    compile(include_str!("mutation.cl")).iter().for_each(fuzz);
}

#[test]
fn mutants_of_rust_code_objects_fail_cleanly() {
    [Arch::GFX942, Arch::GFX1100]
        .map(|arch| kernels::object("sanitizer", arch))
        .iter()
        .for_each(fuzz);
}
