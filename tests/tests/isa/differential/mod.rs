//! Generated C programs, compiled by clang twice: for a GPU, to run in the simulator, and for this
//! machine. Every operation is exact, so the results agree bit for bit, NaN payloads aside.
//!
//! `WAVESMITH_DIFFERENTIAL_BATCHES=START..END` runs those batches in place of the sample.

mod program;
mod templates;
mod types;

use libloading::Library;
use program::Program;
use std::ops::Range;
use types::{POOL, TYPES};
use wavesmith_object::Arch;
use wavesmith_tests::{clang::Clang, rig::Rig};

const PROGRAMS_PER_BATCH: u64 = 25;
/// Two waves on CDNA and three on RDNA, the last with lanes missing.
const WORK_ITEMS: usize = 80;
const PRELUDE: &str = include_str!("prelude.h");

fn batches() -> Range<u64> {
    match std::env::var("WAVESMITH_DIFFERENTIAL_BATCHES") {
        Ok(range) => {
            let (start, end) = range.split_once("..").expect("a range, such as 0..400");
            start.parse().unwrap()..end.parse().unwrap()
        }
        Err(_) if wavesmith_tests::full() => 0..48,
        Err(_) => 0..12,
    }
}

/// Batches take the architectures in turn, and each round takes other flags.
fn target(batch: u64) -> (Arch, &'static [&'static str]) {
    const FLAGS: [&[&str]; 5] = [
        &["-O3"],
        &["-O1", "-mllvm", "-disable-promote-alloca-to-vector"],
        &["-O2", "-mwavefrontsize64"],
        &["-Os", "-mcode-object-version=6"],
        &["-O2", "-fno-slp-vectorize"],
    ];
    let (batch, archs) = (batch as usize, wavesmith_tests::archs().len());
    (wavesmith_tests::archs()[batch % archs], FLAGS[batch / archs % FLAGS.len()])
}

/// Describes each program of the batch that gives different results.
fn failures(clang: &Clang, batch: u64) -> Vec<String> {
    let seeds = batch * PROGRAMS_PER_BATCH..(batch + 1) * PROGRAMS_PER_BATCH;
    let programs: Vec<_> = seeds.map(Program::generate).collect();
    let source = programs.iter().fold(PRELUDE.to_owned(), |all, program| all + &program.source);
    let (arch, flags) = target(batch);
    // Without this, LLVM 22 drops the masks from a 64-bit `(a & 0xffffff) * (b & 0xffffff) + c`.
    let gpu = clang.flags(["-mllvm", "-amdgpu-codegenprepare-mul24=0"]);
    let rig = Rig::new(&gpu.flags(flags).compile(arch, &source));
    let native = clang.flags(["-O0", "-lm", "-fexcess-precision=16"]).compile_for_host(&source);
    // SAFETY: the library is the source above, which has no initialisers.
    let library = unsafe { Library::new(&native) }.unwrap();

    let rng = &mut fastrand::Rng::with_seed(batch);
    let input: Vec<u64> = TYPES.iter().flat_map(|t| [t; POOL]).map(|t| t.sample(rng)).collect();
    let on_input = rig.upload(&input);
    let compare = |Program { name, results, .. }: &Program| {
        let mut expected = vec![0u64; results.len() * WORK_ITEMS];
        let out = rig.upload(&expected);
        // SAFETY: `PROGRAM` in the prelude gives it this signature. It reads the pools of `input`,
        // and writes one slot for each of its results and work-items.
        unsafe {
            let run = library.get::<extern "C" fn(*const u64, *mut u64)>(name.as_bytes());
            run.unwrap()(input.as_ptr(), expected.as_mut_ptr());
        }
        let launch = rig.try_run(name, [1], [WORK_ITEMS as u32], &[&on_input, &out]);
        if let Some(warning) = launch.map_err(|error| error.to_string())?.warnings.first() {
            return Err(warning.to_string());
        }
        for (at, (actual, expected)) in rig.download(&out).into_iter().zip(expected).enumerate() {
            let (variable, item) = (at / WORK_ITEMS, at % WORK_ITEMS);
            if !results[variable].same(actual, expected) {
                return Err(format!(
                    "v{variable} of work-item {item} is {actual:#x}, not {expected:#x}"
                ));
            }
        }
        Ok(())
    };
    let file = native.with_extension("c");
    let describe = |program: &Program| {
        let problem = compare(program).err()?;
        Some(format!(
            "batch {batch}, {arch} {flags:?}, {} in {}: {problem}",
            program.name,
            file.display()
        ))
    };
    programs.iter().filter_map(describe).collect()
}

#[test]
fn generated_programs_agree_with_native_execution() {
    let Some(clang) = Clang::c() else { return };
    let clang =
        clang.flags(["-fwrapv", "-ffp-contract=off", "-fno-strict-aliasing", "-fno-math-errno"]);
    let failures: Vec<_> = batches().flat_map(|batch| failures(&clang, batch)).collect();
    assert!(failures.is_empty(), "{} programs differ:\n{}", failures.len(), failures.join("\n"));
}
