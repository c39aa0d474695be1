//! What would work in a plain simulator and fail on a GPU.

use crate::{clean, compile, fault, warning};
use wavesmith_object::Family;
use wavesmith_sim::{FindingKind, MemoryKind};
use wavesmith_tests::rig::Rig;

const SOURCE: &str = r#"
#define LOADS "global_load_dword %0, %2, off\nglobal_load_dword %1, %2, off\n"
#define USE(wait) __asm volatile(LOADS wait "v_add_f32 %0, %0, %0\n" WAIT_LOADS(0) : "=&v"(a), "=&v"(b) : "v"(in))
kernel void vector_wait(global int *in, int plant) {
    int a, b;
    if (plant) USE(WAIT_LOADS(2)); else USE(WAIT_LOADS(1));
}
#define SCALAR_LOADS "s_load_dword %0, %2, 0\ns_load_dword %1, %2, 0\n"
#define SCALAR_USE(wait) __asm volatile(SCALAR_LOADS wait "s_mov_b32 %0, %0\n" WAIT_SCALAR(0) : "=&s"(a), "=&s"(b) : "s"(UNIFORM(in)))
kernel void scalar_wait(global int *in, int plant) {
    int a, b;
    if (plant) SCALAR_USE(WAIT_SCALAR(1)); else SCALAR_USE(WAIT_SCALAR(0));
}
kernel void reread(global int *cells, constant int *same, int index) {
    cells[0] = 1;
    FENCE(SEQ_CST, "agent");
    __asm volatile("" : "+v"(index) :: "memory");
    cells[2] = same[(int)UNIFORM(index)];
}
kernel void add_float(global float *sum) {
#if defined(__GFX10__)
    __asm volatile("global_atomic_fmax %0, %1, off" :: "v"(sum), "v"(1.0f));
#elif defined(__gfx90c__)
    __asm volatile("global_atomic_smax %0, %1, off" :: "v"(sum), "v"(1));
#else
    __asm volatile("global_atomic_add_f32 %0, %1, off" :: "v"(sum), "v"(1.0f));
#endif
}
kernel void read_lane(global int *cells, int lane) {
    if (ITEM < 8) cells[ITEM] = __builtin_amdgcn_readlane(cells[ITEM], lane);
}
kernel void permute(global int *cells, int lane) {
    if (ITEM < 8) cells[ITEM] = __builtin_amdgcn_ds_bpermute(4 * (lane ^ ITEM), cells[ITEM]);
}
"#;

#[test]
fn vector_loads_finish_in_order_and_scalar_loads_in_any() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let input = rig.upload(&[0]);
        for kernel in ["vector_wait", "scalar_wait"] {
            clean(rig.try_run(kernel, [1], [1], &[&input, &0]));
            let finding =
                fault(rig.try_run(kernel, [1], [1], &[&input, &1]), FindingKind::MissingWait);
            assert!(finding.other.unwrap().instruction.contains("_load_"));
        }
    }
}

#[test]
fn the_scalar_cache_does_not_see_the_launchs_own_stores() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let cells = rig.upload(&[0; 3]);
        let reread = |index: i32| rig.try_run("reread", [1], [1], &[&cells, &cells, &index]);
        clean(reread(1));
        assert!(
            fault(reread(0), FindingKind::StaleScalarLoad)
                .other
                .unwrap()
                .instruction
                .contains("store")
        );
    }
}

#[test]
fn float_atomics_need_coarse_grained_memory_on_older_gpus() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let add = |kind| {
            let sum = rig.gpu.allocate(4, kind).unwrap();
            rig.gpu.fill(sum, &[0], 4).unwrap();
            rig.try_run("add_float", [1], [1], &[&sum])
        };
        clean(add(MemoryKind::Device));
        let managed = add(MemoryKind::Managed);
        match object.arch().family() {
            // It has no float atomics, so its kernel has an integer one.
            Family::Vega => drop(warning(managed, FindingKind::FineGrainedAtomic)),
            Family::Cdna2 | Family::Rdna1 | Family::Rdna2 | Family::Rdna3 => {
                drop(fault(managed, FindingKind::FineGrainedAtomic));
            }
            _ => drop(clean(managed)),
        }
    }
}

#[test]
fn a_lane_that_is_off_has_no_value_to_read() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let cells = rig.upload(&[0; 32]);
        let run = |kernel, lane: i32| rig.try_run(kernel, [1], [32], &[&cells, &lane]);
        clean(run("read_lane", 7));
        fault(run("read_lane", 8), FindingKind::InactiveLane);
        clean(run("permute", 7));
        warning(run("permute", 8), FindingKind::InactiveLane);
    }
}
