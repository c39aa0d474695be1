//! LLVM turns an atomic on one address into a scan across the wave and a single atomic. Those
//! scans, which AMD runs on hardware, pin `row_shr`, `row_bcast`, `wave_shr`, `row_xmask`,
//! `permlanex16`, `permlane64`, `readlane`, `writelane` and whole-wave mode.

use crate::{assert_same, assert_uses, random, wave_sizes};
use wavesmith_tests::{clang::Clang, rig::Rig};

const SOURCE: &str = include_str!("kernels/atomic_scans.c");

#[test]
fn llvms_dpp_scans_give_the_sequential_answers() {
    let Some(clang) = Clang::c() else { return };
    let clang = clang.flags(["-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP"]);
    for (arch, wave, clang) in wave_sizes(&clang) {
        let pinned: &[&str] = match arch.family().generation() {
            9 => &["row_shr", "row_bcast:15", "row_bcast:31", "wave_shr"],
            11.. if wave == 64 => &["v_permlane64"],
            _ => &["row_shr", "row_xmask", "v_permlanex16", "v_readlane", "v_writelane"],
        };
        assert_uses(&clang.compile_to_file(arch, SOURCE), pinned);

        let object = clang.compile(arch, SOURCE);
        let rig = Rig::new(&object);
        for (kernel, exec) in
            object.kernels().iter().flat_map(|k| [(k, !0), (k, 0x7ef3_0000_9d37_e6bc)])
        {
            check(&rig, &kernel.name, wave, exec);
        }
    }
}

fn check(rig: &Rig, kernel: &str, wave: u32, exec: u64) {
    let operation = match kernel.split('_').next().unwrap() {
        "add" => |a, b| a + b,
        "sub" => |a, b| a - b,
        "xor" => |a, b| a ^ b,
        "min" => i64::min,
        _ => i64::max,
    };
    let shift = if kernel.contains("long") { 24 } else { 0 };
    let input = random(9, wave as usize, |rng| rng.i64(-99_999..99_999) << shift);
    let (values, total) = (rig.upload(&input), rig.upload(&[0i64]));
    rig.run(kernel, [1], [wave], &[&values, &total, &exec]);

    let (mut expected, mut running) = (input, 0);
    for (_, value) in expected.iter_mut().enumerate().filter(|(lane, _)| exec >> lane & 1 == 1) {
        let before = running;
        running = operation(running, *value);
        *value = if kernel.ends_with("scan") { before } else { *value };
    }
    let what = format!("{kernel} on {}, wave{wave}, exec {exec:#x}", rig.gpu.arch());
    assert_same(&rig.download(&values), &expected, &what);
    assert_eq!(rig.download(&total), [running], "{what}");
}
