//! Loads straight into LDS, scalar stores, buffers' ranges and split barriers.

use crate::{clean, compile, fault, warning};
use wavesmith_object::{Arch, CodeObject};
use wavesmith_sim::FindingKind;
use wavesmith_tests::rig::Rig;

const SOURCE: &str = r#"
#if defined(__gfx942__) || defined(__gfx950__)
#define INTO_LDS(wait) __asm volatile("s_mov_b32 m0, %1\nglobal_load_lds_dword %0, off\n" wait \
    :: "v"(cells + ITEM), "s"(__builtin_amdgcn_readfirstlane((uint)(ulong)(tile + ITEM))) : "memory")
kernel void into_lds(global int *cells, global int *out, int plant) {
    local int tile[128];
    if (plant == 1) INTO_LDS(""); else if (plant == 2) INTO_LDS(BARE_BARRIER); else INTO_LDS(WAIT_LOADS(0) BARE_BARRIER);
    int value = ((volatile local int *)tile)[plant == 1 ? ITEM : 127 - ITEM];
    __asm volatile(WAIT_LOADS(0) WAIT_LDS ::: "memory");
    out[ITEM] = value;
}
kernel void in_step(global float4 *out, float x) {
    local float cell;
    volatile local float *shared = &cell;
    if (ITEM >= 64) *shared = x;
    else for (int i = 0; i < 50; i++) x = *shared;
    out[ITEM] = __builtin_amdgcn_mfma_f32_16x16x4f32(x, 1, (float4)0, 0, 0, 0);
}
kernel void scalar_writes(global int *cells, int shared) {
    int old = 5;
    __asm volatile("s_atomic_add %0, %1, 0 glc\n" WAIT_SCALAR(0) : "+s"(old) : "s"(UNIFORM(cells)));
    __asm volatile("s_store_dword %0, %1, 0\n" WAIT_SCALAR(0) "s_dcache_wb\n" WAIT_SCALAR(0)
        :: "s"(old), "s"(UNIFORM(cells + 1 + (shared ? 0 : GROUP))));
}
#endif
kernel void buffer_pair(global uint *cells, global uint2 *out, uint offset, uint scalar_offset) {
    __amdgpu_buffer_rsrc_t first_four = __builtin_amdgcn_make_buffer_rsrc(cells, 0, 16,
#if defined(__GFX9__)
        0x20000);
#else
        0x31014000);
#endif
    *out = __builtin_amdgcn_raw_buffer_load_b64(first_four, offset, scalar_offset, 0);
}
#if defined(__GFX12__)
kernel void split_barrier(int plant) {
    __asm volatile("s_barrier_signal -1");
    if (!plant || __builtin_amdgcn_readfirstlane(ITEM) == 0) __asm volatile("s_barrier_wait -1");
}
#endif
"#;

fn objects(archs: &[Arch]) -> impl Iterator<Item = CodeObject> {
    compile(SOURCE).into_iter().filter(|object| archs.contains(&object.arch()))
}

#[test]
fn lds_is_not_read_before_the_load_into_it_is_waited_for() {
    for object in objects(&[Arch::GFX942, Arch::GFX950]) {
        let rig = Rig::new(&object);
        let (cells, out) = (rig.upload(&Vec::from_iter(0..128)), rig.upload(&[0; 128]));
        let run = |plant: i32| rig.try_run("into_lds", [1], [128], &[&cells, &out, &plant]);
        clean(run(0));
        assert_eq!(rig.download(&out), Vec::from_iter((0..128).rev()));
        // By the wave that loads, and by another after a barrier.
        for plant in [1, 2] {
            let finding = fault(run(plant), FindingKind::MissingWait);
            assert!(finding.other.unwrap().instruction.contains("_lds_"));
        }
    }
}

#[test]
fn a_foreign_matrix_kernels_waves_keep_in_step_and_its_race_is_still_reported() {
    for object in objects(&[Arch::GFX942]) {
        let rig = Rig::new(&object);
        let out = rig.allocate::<f32>(512);
        warning(rig.try_run("in_step", [1], [128], &[&out, &2f32]), FindingKind::Race);
        assert_eq!(rig.download(&out), [8.0; 512]);
    }
}

#[test]
fn scalar_stores_and_atomics_write_once_for_a_wave_and_can_race() {
    for object in objects(&[Arch::GFX942, Arch::GFX950]) {
        let rig = Rig::new(&object);
        let cells = rig.upload(&[100, 0, 0]);
        clean(rig.try_run("scalar_writes", [2], [64], &[&cells, &0]));
        assert_eq!(rig.download(&cells), [110, 100, 105]);
        fault(rig.try_run("scalar_writes", [2], [64], &[&cells, &1]), FindingKind::Race);
    }
}

#[test]
fn each_word_of_a_buffer_load_is_checked_against_the_range() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let (cells, out) = (rig.upload(&[1u32, 2, 3, 4, 5, 6]), rig.upload(&[9u32; 2]));
        let load = |offset: u32, scalar_offset: u32| {
            clean(rig.try_run("buffer_pair", [1], [1], &[&cells, &out, &offset, &scalar_offset]));
            rig.download(&out)
        };
        assert_eq!(load(4, 4), [3, 4]);
        assert_eq!(load(12, 0), [4, 0]);
        // rocBLAS marks what it does not want with such an offset. The second word must not wrap.
        assert_eq!(load(u32::MAX - 3, 0), [0, 0]);
        if object.arch() == Arch::GFX950 {
            // As AMD measured: pull request 10928 of ROCm/rocm-systems.
            assert_eq!(load(0, 16), [0, 0]);
        }
    }
}

#[test]
fn a_wave_must_not_end_between_its_signal_and_its_wait() {
    for object in objects(&[Arch::GFX1201]) {
        let rig = Rig::new(&object);
        clean(rig.try_run("split_barrier", [1], [64], &[&0]));
        let finding =
            fault(rig.try_run("split_barrier", [1], [64], &[&1]), FindingKind::UnfinishedBarrier);
        assert!(finding.other.unwrap().instruction.contains("s_barrier_signal"));
    }
}
