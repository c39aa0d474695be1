//! The raw layer: each function builds where the hardware has it, and is refused elsewhere.

use crate::modules;
use debugging_kernels::raw::everywhere;
use half::f16;
use wavesmith::{Arch, Grid};
use wavesmith_tests::{full, kernels::Scratch};

const KERNELS: &str = include_str!("../../kernels/debugging/src/raw.rs");

/// The functions that some GPUs lack: a call, and the tested architectures that have it.
const LIMITED: [(&str, &str); 14] = [
    ("s_memrealtime()", "gfx90a gfx942 gfx950 gfx1030"),
    ("permlane16_u32::<false, false>(0, x, 0, 0)", "gfx1030 gfx1100 gfx1201"),
    ("permlanex16_u32::<false, false>(0, x, 0, 0)", "gfx1030 gfx1100 gfx1201"),
    ("s_get_waveid_in_workgroup()", ""),
    ("permlane64_u32(x)", "gfx1100 gfx1201"),
    ("s_barrier_signal::<-1>()", "gfx1201"),
    ("s_barrier_signal_isfirst::<-1>()", "gfx1201"),
    ("s_barrier_wait::<-1>()", "gfx1201"),
    ("s_get_barrier_state::<-1>()", "gfx1201"),
    ("permlane16_var::<false, false>(0, x, x)", "gfx1201"),
    ("permlanex16_var::<false, false>(0, x, x)", "gfx1201"),
    ("wave_id()", "gfx1201"),
    ("permlane16_swap::<false, false>(x, x)", "gfx950"),
    ("permlane32_swap::<false, false>(x, x)", "gfx950"),
];

fn name_in(text: &str) -> &str {
    text.split(['(', ':', '<']).next().unwrap()
}

#[test]
fn the_test_kernels_call_every_function_that_some_gpu_has() {
    let declarations = include_str!("../../../device/src/arch/raw.rs").lines().map(str::trim);
    let names =
        declarations.filter_map(|line| line.trim_start_matches("[unsafe] ").strip_prefix("fn "));
    let names: Vec<_> = names.map(name_in).collect();
    assert_eq!(names.len(), 53);
    let called: Vec<_> = KERNELS.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let uncalled: Vec<_> = names.into_iter().filter(|name| !called.contains(name)).collect();
    let on_no_gpu = LIMITED.iter().filter(|(_, archs)| archs.is_empty());
    assert_eq!(uncalled, Vec::from_iter(on_no_gpu.map(|(call, _)| name_in(call))));
}

#[test]
fn a_function_that_the_gpu_lacks_is_a_build_error() {
    let lacking = LIMITED.iter().flat_map(|&(call, archs)| {
        Arch::TESTED
            .iter()
            .filter(move |arch| !archs.contains(arch.name()))
            .map(move |&arch| (call, arch))
    });
    for (call, arch) in lacking.step_by(if full() { 1 } else { 13 }) {
        let source = format!(
            "#![no_std]\n#[wavesmith_device::kernel] #[allow(unused)]
             pub fn uses_it(x: u32) {{ unsafe {{ wavesmith_device::raw::{call} }}; }}"
        );
        let message = Scratch::new(&source).build(arch).unwrap_err().to_string();
        let expected =
            ["`uses_it`", arch.name(), &format!("`raw::{}`, which exists only on", name_in(call))];
        assert!(expected.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn an_intrinsic_that_the_gpu_lacks_is_a_build_error() {
    let source = r#"#![no_std]
        wavesmith_device::llvm! { unsafe fn random(seed: u32) -> u32 = "llvm.amdgcn.prng.b32"; }
        #[wavesmith_device::kernel]
        pub unsafe fn uses_it(x: *mut u32) { unsafe { *x = random(*x) } }"#;
    let message = Scratch::new(source).build(Arch::GFX942).unwrap_err().to_string();
    assert!(message.contains("`llvm.amdgcn.prng.b32`, which gfx942 lacks"), "{message}");
}

#[test]
fn the_common_functions_do_what_their_pages_say() {
    let mut random = fastrand::Rng::with_seed(12);
    let x: Vec<u32> = (0..128).map(|_| random.u32(..)).collect();
    let truncated = bytemuck::cast([2048.0, -2050.0].map(f16::from_f32));
    for module in modules("debugging").filter(|module| !module.device().arch().is_nvidia()) {
        let (gpu, size) = (module.device(), module.device().arch().wave_size() as usize);
        let mut out = gpu.zeros(x.len()).unwrap();
        everywhere(&module, Grid::covering(x.len()), &gpu.upload(&x).unwrap(), &mut out).unwrap();
        for (i, got) in out.download().unwrap().into_iter().enumerate() {
            let (own, lane, wave) = (x[i], i % size, &x[i / size * size..][..size]);
            let reduce = |op: fn(u32, u32) -> u32| wave.iter().copied().reduce(op).unwrap();
            let expected = [
                i as u32 % 64,
                0,
                i as u32 / 64,
                0,
                size as u32,
                lane as u32,
                wave.iter().map(|x| x & 1).sum(),
                matches!(lane, 1 | 2).into(),
                reduce(u32::min),
                reduce(u32::max),
                reduce(|a, b| (a as i32).min(b as i32) as u32),
                reduce(|a, b| (a as i32).max(b as i32) as u32),
                reduce(u32::wrapping_add),
                reduce(|a, b| a & b) | 0xf0,
                reduce(|a, b| a | b) & 0xf0f,
                reduce(|a, b| a ^ b),
                wave[0],
                wave[0],
                wave[5],
                wave[6],
                if lane == 3 { 7 } else { own },
                if lane == 4 { 8 } else { own },
                if lane % 16 == 0 { 9 } else { wave[lane - 1] },
                wave[(lane + size - 1) % size],
                wave[(lane + 1) % size],
                own.swap_bytes(),
                1,
                1 + own
                    .to_le_bytes()
                    .iter()
                    .map(|byte| u32::from(byte.abs_diff(0x80)))
                    .sum::<u32>(),
                truncated,
            ];
            assert_eq!(got, expected, "work-item {i} on {gpu}");
        }
    }
}
