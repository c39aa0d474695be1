//! Races and barriers in foreign code, whose order comes from the architecture's memory model.

use crate::{clean, compile, fault, line_of, warning};
use wavesmith_object::Family;
use wavesmith_sim::{FindingKind, Space};
use wavesmith_tests::rig::Rig;

const SOURCE: &str = r#"
kernel void reverse(global int *out, int plant) {
    local int tile[128];
    tile[ITEM] = ITEM;
    if (plant == 0) BARRIER();
    out[ITEM] = tile[127 - ITEM];
}
kernel void unwaited(global int *out, int plant) {
    local int tile[128];
    if (plant) __asm volatile("ds_write_b32 %0, %0\n" BARE_BARRIER :: "v"(tile + ITEM) : "memory");
    else __asm volatile("ds_write_b32 %0, %0\n" WAIT_LDS BARE_BARRIER :: "v"(tile + ITEM) : "memory");
    out[ITEM] = tile[127 - ITEM];
}
kernel void overlap(global int *out, uint stride) { out[GROUP * stride + ITEM] = ID; }
kernel void neighbour(global int *out, uint shift) { out[ID] = out[ID + shift] + 1; }
kernel void chain(global int *out, global int *flags, int plant) {
    if (ITEM == 0 && GROUP > 0) {
        while (LOAD(flags + GROUP - 1, RELAXED, DEVICE) == 0);
        if (plant != 2) FENCE(ACQUIRE, "agent");
    }
    BARRIER();
    int before = GROUP > 0 ? out[GROUP * 128 - 1 - ITEM] : 0;
    BARRIER();
    out[ID] = before + 1;
    if (plant != 1) BARRIER();
    if (ITEM == 0 && plant == 1) STORE(flags + GROUP, 1, RELAXED, DEVICE);
    if (ITEM == 0 && plant != 1) STORE(flags + GROUP, 1, RELEASE, DEVICE);
}
kernel void poll(global int *flags, int plant) {
    if (GROUP == 1) STORE(flags + ITEM, 1, RELAXED, DEVICE);
    else if (plant) while (LOAD(flags + ITEM, RELAXED, WVFRNT) == 0);
    else while (LOAD(flags + ITEM, RELAXED, DEVICE) == 0);
}
kernel void exchange(global float *cells, uint step) {
    __scoped_atomic_fetch_sub(cells + ITEM * step, 1.0f, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    __scoped_atomic_fetch_nand((global int *)cells + 64, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
kernel void split(global int *out, uint boundary) {
    if (__builtin_amdgcn_readfirstlane(ITEM) < boundary) {
        __asm volatile("s_nop 1"); __builtin_amdgcn_s_barrier(); __asm volatile("s_nop 1"); // first
    } else {
        __asm volatile("s_nop 2"); __builtin_amdgcn_s_barrier(); __asm volatile("s_nop 2"); // second
    }
}
kernel void early(global int *out, uint len) {
    if (ITEM >= len) return;
    BARRIER();
    out[ITEM] = 1;
}
"#;

#[test]
fn a_race_within_a_workgroup_is_a_warning_since_atomics_look_the_same() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let out = rig.allocate::<i32>(128);
        let reverse = |plant: i32| rig.try_run("reverse", [1], [128], &[&out, &plant]);
        clean(reverse(0));
        assert_eq!(warning(reverse(1), FindingKind::Race).address.unwrap().0, Space::Lds);
        // The barrier is there, but the store has not been waited for.
        warning(rig.try_run("unwaited", [1], [128], &[&out, &1]), FindingKind::Race);
        clean(rig.try_run("unwaited", [1], [128], &[&out, &0]));
    }
}

#[test]
fn workgroups_that_write_the_same_word_race() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let out = rig.allocate::<i32>(128);
        let overlap = |stride: u32| rig.try_run("overlap", [2], [64], &[&out, &stride]);
        clean(overlap(64));
        let race = match object.arch().family() {
            Family::Vega | Family::Cdna2 | Family::Rdna1 | Family::Rdna2 | Family::Rdna3 => {
                warning(overlap(63), FindingKind::Race)
            }
            _ => fault(overlap(63), FindingKind::Race),
        };
        assert_eq!(race.address, Some((Space::Global, out.address + 252)));
        assert_eq!((race.origin.work_item[0], race.other.unwrap().work_item[0]), (0, 63));
    }
}

#[test]
fn a_write_races_with_another_workgroups_read() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let out = rig.upload(&[0; 65]);
        clean(rig.try_run("neighbour", [2], [32], &[&out, &0]));
        fault(rig.try_run("neighbour", [2], [32], &[&out, &1]), FindingKind::Race);
    }
}

#[test]
fn waits_write_backs_and_invalidations_order_workgroups() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let out = rig.allocate::<i32>(100 * 128);
        let chain = |plant: i32| {
            rig.try_run("chain", [100], [128], &[&out, &rig.upload(&[0; 100]), &plant])
        };
        clean(chain(0));
        assert!(rig.download(&out).into_iter().eq((0..100 * 128).map(|i| i / 128 + 1)));
        for plant in [1, 2] {
            let race = fault(chain(plant), FindingKind::Race);
            assert_eq!(race.allocation.unwrap().address, out.address);
        }
    }
}

#[test]
fn the_plain_load_that_starts_a_compare_exchange_loop_is_no_race() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let cells = rig.upload(&[0.0f32; 65]);
        clean(rig.try_run("exchange", [3], [64], &[&cells, &1]));
        assert_eq!(rig.download(&cells)[..64], [-3.0; 64]);
    }
}

#[test]
fn a_poll_needs_the_cache_bits() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let poll = |plant: i32| rig.try_run("poll", [2], [1], &[&rig.upload(&[0]), &plant]);
        clean(poll(0));
        assert_eq!(fault(poll(1), FindingKind::CachedPoll).origin.line, line_of(SOURCE, "WVFRNT"));
    }
}

#[test]
fn waves_must_meet_at_the_same_barrier() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let split = |boundary: u32| rig.try_run("split", [1], [128], &[&0u64, &boundary]);
        assert_eq!(clean(split(128)).counters.barriers, 1);
        let finding = fault(split(64), FindingKind::BarrierMismatch);
        let lines = (finding.other.unwrap().line, finding.origin.line);
        assert_eq!(lines, (line_of(SOURCE, "// first"), line_of(SOURCE, "// second")));
    }
}

#[test]
fn lanes_off_at_a_barrier_are_a_warning_but_ended_waves_are_not() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let out = rig.allocate::<i32>(100);
        let early = |len: u32| rig.try_run("early", [1], [100], &[&out, &len]);
        clean(early(100));
        clean(early(64));
        assert_eq!(warning(early(70), FindingKind::DivergentBarrier).origin.work_item[0], 70);
    }
}
