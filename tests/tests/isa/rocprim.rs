//! rocPRIM's wave and workgroup collectives, which AMD runs on hardware, pin DPP, `ds_swizzle`,
//! `ds_bpermute`, LDS and barriers.

use crate::{assert_same, assert_uses, random};
use bytemuck::Pod;
use num_traits::AsPrimitive;
use std::fmt::Debug;
use wavesmith_tests::{clang::Clang, rig::Rig};

fn expected(operation: &str, span: &[i32]) -> Vec<i32> {
    let sum_to = |end: usize| span[..end].iter().sum();
    match operation {
        "sum" => vec![sum_to(span.len()); span.len()],
        "inclusive" => (1..=span.len()).map(sum_to).collect(),
        "exclusive" => (0..span.len()).map(sum_to).collect(),
        _ => {
            let mut sorted = span.to_vec();
            sorted.sort_unstable();
            sorted
        }
    }
}

fn check<T: Pod + PartialEq + Debug>(rig: &Rig, kernel: &str, operation: &str, span: usize)
where
    i32: AsPrimitive<T>,
{
    let convert = |values: &[i32]| values.iter().map(|value| value.as_()).collect::<Vec<T>>();
    let input = random(1, 512, |rng| rng.i32(-30_000..30_000));
    let answer: Vec<_> = input.chunks(span).flat_map(|span| expected(operation, span)).collect();
    let data = rig.upload(&convert(&input));
    let report = rig.run(kernel, [2], [256], &[&data]);
    assert_eq!(report.warnings, []);
    assert_same(&rig.download(&data), &convert(&answer), &format!("{kernel} on {}", report.arch));
}

#[test]
fn reduce_scan_and_sort_give_the_cpus_answers() {
    let Some(clang) = Clang::hip() else { return };
    for &arch in wavesmith_tests::archs() {
        let source = include_str!("kernels/rocprim.hip");
        let across_rows = if arch.family().generation() == 9 { "row_bcast" } else { "ds_swizzle" };
        let pinned = ["quad_perm", "row_shr", across_rows, "ds_bpermute"];
        assert_uses(&clang.compile_to_file(arch, source), &pinned);
        let object = clang.compile(arch, source);
        assert_eq!(object.kernels().len(), 36);
        let rig = Rig::new(&object);
        for kernel in object.kernels() {
            let words: Vec<_> = kernel.name.split('_').collect();
            let span = words[1].parse().unwrap_or(arch.wave_size() as usize);
            let check = match words[2] {
                "i32" => check::<i32>,
                "f32" => check::<f32>,
                _ => check::<f64>,
            };
            check(&rig, &kernel.name, words[0], span);
        }
    }
}
