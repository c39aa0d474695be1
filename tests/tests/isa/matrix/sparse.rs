//! Products whose A stores two of each four values.

use super::input_type;
use super::operand::Operand;
use crate::{assert_same, wave_sizes};
use std::collections::HashMap;
use wavesmith_tests::{clang::Clang, rig::Rig};

/// The places that the two values can have among four.
const PLACES: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

fn kernel(number: usize, instruction: &str, operands: [Operand; 3]) -> String {
    let [a, b, d] = operands.map(Operand::c_type);
    format!(
        "typedef {a} a{number}; typedef {b} b{number}; typedef {d} d{number};
        __attribute__((amdgpu_kernel)) void k{number}(a{number} *a, b{number} *b, d{number} *d, unsigned *i) {{
            unsigned lane = __builtin_amdgcn_workitem_id_x();
            __asm__(\"{instruction}\" : \"+v\"(d[lane]) : \"v\"(a[lane]), \"v\"(b[lane]), \"v\"(i[lane]));
        }}\n"
    )
}

fn check(rig: &Rig, number: usize, wave: usize, operands: [Operand; 3], set: usize, what: &str) {
    let rng = &mut fastrand::Rng::with_seed(number as u64);
    let [a, b, d] = operands;
    let [stored, dense, mut sums] = operands.map(|operand| operand.random(wave, rng));
    let mut indices = vec![0u32; wave];
    let mut full = HashMap::new();
    for lane in 0..wave {
        for pair in (0..a.items()).step_by(2) {
            for (item, place) in (pair..).zip(PLACES[rng.usize(..6)]) {
                let [_, row, k] = a.index(lane, item).unwrap();
                full.insert([row, k & !3 | place], stored[lane][item]);
                indices[lane] |= (place as u32) << (2 * (set * a.items() + item));
            }
        }
    }
    let buffers =
        [a.encode(&stored), b.encode(&dense), d.encode(&sums), indices].map(|it| rig.upload(&it));
    let [on_a, on_b, on_d, on_indices] = &buffers;
    rig.run(&format!("k{number}"), [1], [wave as u32], &[on_a, on_b, on_d, on_indices]);
    let dense = b.matrix(&dense);
    for (lane, items) in sums.iter_mut().enumerate() {
        for (item, sum) in items.iter_mut().enumerate() {
            let [_, i, j] = d.index(lane, item).unwrap();
            (0..b.depth())
                .for_each(|k| *sum += full.get(&[i, k]).unwrap_or(&0.0) * dense[&[0, j, k]]);
        }
    }
    assert_same(&rig.download(on_d), &d.encode(&sums), what);
}

#[test]
fn every_shape_takes_its_indices_from_the_calculators_places() {
    let Some(clang) = Clang::c() else { return };
    let mut checked = 0;
    for (arch, wave, clang) in wave_sizes(&clang) {
        let mut cases = Vec::new();
        for line in include_str!("sparse.txt").lines().filter(|line| line.contains(arch.name())) {
            let [_, size, name, a, b, d, sets] = line.split(' ').collect::<Vec<_>>()[..] else {
                panic!("{line}");
            };
            let (input, output) = (input_type(arch, name), name.split('_').nth(2).unwrap());
            let operands =
                [Operand::new(a, input), Operand::new(b, input), Operand::new(d, output)];
            let signed = if name.contains("_iu") { "neg_lo:[1,1,0]" } else { "" };
            let key = if arch.family().is_cdna() { "abid" } else { "index_key" };
            for set in (0..sets.parse().unwrap()).filter(|_| size == wave.to_string()) {
                let choice = if set == 0 { String::new() } else { format!("{key}:{set}") };
                cases.push((format!("{name} %0, %1, %2, %3 {choice} {signed}"), operands, set));
            }
        }
        if cases.is_empty() {
            continue;
        }
        let kernels = cases.iter().enumerate().map(|(n, case)| kernel(n, &case.0, case.1));
        let rig = Rig::new(&clang.compile(arch, &kernels.collect::<String>()));
        for (number, (text, operands, set)) in cases.iter().enumerate() {
            check(&rig, number, wave as usize, *operands, *set, &format!("{text} on {arch}"));
        }
        checked += cases.len();
    }
    assert!(checked > 90, "{checked}");
}
