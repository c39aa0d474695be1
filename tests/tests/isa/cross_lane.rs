//! Cross-lane instructions, one at a time, against the pseudo-code and examples of AMD's ISA
//! manuals. `rocprim` and `atomics` pin the same instructions by code that others ran on hardware.

use crate::{assert_same, random, wave_sizes};
use wavesmith_object::{Arch, Family};
use wavesmith_sim::Options;
use wavesmith_tests::{clang::Clang, rig::Rig};

/// The values `x`, `old` and `pick` of every lane, and which lanes run the instruction.
struct Wave {
    x: Vec<u32>,
    old: Vec<u32>,
    pick: Vec<u32>,
    exec: u64,
}

impl Wave {
    fn active(&self, lane: usize) -> Option<u32> {
        (lane < self.x.len() && self.exec >> lane & 1 == 1).then(|| self.x[lane])
    }

    fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..self.x.len()).filter(|&lane| self.active(lane).is_some())
    }
}

/// A C expression, and its value in a lane.
type Case = (String, Box<dyn Fn(&Wave, usize) -> u32>);

fn case(builtin: impl AsRef<str>, model: impl Fn(&Wave, usize) -> u32 + 'static) -> Case {
    (format!("__builtin_amdgcn_{}", builtin.as_ref()), Box::new(model))
}

/// Runs each case in a whole wave and, if `masked`, with some lanes off.
fn check(masked: bool, cases: impl Fn(Arch, u32) -> Vec<Case>) {
    let Some(clang) = Clang::c() else { return };
    let mut checked = 0;
    for (arch, size, clang) in wave_sizes(&clang) {
        let cases = cases(arch, size);
        let body =
            cases.iter().enumerate().map(|(n, (code, _))| format!("out[{n} * 64] = {code};\n"));
        let source = format!(
            "__attribute__((amdgpu_kernel))
            void k(unsigned *xs, unsigned *olds, unsigned *picks, unsigned long exec, unsigned *out) {{
                unsigned lane = __builtin_amdgcn_workitem_id_x();
                unsigned x = xs[lane], old = olds[lane], pick = picks[lane];
                out += lane;
                __asm__ volatile(\"\" : \"+v\"(x), \"+v\"(old), \"+v\"(pick));
                if (exec >> lane & 1) {{ {} }}
            }}",
            body.collect::<String>()
        );
        // Reading a lane that is off is the very thing that these tests do.
        let mut options = Options::default();
        options.checks = false;
        let rig = Rig::with_options(&clang.compile(arch, &source), options);
        for exec in [u64::MAX, 0xd6f3_7b5e_9d37_e6bc].into_iter().take(1 + usize::from(masked)) {
            let [x, old, pick] = [1, 2, 3].map(|seed| random(seed, size as _, |rng| rng.u32(..)));
            let [on_x, on_old, on_pick] = [&x, &old, &pick].map(|values| rig.upload(values));
            let out = rig.upload(&vec![0u32; cases.len() * 64]);
            rig.run("k", [1], [size], &[&on_x, &on_old, &on_pick, &exec, &out]);
            let wave = Wave { x, old, pick, exec };
            for ((code, model), actual) in cases.iter().zip(rig.download(&out).chunks(64)) {
                let lane = |lane| wave.active(lane).map_or(0, |_| model(&wave, lane));
                let expected: Vec<_> = (0..64).map(lane).collect();
                assert_same(
                    actual,
                    &expected,
                    &format!("{code} on {arch}, wave{size}, exec {exec:#x}"),
                );
                checked += 1;
            }
        }
    }
    assert_ne!(checked, 0);
}

/// The table "DPP_CTRL Enumeration" of the CDNA3 and RDNA4 manuals: the lane that `n` reads.
fn dpp_source(control: usize, n: usize) -> Option<usize> {
    let (row, column, count) = (n & !15, n & 15, control & 15);
    match control {
        0..=0xff => Some((n & !3) + (control >> (n % 4 * 2) & 3)),
        0x101..=0x10f => (column < 16 - count).then_some(n + count),
        0x111..=0x11f => (column >= count).then(|| n - count),
        0x121..=0x12f => Some(if column >= count { n - count } else { n + 16 - count }),
        0x130 => (n < 63).then_some(n + 1),
        0x134 => Some((n + 1) % 64),
        0x138 => n.checked_sub(1),
        0x13c => Some((n + 63) % 64),
        0x140 => Some(row + 15 - column),
        0x141 => Some((n & !7) + 7 - (n & 7)),
        0x142 => (n > 15).then(|| (n & 0x30) - 1),
        0x143 => (n > 31).then_some(31),
        0x150..=0x15f => Some(row + count),
        0x160..=0x16f => Some(row + (column ^ count)),
        _ => unreachable!(),
    }
}

#[test]
fn dpp_controls_and_masks_follow_the_manuals_table() {
    check(true, |arch, _| {
        let own: &[usize] = match arch.family().generation() == 9 {
            true => &[0x130, 0x134, 0x138, 0x13c, 0x142, 0x143],
            false => &[0x161, 0x166, 0x168, 0x16f],
        };
        let shifts =
            [1, 2, 7, 8, 15].into_iter().flat_map(|n| [0x100, 0x110, 0x120, 0x150].map(|c| c + n));
        // Vega cannot broadcast one lane to its row.
        let shifts = shifts.filter(|&control| control < 0x150 || arch.family() != Family::Vega);
        let controls =
            shifts.chain([0x1b, 0x4e, 0xb1, 0xf4, 0x140, 0x141]).chain(own.iter().copied());
        let masks = [(15, 15, false), (15, 15, true), (0xa, 15, false), (0xd, 0x6, true)];
        let cases = controls.flat_map(|control| masks.map(|masks| (control, masks)));
        let cases = cases.flat_map(|(control, (rows, banks, zero))| {
            let moved = move |wave: &Wave, n: usize, old: u32| {
                let enabled = rows >> (n / 16) & 1 == 1 && banks >> (n / 4 % 4) & 1 == 1;
                let value = dpp_source(control, n).and_then(|source| wave.active(source));
                value.or(zero.then_some(0)).filter(|_| enabled).unwrap_or(old)
            };
            let rest = format!("x, {control:#x}, {rows}, {banks}, {}", u8::from(zero));
            [
                case(format!("update_dpp(old, {rest})"), move |w, n| moved(w, n, w.old[n])),
                // LLVM folds this move into the addition.
                case(format!("update_dpp(0u, {rest}) + old"), move |w, n| {
                    moved(w, n, 0).wrapping_add(w.old[n])
                }),
            ]
        });
        cases.collect()
    });
}

#[test]
fn dpp8_follows_the_rdna_manuals() {
    check(false, |arch, _| {
        let selects =
            [0o01234567, 0o33507712].into_iter().filter(|_| arch.family().generation() > 9);
        let read =
            |select: usize| move |w: &Wave, n: usize| w.x[n & !7 | select >> (n % 8 * 3) & 7];
        selects.map(|select| case(format!("mov_dpp8(x, {select})"), read(select))).collect()
    });
}

#[test]
fn ds_swizzle_follows_the_manuals_examples() {
    // The manuals list these results for the inputs 1 to 0x20.
    const FFT: [usize; 32] = [
        0x1, 0x11, 0x9, 0x19, 0x5, 0x15, 0xd, 0x1d, 0x3, 0x13, 0xb, 0x1b, 0x7, 0x17, 0xf,
        0x1f, //
        0x2, 0x12, 0xa, 0x1a, 0x6, 0x16, 0xe, 0x1e, 0x4, 0x14, 0xc, 0x1c, 0x8, 0x18, 0x10, 0x20,
    ];
    type Source = fn(usize) -> usize;
    let patterns: [(u16, Source); _] = [
        (0xe000, |n| FFT[n] - 1),
        (0xe010, |n| FFT[n % 16] / 2 + n / 16 * 16),
        (0xe01f, |n| n),
        (0xc020, |n| (n + 1) % 32),
        (0xc420, |n| (n + 31) % 32),
        (0xc021, |n| (n + n % 2 * 2) % 32),
        (0x801b, |n| n ^ 3),
        (0x80aa, |n| n & !3 | 2),
        (0x401f, |n| n ^ 16),
        (0x1c1f, |n| n ^ 7),
        (0x01e0, |_| 15),
        (0x0478, |n| (n & 0x18 | 3) ^ 1),
    ];
    check(true, |_, _| {
        let cases = patterns.map(|(pattern, source)| {
            let model = move |w: &Wave, n: usize| w.active(n & 32 | source(n % 32)).unwrap_or(0);
            case(format!("ds_swizzle(x, {pattern:#x})"), model)
        });
        cases.into()
    });
}

#[test]
fn ds_permute_and_bpermute_follow_the_manuals_pseudo_code() {
    check(true, |arch, size| {
        // The halves of a wave64 are apart on RDNA2 and RDNA3.
        let span = if matches!(arch.family().generation(), 10 | 11) { 32 } else { size as usize };
        let near = move |n: usize, lane: usize| n / span * span + lane % span;
        vec![
            case("ds_bpermute(pick, x)", move |w, n| {
                w.active(near(n, w.pick[n] as usize / 4)).unwrap_or(0)
            }),
            case("ds_bpermute((lane << 2) + 20, x)", move |w, n| {
                w.active(near(n, n + 5)).unwrap_or(0)
            }),
            case("ds_permute((lane * 5 + 3) * 4, x)", move |w, n| {
                w.lanes().find(|&from| near(from, from * 5 + 3) == n).map_or(0, |from| w.x[from])
            }),
        ]
    });
}

#[test]
fn permlane_follows_the_rdna_manuals() {
    const SELECT: u64 = 0x3a07_f1c4_9be2_5508;
    check(true, |arch, _| {
        let mut cases = Vec::new();
        let forms = [("permlane16", 0), ("permlanex16", 16)];
        for (name, cross) in forms.into_iter().filter(|_| arch.family().generation() > 9) {
            for (fetch, zero) in [(false, false), (false, true), (true, false)] {
                let read = move |w: &Wave, n: usize, column: u64| {
                    let source = (n & !15 ^ cross) + column as usize % 16;
                    let value = if fetch { Some(w.x[source]) } else { w.active(source) };
                    value.unwrap_or(if zero { 0 } else { w.old[n] })
                };
                let flags = format!("{}, {}", u8::from(fetch), u8::from(zero));
                let code =
                    format!("{name}(old, x, {}u, {}u, {flags})", SELECT as u32, SELECT >> 32);
                cases.push(case(code, move |w, n| read(w, n, SELECT >> (n % 16 * 4))));
                if arch.family() == Family::Rdna4 {
                    let code = format!("{name}_var(old, x, pick, {flags})");
                    cases.push(case(code, move |w, n| read(w, n, w.pick[n].into())));
                }
            }
        }
        cases
    });
}

#[test]
fn permlane_swaps_follow_the_cdna4_manual() {
    check(false, |arch, _| {
        let spans = [16, 32].into_iter().filter(|_| arch.family() == Family::Cdna4);
        let cases = spans.flat_map(|span: usize| {
            let code = |half| format!("permlane{span}_swap(old, x, 0, 0)[{half}]");
            [
                case(code(0), move |w, n| if n & span == 0 { w.old[n] } else { w.x[n - span] }),
                case(code(1), move |w, n| if n & span == 0 { w.old[n + span] } else { w.x[n] }),
            ]
        });
        cases.collect()
    });
}

#[test]
fn lane_reads_ballots_and_counts_follow_the_manuals() {
    check(true, |_, size| {
        let odd = |w: &Wave| w.lanes().map(|n| u64::from(w.x[n] & 1) << n).sum::<u64>();
        let ballot = format!("ballot_w{size}(x & 1)");
        let below = |mask: u32, n: usize| (u64::from(mask) & ((1 << n) - 1)).count_ones();
        vec![
            case("readfirstlane(x)", |w, _| w.x[w.lanes().next().unwrap()]),
            case("readlane(x, 8)", |w, _| w.x[8]),
            case("readlane(x, (exec >> 4) % 32)", |w, _| w.x[(w.exec >> 4) as usize % 32]),
            case(&ballot, move |w, _| odd(w) as u32),
            case(ballot + " / 0x100000000ul", move |w, _| (odd(w) >> 32) as u32),
            case("mbcnt_lo(x, 5)", move |w, n| below(w.x[n], n) + 5),
            case("mbcnt_hi(x, 5)", move |w, n| below(w.x[n], n.saturating_sub(32)) + 5),
        ]
    });
}
