//! How products round: as captured on hardware, or by a seed where that is not known.

use super::operand::{Operand, element};
use super::{Case, cases};
use wavesmith_object::{Arch, Family};
use wavesmith_sim::Options;
use wavesmith_tests::{clang::Clang, rig::Rig};

fn values(column: &str) -> Vec<f64> {
    let value = |hex| f32::from_bits(u32::from_str_radix(&format!("{hex:0<8}"), 16).unwrap());
    column.split(' ').map(value).map(f64::from).collect()
}

/// The result of a product in which every row of A is `a`, every column of B is `b`, and C is `c`.
fn product(clang: &Clang, target: &str, [a, b]: [&[f64]; 2], c: f64, options: Options) -> f32 {
    let [arch, wave, name] = target.split(' ').collect::<Vec<_>>()[..] else { panic!("{target}") };
    let (arch, wave): (Arch, usize) = (arch.parse().unwrap(), wave.parse().unwrap());
    let listed = name.replace("bf8_fp8", "fp8_fp8");
    let plain = cases(arch, wave).into_iter().find(|case| case.name == listed).unwrap();
    let case = Case { name: name.to_owned().leak(), ..plain };
    let of_a = if name.contains("bf8_") {
        Operand::new(case.input.layout, element("bf8", arch.family() == Family::Cdna3))
    } else {
        case.input
    };
    let clang = clang.flags((wave == 64).then_some("-mwavefrontsize64"));
    let rig = Rig::with_options(&clang.compile(arch, &case.kernel(0, arch)), options);
    let [on_a, on_b] = [(of_a, a), (case.input, b)].map(|(operand, values)| {
        let item = |lane, item| operand.index(lane, item).map_or(0.0, |[.., k]| values[k]);
        let lane = |lane| (0..operand.items()).map(|n| item(lane, n)).collect();
        rig.upload(&operand.encode(&(0..wave).map(lane).collect()))
    });
    let on_c = rig.upload(&vec![c as f32; wave * case.output.items()]);
    rig.run("k0", [1], [wave as u32], &[&on_a, &on_b, &on_c]);
    let d = rig.download(&on_c);
    assert!(d.iter().all(|it| it.to_bits() == d[0].to_bits()), "{target}");
    d[0]
}

#[test]
fn products_give_the_bits_captured_on_hardware() {
    let Some(clang) = Clang::c() else { return };
    let mut unlike_one_rounding = 0;
    for line in include_str!("captured.txt").lines().filter(|line| line.starts_with("gfx")) {
        let [target, a, b, ends] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let [a, b, ends] = [a, b, ends].map(values);
        let found = product(&clang, target, [&a, &b], ends[0], Options::default());
        assert_eq!(found.to_bits(), (ends[1] as f32).to_bits(), "{line}");
        let exact = ends[0] + a.iter().zip(&b).map(|(a, b)| a * b).sum::<f64>();
        unlike_one_rounding += usize::from(exact as f32 != found);
    }
    assert!(unlike_one_rounding >= 4, "{unlike_one_rounding}");
}

#[test]
fn a_seed_varies_the_last_bit_where_the_hardwares_is_unknown() {
    let Some(clang) = Clang::c() else { return };
    let results = |target, c| {
        let with_seed = |seed| {
            let mut options = Options::default();
            options.shuffle = Some(seed);
            product(&clang, target, [&[1.0; 32]; 2], c, options).to_bits()
        };
        (0..12).map(with_seed).collect::<std::collections::BTreeSet<_>>()
    };
    let (unknown, known) =
        ("gfx950 64 v_mfma_f32_16x16x32_f16", "gfx942 64 v_mfma_f32_16x16x16_f16");
    let below = 32f32.to_bits();
    assert_eq!(results(unknown, 1e-6), [below, below + 1].into());
    assert_eq!(results(unknown, 0.0), [below].into());
    assert_eq!(results(known, 1e-6).len(), 1);
}

#[test]
fn an_option_gives_up_the_hardwares_rounding() {
    let Some(clang) = Clang::c() else { return };
    let (mut a, mut b) = ([0.0; 16], [0.0; 16]);
    // 3 * 8 + 8 * 4 - 1, for which the card's dot product gives one bit more than 55.
    (a[0], a[1], b[0], b[1]) = (3.0, 8.0, 8.0, 4.0);
    let [rounded, plain] = [true, false].map(|hardware_rounding| {
        let mut options = Options::default();
        options.hardware_rounding = hardware_rounding;
        product(&clang, "gfx1100 32 v_wmma_f32_16x16x16_f16", [&a, &b], -1.0, options)
    });
    assert_eq!((rounded.to_bits(), plain), (55f32.to_bits() + 1, 55.0));
}
