//! Popular `no_std` crates in kernels, bit for bit with the host.

use std::process::Command;
use wavesmith::{Arch, Argument, Grid};
use wavesmith_builder::Builder;
use wavesmith_tests::{full, kernels, repository};

const FOLDER: &str = "tests/kernels/crates";

fn features() -> &'static [&'static str] {
    if full() { &["slow"] } else { &[] }
}

/// Each kernel's name, and what the same function gives on the host for each seed.
fn on_the_host(seeds: &[u64]) -> Vec<(String, Vec<u64>)> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--no-default-features", "--target-dir"]);
    cargo.arg(kernels::target_dir().join("crates"));
    cargo.args(["--features", &features().join(","), "--"]);
    cargo.args(seeds.iter().map(u64::to_string)).current_dir(repository(FOLDER));
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let case = |line: &str| {
        let (name, values) = line.split_once(' ').unwrap();
        (name.into(), values.split(' ').map(|value| value.parse().unwrap()).collect())
    };
    str::from_utf8(&output.stdout).unwrap().lines().map(case).collect()
}

#[test]
fn popular_crates_give_what_they_do_on_the_host() {
    let mut random = fastrand::Rng::with_seed(15);
    let seeds = Vec::from_iter([0, 1, u64::MAX].into_iter().chain((3..70).map(|_| random.u64(..))));
    let cases = on_the_host(&seeds);
    let archs = kernels::archs(if full() { Arch::TESTED } else { &[Arch::GFX942, Arch::GFX1100] });
    let builder = Builder::for_crate(repository(FOLDER)).target_dir(kernels::target_dir());
    let built = builder.features(features().iter().copied()).archs(archs).quiet().build();
    let mut failures = Vec::new();
    for artifact in built.unwrap_or_else(|error| panic!("{error}")) {
        assert_eq!(artifact.object.kernels().len(), cases.len());
        let gpu = kernels::device(artifact.object.arch());
        // SAFETY: the builder has just made it.
        let module = unsafe { gpu.load_object(artifact.object) }.unwrap();
        for (name, expected) in &cases {
            let mut values = gpu.upload(&seeds).unwrap();
            let arguments = [Argument::memory_mut(&mut values)];
            // SAFETY: that is the parameter of each kernel, and all are safe code.
            unsafe { module.launch_by_name(name, Grid::covering(seeds.len()), &arguments) }
                .unwrap();
            match values.download() {
                Ok(values) if values == *expected => {}
                Ok(values) => {
                    let wrong = (0..seeds.len()).filter(|&i| values[i] != expected[i]);
                    failures
                        .push(format!("{name} on {gpu} is wrong at {:?}", Vec::from_iter(wrong)));
                }
                Err(error) => failures.push(format!("{name} on {gpu}: {error}")),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
