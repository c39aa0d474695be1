//! Accesses outside memory, to freed memory and to memory that nothing wrote.

use crate::{clean, compile, fault, line_of, warning};
use wavesmith_sim::{FindingKind, MemoryKind, Space};
use wavesmith_tests::rig::Rig;

const SOURCE: &str = r#"
kernel void copy(global int *out, global const int *in, int shift) {
    out[ITEM] = in[(int)ITEM + shift];
}
kernel void uniform(global int *out, constant int *in, int index) { out[ITEM] = in[index]; }
kernel void tile(global int *out, uint written, uint shift) {
    volatile local int cells[64];
    if (ITEM < written) cells[ITEM] = 1;
    BARRIER();
    out[ITEM] = cells[ITEM + shift];
}
kernel void own(global int *out, uint written, uint index) {
    volatile int cells[64];
    for (uint i = 0; i < written; i++) cells[i] = i;
    out[ITEM] = cells[index];
}
kernel void count(global char *bytes, int offset) { ADD((global int *)(bytes + offset), 1, RELAXED, DEVICE); }
kernel void stop(int plant) { if (plant) __builtin_trap(); }
kernel void call(ulong offset) { __asm volatile("s_setpc_b64 %0" :: "s"(UNIFORM(offset))); }
kernel void export(int plant) { if (plant) __asm volatile("s_sendmsg sendmsg(MSG_INTERRUPT)"); }
"#;

#[test]
fn global_memory_ends_at_the_allocation() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let (out, input) = (rig.allocate::<i32>(64), rig.upload(&[1; 65]));
        let copy = |shift: i32| rig.try_run("copy", [1], [64], &[&out, &input, &shift]);
        clean(copy(1));
        for (shift, item, offset) in [(2, 63, 260), (-1, 0, -4)] {
            let finding = fault(copy(shift), FindingKind::OutOfBounds);
            assert_eq!(
                finding.address,
                Some((Space::Global, input.address.wrapping_add_signed(offset)))
            );
            assert_eq!(finding.allocation.unwrap().address, input.address);
            assert_eq!(
                (finding.origin.work_item[0], finding.origin.line),
                (item, line_of(SOURCE, "+ shift"))
            );
        }
        clean(rig.try_run("uniform", [1], [64], &[&out, &input, &64]));
        fault(rig.try_run("uniform", [1], [64], &[&out, &input, &65]), FindingKind::OutOfBounds);
        let null =
            fault(rig.try_run("copy", [1], [64], &[&out, &0u64, &-1]), FindingKind::OutOfBounds);
        assert_eq!(null.allocation, None);
    }
}

#[test]
fn freed_memory_stays_freed_while_more_is_allocated() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let input = rig.upload(&[1; 64]);
        for kind in [MemoryKind::Device, MemoryKind::Pinned] {
            let out = rig.gpu.allocate(256, kind).unwrap();
            let copy = || rig.try_run("copy", [1], [64], &[&out, &input, &0]);
            clean(copy());
            rig.gpu.free(out).unwrap();
            rig.gpu.allocate(256, kind).unwrap();
            assert!(fault(copy(), FindingKind::UseAfterFree).allocation.unwrap().freed);
        }
    }
}

#[test]
fn lds_and_scratch_have_bounds_and_start_uninitialised() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let out = rig.allocate::<i32>(64);
        let words = object.kernel("own").unwrap().scratch_bytes / 4;
        for (kernel, space, last, past) in
            [("tile", Space::Lds, 0, 1), ("own", Space::Scratch, 63, words)]
        {
            let run = |written: u32, index: u32| {
                rig.try_run(kernel, [1], [64], &[&out, &written, &index])
            };
            clean(run(64, last));
            assert_eq!(fault(run(64, past), FindingKind::OutOfBounds).address.unwrap().0, space);
            assert_eq!(
                warning(run(63, last), FindingKind::Uninitialized).address.unwrap().0,
                space
            );
            assert!(rig.download(&out)[63] < -1000, "garbage");
        }
    }
}

#[test]
fn a_copy_of_uninitialised_memory_is_uninitialised() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let [out, first, second] = [(); 3].map(|()| rig.allocate::<i32>(65));
        rig.gpu.fill(first.address, &[0], 255).unwrap();
        rig.gpu.copy(second.address + 4, first.address, 256).unwrap();
        let copy = || rig.try_run("copy", [1], [64], &[&out, &second, &1]);
        let finding = warning(copy(), FindingKind::Uninitialized);
        assert_eq!(finding.address, Some((Space::Global, second.address + 259)));
        assert_eq!(finding.origin.work_item[0], 63);
        rig.gpu.write(second.address + 259, &[0]).unwrap();
        clean(copy());
    }
}

#[test]
fn atomics_must_be_aligned_and_code_is_read_only() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        let bytes = rig.upload(&[0u8; 8]).address;
        let count =
            |address: u64, offset: i32| rig.try_run("count", [1], [1], &[&address, &offset]);
        clean(count(bytes, 4));
        fault(count(bytes, 2), FindingKind::Misaligned);
        fault(count(rig.module.base(), 0), FindingKind::ReadOnly);
    }
}

#[test]
fn traps_wild_jumps_and_unknown_instructions_stop_the_launch_when_reached() {
    for object in compile(SOURCE) {
        let rig = Rig::new(&object);
        for (kernel, kind) in [("stop", FindingKind::Trap), ("export", FindingKind::Unsupported)] {
            clean(rig.try_run(kernel, [1], [1], &[&0]));
            fault(rig.try_run(kernel, [1], [1], &[&1]), kind);
        }
        fault(
            rig.try_run("call", [1], [1], &[&rig.module.base()]),
            FindingKind::IllegalInstruction,
        );
    }
}
