//! What a launch sets up, and each kind of memory.

use crate::compile;
use wavesmith_sim::Launch;
use wavesmith_tests::rig::Rig;

const SOURCE: &str = r#"
kernel void ids(global uint *out) {
    uint item = (__builtin_amdgcn_workitem_id_z() * 3 + __builtin_amdgcn_workitem_id_y()) * 5 + ITEM;
    uint group = (__builtin_amdgcn_workgroup_id_z() * 3 + __builtin_amdgcn_workgroup_id_y()) * 2 + GROUP;
    out[group * 105 + item] = group * 105 + item + __builtin_amdgcn_grid_size_z();
}
constant uint primes[4] = {2, 3, 5, 7};
__attribute__((noinline)) uint pick(uint *table, uint i) { return table[i % 40] * primes[i % 4]; }
kernel void spaces(global uint *out, global const uchar *in, local uint *dynamic) {
    local uint tile[100];
    uint own[40];
    for (uint i = 0; i < 40; i++) own[i] = in[ITEM + i];
    tile[ITEM] = pick(own, ID);
    dynamic[ITEM] = ID;
    BARRIER();
    out[ID] = pick(tile, ITEM) + dynamic[99 - ITEM];
}
kernel void divide(global float *x, global double *y, global long *z) {
    x[ID] /= x[ID + 256];
    y[ID] /= y[ID + 256];
    z[ID] /= z[ID + 256];
}
"#;

#[test]
fn every_work_item_of_a_three_dimensional_grid_gets_its_ids() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let out = rig.allocate::<u32>(24 * 105);
        rig.run("ids", [2, 3, 4], [5, 3, 7], &[&out]);
        assert!(rig.download(&out).into_iter().eq(28..28 + 24 * 105), "{object:?}");
    }
}

#[test]
fn flat_pointers_reach_scratch_and_lds_across_a_call() {
    let input: Vec<u8> = (0..140).map(|i| (i * 37 % 251) as u8).collect();
    let prime = |i: usize| [2, 3, 5, 7][i % 4];
    let expected = (0..300).map(|id| {
        let (start, item) = (id / 100 * 100, id % 100);
        let other = start + item % 40;
        u32::from(input[item % 40 + other % 40]) * prime(other) * prime(item)
            + (start + 99 - item) as u32
    });
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let (out, input) = (rig.allocate::<u32>(300), rig.upload(&input));
        let arguments =
            rig.pack("spaces", &[&out, &input, &object.kernel("spaces").unwrap().lds_bytes]);
        let launch =
            Launch::new("spaces", [3, 1, 1], [100, 1, 1], &arguments).with_dynamic_lds(400);
        let report = rig.gpu.launch(&rig.module, &launch).unwrap_or_else(|error| panic!("{error}"));
        assert!(rig.download(&out).into_iter().eq(expected.clone()), "{object:?}");
        assert_eq!(report.warnings, []);
    }
}

#[test]
fn division_sequences_give_the_quotient() {
    let bits: Vec<u64> =
        (1..=512u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(i as u32)).collect();
    let singles: Vec<_> = bits.iter().map(|&b| (b as u32 % 1000 + 1) as f32).collect();
    let doubles: Vec<_> =
        bits.iter().map(|&b| f64::from_bits(b)).map(|x| if x.is_nan() { 1.0 } else { x }).collect();
    let longs: Vec<_> = bits.iter().map(|&b| b as i64 >> (b % 50) | 1).collect();
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let (x, y, z) = (rig.upload(&singles), rig.upload(&doubles), rig.upload(&longs));
        rig.run("divide", [4], [64], &[&x, &y, &z]);
        let (x, y, z) = (rig.download(&x), rig.download(&y), rig.download(&z));
        for i in 0..256 {
            // OpenCL allows f32 division an error of 2.5 units in the last place.
            assert!(x[i].to_bits().abs_diff((singles[i] / singles[i + 256]).to_bits()) <= 2);
            assert_eq!((y[i], z[i]), (doubles[i] / doubles[i + 256], longs[i] / longs[i + 256]));
        }
    }
}

#[test]
fn a_launch_that_does_not_suit_its_kernel_is_refused() {
    let Some(object) = compile(SOURCE).pop() else { return };
    let rig = Rig::new(&object);
    let launch = |groups, size, arguments| Launch::new("ids", groups, size, arguments);
    let cases = [
        (launch([0, 1, 1], [1; 3], &[0; 8]), "empty"),
        (launch([1; 3], [16, 16, 2], &[0; 8]), "up to 256 work-items"),
        (launch([1 << 31, 1, 1], [2, 1, 1], &[0; 8]), "too large"),
        (launch([1; 3], [1; 3], &[0; 8]).with_dynamic_lds(u32::MAX), "bytes of LDS"),
        (launch([1; 3], [1; 3], &[0; 4]), "takes 8 bytes of arguments"),
    ];
    for (launch, cause) in cases {
        let message = rig.gpu.launch(&rig.module, &launch).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
