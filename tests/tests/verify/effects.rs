//! A launch that is verified does what it does otherwise, once.

use crate::{UNCURED, expect_agreement, line_of, load, verifying};
use verify_kernels::effects::*;
use wavesmith::Grid;
use wavesmith::sim::{FindingKind, Options};

fn one() -> Grid {
    Grid::workgroups(1)
}

#[test]
fn memory_statics_output_and_counters_are_those_of_one_launch() {
    let counters = [verifying(), Options::default()].map(|options| {
        let module = load(&UNCURED, options.clone());
        let mut x = module.device().upload(&[10, 20]).unwrap();
        module.write(&STEP, &5).unwrap();
        let (result, text) = module.stream().collect_output(|| {
            advance(&module, one(), &mut x)?;
            set_unexported(&module, one(), 100)?;
            advance(&module, one(), &mut x)
        });
        assert_eq!((result.unwrap(), text.as_str()), ((), "now 15\nnow 120\n"));
        assert_eq!(x.download().unwrap(), [120, 130]);
        assert_eq!(module.read(&TOTAL).unwrap(), 15 + 25 + 120 + 130);
        let simulation = module.device().simulation().unwrap();
        assert_eq!(simulation.last_report().unwrap().verified, options.verify);
        (simulation.launches(), simulation.take_counters())
    });
    assert_eq!(counters[0], counters[1]);
}

#[test]
fn what_only_a_rehearsal_wrote_is_still_uninitialised() {
    let module = load(&UNCURED, verifying());
    // SAFETY: any bits are a `u32`.
    let mut x = unsafe { module.device().uninit(2) }.unwrap();
    module.stream().collect_output(|| advance(&module, one(), &mut x)).0.unwrap();
    let warnings = module.device().simulation().unwrap().take_warnings();
    assert_eq!(Vec::from_iter(warnings.iter().map(|it| it.kind)), [FindingKind::Uninitialized]);
}

#[test]
fn a_panic_in_both_builds_is_that_panic() {
    let module = load(&UNCURED, verifying());
    let gpu = module.device();
    copy(&module, one(), &gpu.upload(&[1]).unwrap(), &mut gpu.zeros(2).unwrap()).unwrap();
    let error = gpu.synchronize().unwrap_err();
    assert_eq!(error.as_panic().unwrap().line(), Some(line_of("effects.rs", "the copy")));
}

#[test]
fn the_literal_build_of_sums_on_both_sides_of_a_branch_is_right() {
    let module = load(&UNCURED, verifying());
    let gpu = module.device();
    let (x, mut sums) = (gpu.upload(&[1.1, -2.2, 4.0, -8.0]).unwrap(), gpu.zeros(4).unwrap());
    sum_by_sign(&module, one(), &x, &mut sums).unwrap();
    expect_agreement(&module);
    let (up, down) = (1.1 + 4.0, 2.2 + 8.0);
    assert_eq!(sums.download().unwrap(), [[1.1, up], [2.2, down], [up, up], [down, down]]);
}

#[test]
fn the_literal_build_of_a_reduction_of_six_byte_values_is_right() {
    let module = load(&UNCURED, verifying());
    let gpu = module.device();
    let (maps, mut out) = (gpu.upload(&[[3, 4, 5], [2, 1, 7]]).unwrap(), gpu.zeros(2).unwrap());
    compose(&module, one(), &maps, &mut out).unwrap();
    expect_agreement(&module);
    assert_eq!(out.download().unwrap(), [[3 * 2, 4 * 2 + 1, 5 * 2 + 7]; 2]);
}

#[test]
fn addresses_in_the_code_object_are_no_difference() {
    let module = load(&UNCURED, verifying());
    addresses(&module, one(), &mut module.device().zeros(3).unwrap()).unwrap();
    expect_agreement(&module);
}

#[test]
fn the_bits_of_a_nan_and_the_zero_that_min_chooses_are_no_difference() {
    let module = load(&UNCURED, verifying());
    let nans = [0x7fc0_0000, 0xffc0_0123, 0x7fd0_0456].map(f32::from_bits);
    let edges = [&nans[..], &[0.0, -0.0, 1.0, -1.0, f32::INFINITY]].concat();
    let x: Vec<_> = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b])).collect();
    let (x, mut out) = (module.device().upload(&x).unwrap(), module.device().zeros(64).unwrap());
    open_floats(&module, one(), &x, &mut out).unwrap();
    expect_agreement(&module);
}
