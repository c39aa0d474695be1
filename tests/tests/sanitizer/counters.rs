//! Counters, against counts worked out from each kernel's source.

use crate::{clean, compile};
use wavesmith_tests::rig::Rig;

const SOURCE: &str = r#"
kernel void gather(global int *out, global const int *in, uint stride) { out[ID] = in[ID * stride]; }
kernel void banks(global int *out, uint stride) {
    volatile local int tile[64 * 65];
    tile[ITEM * stride] = 1;
    BARRIER();
    ADD(out + ITEM, 1, RELAXED, DEVICE);
}
kernel void repeat(uint lanes, uint times) {
    float x = ITEM;
    if (ITEM < lanes) {
        #pragma nounroll
        for (uint i = 0; i < times; i++) __asm volatile("v_add_f32 %0, %0, %0\nv_mul_f32 %0, %0, %0" : "+v"(x));
    }
}
"#;

#[test]
fn a_stride_touches_more_lines_for_the_same_bytes() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let (out, input) = (rig.allocate::<i32>(512), rig.upload(&[0; 512 * 40]));
        let waves = u64::from(512 / object.arch().wave_size());
        for (stride, lines) in [(0, waves), (1, 16), (2, 32), (40, 512)] {
            let counters =
                clean(rig.try_run("gather", [4], [128], &[&out, &input, &stride])).counters;
            let (loads, stores) = (counters.global_loads, counters.global_stores);
            assert_eq!((loads.instructions, loads.bytes, loads.lines), (waves, 2048, lines));
            assert_eq!((stores.instructions, stores.bytes, stores.lines), (waves, 2048, 16));
            assert_eq!((counters.waves, counters.instructions.vector_memory), (waves, 2 * waves));
        }
    }
}

#[test]
fn padding_removes_bank_conflicts() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let out = rig.upload(&[0; 32]);
        let by_two = if object.arch().lds_banks() == 32 { 1 } else { 0 };
        for (stride, conflicts) in [(0, 0), (1, 0), (2, by_two), (64, 31), (65, 0)] {
            let report = clean(rig.try_run("banks", [1], [32], &[&out, &stride]));
            let counters = report.counters;
            assert_eq!(
                (counters.lds_bank_conflicts, counters.lds_bytes),
                (conflicts, 128),
                "{stride}"
            );
            assert_eq!(
                (counters.barriers, counters.atomics, counters.global_atomics.lines),
                (1, 32, 1)
            );
            assert_eq!(report.resources.lds_bytes, 64 * 65 * 4);
        }
    }
}

#[test]
fn instructions_and_lanes_are_counted_for_each_pass_of_a_loop() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let wave = object.arch().wave_size();
        let [short, long] = [1000, 2000].map(|times| {
            clean(rig.try_run("repeat", [1], [wave], &[&(wave / 4), &times])).counters
        });
        assert_eq!(long.instructions.vector_alu - short.instructions.vector_alu, 2000);
        assert_eq!(long.instructions.branch - short.instructions.branch, 1000);
        assert!((long.lane_utilization() - 0.25).abs() < 0.01);
    }
}
