//! MFMA and WMMA, against AMD's Matrix Instruction Calculator for the layouts and `cbsz`, and
//! the CDNA4 manual (7.1.6) and the RDNA3 and RDNA4 manuals (WMMA) for the other modifiers.

mod captured;
mod operand;
mod sparse;

use crate::{assert_same, wave_sizes};
use operand::{Items, Operand, element};
use wavesmith_object::{Arch, Family};
use wavesmith_tests::{clang::Clang, rig::Rig};

/// Modifiers, and what they do to A, B and C before the product.
type Variant = (&'static str, fn(&mut [Items; 3]));

fn permute(items: &mut Items, source: fn(usize) -> usize) {
    *items = (0..items.len()).map(|lane| items[source(lane)].clone()).collect();
}

fn change(items: &mut Items, new: fn(usize, f64) -> f64) {
    items
        .iter_mut()
        .flat_map(|lane| lane.iter_mut().enumerate())
        .for_each(|(i, v)| *v = new(i, *v));
}

fn variants(arch: Arch, name: &str) -> Vec<Variant> {
    if name.contains("_iu") {
        let unsigned: Variant = match name.ends_with('8') {
            true => ("neg_lo:[0,1,0]", |[a, ..]| change(a, |_, v| v.rem_euclid(256.0))),
            false => ("neg_lo:[1,0,0]", |[_, b, _]| change(b, |_, v| v.rem_euclid(16.0))),
        };
        return vec![("neg_lo:[1,1,0]", |_| ()), unsigned];
    }
    let modified: &[Variant] = match name {
        "v_mfma_f32_16x16x1f32" | "v_mfma_f32_16x16x4_4b_f16" => &[
            ("cbsz:1 abid:1", |[a, ..]| permute(a, |lane| lane | 16)),
            ("cbsz:2 abid:2", |[a, ..]| permute(a, |lane| lane % 16 + 32)),
            ("blgp:1", |[_, b, _]| permute(b, |lane| lane % 32)),
            ("blgp:2", |[_, b, _]| permute(b, |lane| lane % 32 + 32)),
            ("blgp:3", |[_, b, _]| permute(b, |lane| (lane + 16) % 64)),
            ("blgp:6", |[_, b, _]| permute(b, |lane| lane % 16 + 32)),
        ],
        "v_mfma_f64_16x16x4_f64" => &[
            ("neg:[0,1,0]", |[_, b, _]| change(b, |_, v| -v)),
            ("neg:[0,0,1]", |[.., c]| change(c, |_, v| -v)),
        ],
        "v_wmma_f32_16x16x16_f16" if arch.family() == Family::Rdna4 => &[
            ("neg_lo:[1,0,0]", |[a, ..]| change(a, |i, v| if i % 2 == 0 { -v } else { v })),
            ("neg_hi:[0,0,1]", |[.., c]| change(c, |_, v| v.abs())),
        ],
        _ => &[],
    };
    [&[("", (|_| ()) as fn(&mut _))], modified].concat()
}

struct Case {
    name: &'static str,
    variant: Variant,
    input: Operand,
    output: Operand,
}

impl Case {
    fn kernel(&self, number: usize, arch: Arch) -> String {
        let Self { name, variant: (modifiers, _), input, output } = self;
        let (input, output) = (input.c_type(), output.c_type());
        let accumulates =
            arch.family() == Family::Cdna1 || arch.family().is_cdna() && number & 1 == 0;
        let file = if accumulates { 'a' } else { 'v' };
        format!(
            "typedef {input} in{number}; typedef {output} out{number};
            __attribute__((amdgpu_kernel)) void k{number}(in{number} *a, in{number} *b, out{number} *c) {{
                unsigned lane = __builtin_amdgcn_workitem_id_x();
                __asm__(\"{name} %0, %1, %2, %0 {modifiers}\"
                    : \"+{file}\"(c[lane]) : \"v\"(a[lane]), \"v\"(b[lane]));
            }}\n"
        )
    }

    fn check(&self, number: usize, rig: &Rig, wave: usize) {
        let Self { name, variant: (modifiers, modify), input, output } = *self;
        let rng = &mut fastrand::Rng::with_seed(number as u64);
        let mut items = [input, input, output].map(|operand| operand.random(wave, rng));
        let [on_a, on_b] = [&items[0], &items[1]].map(|items| rig.upload(&input.encode(items)));
        let on_c = rig.upload(&output.encode(&items[2]));
        rig.run(&format!("k{number}"), [1], [wave as u32], &[&on_a, &on_b, &on_c]);

        modify(&mut items);
        let [a, b, mut d] = items;
        let (a, b) = (input.matrix(&a), input.matrix(&b));
        let depth = input.depth();
        for (lane, items) in d.iter_mut().enumerate() {
            for (item, value) in items.iter_mut().enumerate() {
                let [block, i, j] = output.index(lane, item).unwrap();
                (0..depth).for_each(|k| *value += a[&[block, i, k]] * b[&[block, j, k]]);
            }
        }
        let what = format!("{name} {modifiers} on {}, wave{wave}", rig.gpu.arch());
        let mut found = rig.download(&on_c);
        // RDNA 3's sums are off in their last bits, which `captured` pins.
        if rig.gpu.arch().family() == Family::Rdna3 && !name.contains("_iu") {
            found.iter_mut().for_each(|word| *word = output.nearest_whole(*word));
        }
        assert_same(&found, &output.encode(&d), &what);
    }
}

fn input_type(arch: Arch, name: &str) -> &'static str {
    let types = ["bf16", "f16", "xf32", "f32", "f64", "i8", "iu8", "iu4", "fp8", "bf8"];
    let named = types.into_iter().find(|it| name.trim_end_matches("_1k").ends_with(it));
    element(named.unwrap(), arch.family() == Family::Cdna3)
}

fn cases(arch: Arch, wave: usize) -> Vec<Case> {
    let mut cases = Vec::new();
    for line in include_str!("layouts.txt").lines() {
        let [archs, size, name, input, output] = line.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        if !archs.contains(arch.name()) || size != wave.to_string() {
            continue;
        }
        let input = Operand::new(input, input_type(arch, name));
        let mut output = Operand::new(output, name.split('_').nth(2).unwrap());
        if arch.family() == Family::Rdna3 {
            output.stride = 32;
        }
        cases.extend(variants(arch, name).iter().map(|&variant| Case {
            name,
            variant,
            input,
            output,
        }));
    }
    cases
}

/// Runs one instruction with the same word in all of A and B, but for `last` in the last lane's A.
fn uniform_product(
    clang: &Clang,
    arch: Arch,
    name: &str,
    word: u32,
    last: u32,
) -> Result<f32, String> {
    let case =
        cases(arch, arch.wave_size() as usize).into_iter().find(|case| case.name == name).unwrap();
    let rig = Rig::new(&clang.compile(arch, &case.kernel(0, arch)));
    let mut words = vec![word; arch.wave_size() as usize * case.input.dwords()];
    let (b, c) = (rig.upload(&words), rig.upload(&[0f32; 1024]));
    *words.last_mut().unwrap() = last;
    let launch = rig.try_run("k0", [1], [arch.wave_size()], &[&rig.upload(&words), &b, &c]);
    launch.map(|_| rig.download(&c)[0]).map_err(|error| error.to_string())
}

#[test]
fn only_cdna2_flushes_f16_denormals_as_its_manual_says() {
    let Some(clang) = Clang::c() else { return };
    let tiny = |arch, name| uniform_product(&clang, arch, name, 0x0001_0001, 0x0001_0001);
    assert_eq!(tiny(Arch::GFX90A, "v_mfma_f32_16x16x16f16"), Ok(0.0));
    assert_eq!(tiny(Arch::GFX942, "v_mfma_f32_16x16x16_f16"), Ok(16.0 * 2f32.powi(-48)));
}

#[test]
fn rdna3_needs_its_inputs_repeated_as_its_manual_says() {
    let Some(clang) = Clang::c() else { return };
    let ones =
        |last| uniform_product(&clang, Arch::GFX1100, "v_wmma_f32_16x16x16_f16", 0x3c00_3c00, last);
    assert_eq!(ones(0x3c00_3c00), Ok(16.0));
    assert!(ones(0).unwrap_err().contains("differs between groups of 16 lanes"));
}

#[test]
fn every_shape_multiplies_in_the_calculators_layout() {
    let Some(clang) = Clang::c() else { return };
    let targets = wave_sizes(&clang).chain([("gfx908".parse().unwrap(), 64, clang.clone())]);
    for (arch, wave, clang) in
        targets.filter(|target| target.0.family().is_cdna() || target.0.family().generation() > 10)
    {
        let wave = wave as usize;
        let cases = cases(arch, wave);
        assert!(cases.len() >= 8, "{arch}");
        let source: String = cases.iter().enumerate().map(|(n, c)| c.kernel(n, arch)).collect();
        let rig = Rig::new(&clang.compile(arch, &source));
        cases.iter().enumerate().for_each(|(number, case)| case.check(number, &rig, wave));
    }
}
