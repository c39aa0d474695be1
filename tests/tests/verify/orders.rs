//! What the order of waves and lanes decides draws no report.

use crate::{UNCURED, expect_agreement, load, verifying};
use verify_kernels::orders::*;
use wavesmith::sim::{FindingKind, Options};
use wavesmith::{Arch, Buffer, Error, Grid, Module};
use wavesmith_tests::kernels;

const ITEMS: usize = 512;

fn grid() -> Grid {
    Grid::workgroups(2)
}

/// Runs a test on both wave sizes, with and without the cures and a seed. It gets delays that are
/// about as long as a wave's turn, and distinct random numbers.
fn in_each_setting(options: Options, test: impl Fn(&Module, &mut Buffer<u32>, &[u32])) {
    let cured = kernels::object("verify", Arch::GFX1100);
    for (object, seed) in
        [(&*UNCURED, None), (&*UNCURED, Some(3)), (&cured, None), (&cured, Some(4))]
    {
        let mut options = options.clone();
        options.shuffle = seed;
        let module = load(object, options);
        let mut rng = fastrand::Rng::with_seed(seed.unwrap_or(0));
        let delays: Vec<_> = (0..ITEMS / 64).flat_map(|_| [rng.u32(2_000..20_000); 64]).collect();
        let numbers: Vec<_> = (1..=ITEMS as u32).map(|i| i << 16 | rng.u32(..1 << 16)).collect();
        test(&module, &mut module.device().upload(&delays).unwrap(), &numbers);
    }
}

fn sorted<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values = Vec::from_iter(values);
    values.sort();
    values
}

#[test]
fn compaction() {
    in_each_setting(verifying(), |module, delays, x| {
        let (gpu, odd) = (module.device(), sorted(x.iter().copied().filter(|x| x % 2 == 1)));
        let (mut len, mut kept) = (gpu.zeros(1).unwrap(), gpu.zeros(odd.len()).unwrap());
        keep_odd(module, grid(), delays, &gpu.upload(x).unwrap(), &mut len, &mut kept).unwrap();
        expect_agreement(module);
        assert_eq!(sorted(kept.download().unwrap()), odd);
    });
}

#[test]
fn float_sums() {
    // Bins with few terms come out the same in many orders, which makes them the hard case.
    for count in [1, 101] {
        in_each_setting(verifying(), |module, delays, numbers| {
            let x: Vec<_> = numbers.iter().map(|&n| 1.0 / f32::from(n as u16 | 1)).collect();
            let (gpu, total) = (module.device(), x.iter().sum::<f32>());
            let mut bins = gpu.zeros(count).unwrap();
            sum_into_bins(module, grid(), delays, &gpu.upload(&x).unwrap(), &mut bins).unwrap();
            expect_agreement(module);
            assert!((bins.download().unwrap().iter().sum::<f32>() / total - 1.0).abs() < 1e-4);
        });
    }
}

#[test]
fn a_hash_table() {
    in_each_setting(verifying(), |module, delays, keys| {
        let mut table = module.device().zeros(601).unwrap();
        insert(module, grid(), delays, &module.device().upload(keys).unwrap(), &mut table).unwrap();
        expect_agreement(module);
        assert_eq!(sorted(table.download().unwrap().into_iter().filter(|&key| key != 0)), keys);
    });
}

#[test]
fn exchanges() {
    in_each_setting(verifying(), |module, delays, _| {
        let gpu = module.device();
        let (mut head, mut next) = (gpu.zeros(1).unwrap(), gpu.zeros(ITEMS).unwrap());
        link(module, grid(), delays, &mut head, &mut next).unwrap();
        expect_agreement(module);
        let links = [head.download().unwrap(), next.download().unwrap()].concat();
        assert!(sorted(links).into_iter().eq(0..=ITEMS as u32));
    });
}

#[test]
fn a_race_is_left_to_the_sanitizer() {
    for checks in [false, true] {
        let mut options = verifying();
        options.checks = checks;
        in_each_setting(options, |module, delays, _| {
            write_last(module, grid(), delays, &mut module.device().zeros(5).unwrap()).unwrap();
            if checks {
                let result = module.device().synchronize();
                assert!(matches!(result, Err(Error::Fault(it)) if it.kind == FindingKind::Race));
            } else {
                expect_agreement(module);
            }
        });
    }
}

#[test]
fn waves_that_wait_for_each_other() {
    in_each_setting(verifying(), |module, delays, _| {
        let (gpu, waves) = (module.device(), 256 / module.device().arch().wave_size());
        let mut sums = vec![0; 2 * waves as usize + 1];
        sums[0] = 1;
        let mut sums = gpu.upload(&sums).unwrap();
        look_back(module, grid(), delays, &mut gpu.zeros(1).unwrap(), &mut sums).unwrap();
        expect_agreement(module);
        assert_eq!(sums.download().unwrap().pop(), Some(1 + waves * (waves + 1)));
    });
}

#[test]
fn printing_from_many_waves() {
    in_each_setting(verifying(), |module, delays, names| {
        let uploaded = module.device().upload(names).unwrap();
        let (result, text) =
            module.stream().collect_output(|| roll_call(module, grid(), delays, &uploaded));
        result.unwrap();
        expect_agreement(module);
        let line = |name: &u32| format!("{name} is {}", ["even", "odd"][*name as usize % 2]);
        assert_eq!(sorted(text.lines().map(String::from)), sorted(names.iter().map(line)));
    });
}
