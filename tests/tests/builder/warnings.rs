//! The builder warns of code that is slower than it looks, at its line, unless the kernel allows it.

use wavesmith_object::Arch;
use wavesmith_tests::kernels::Scratch;

/// A line that should get a warning ends with a comment, which is a part of that warning.
const SOURCE: &str = r#"#![no_std] use wavesmith_device::{prelude::*, tuning};
    fn tally(x: &[u8]) -> u32 {
        let mut counts = [0_u32; 256];
        for &byte in x {
            counts[usize::from(byte)] += 1; // kernel `tallies_1`, like 1 more, uses scratch in this loop
        }
        counts[x.len() % 256]
    }
    #[kernel(N = [1, 2])] fn tallies<const N: usize>(x: &[u8], out: &[Slot<u32>]) { out[N].set(tally(x)) }
    #[kernel(allow(scratch_in_loop))] fn allowed(x: &[u8], out: &[Slot<u32>]) { out[0].set(tally(x)) }
    #[kernel] fn excused(x: &[u8], out: &[Slot<u32>]) { tuning::allow_scratch_in_loop(); out[0].set(tally(x)) }
    #[kernel] fn no_loop(i: usize, j: usize, x: &[u32], out: &[Slot<u32>]) {
        let mut table: [u32; 64] = core::array::from_fn(|k| { tuning::unroll(); x[k] });
        table[i % 64] = 1;
        out[0].set(table[j % 64])
    }
    fn sum(x: &[u32]) -> u32 {
        let mut sum = 0;
        for (i, item) in x.iter().enumerate() {
            tuning::unroll(); // kernel `unbounded` does not unroll this loop
            sum += item >> (i % 8);
        }
        sum
    }
    #[kernel] fn unbounded(x: &[u32], out: &[Slot<u32>]) { out[0].set(sum(x)) }
    #[kernel(allow(failed_unroll))] fn resigned(x: &[u32], out: &[Slot<u32>]) { out[0].set(sum(x)) }
    #[kernel] fn bounded(x: &[u32], out: &[Slot<u32>]) { out[0].set(sum(&x[..40])) }
    #[kernel] fn partly(x: &[u32], out: &[Slot<u32>]) {
        out[0].set(x.iter().fold(0, |sum, item| { tuning::unroll_by::<4>(); sum * 3 + item }))
    }
    #[kernel(allow(scratch_in_loop))] fn misplaced(x: &[u32], out: &[Slot<u32>]) {
        tuning::unroll(); // kernel `misplaced` calls `tuning::unroll` outside any loop
        for i in 0..8 { out[i].set(x[i]) }
    }
    #[kernel(workgroup = 1024)] fn spills(rounds: u32, out: &[Slot<u32>]) {
        let own = work_item::rank();
        let mut state = [0; 200]; tuning::repeat::<200>(|k| state[k] = out[own + k].get());
        for _ in 0..rounds { tuning::repeat::<200>(|k| state[k] *= state[k * 7 % 200] | 1) } // spills registers
        tuning::repeat::<200>(|k| out[own + k].set(state[k]));
    }"#;

#[test]
fn each_warning_has_its_line() {
    let marks =
        (1..).zip(SOURCE.lines()).filter_map(|(at, it)| Some((at, it.split_once("// ")?.1)));
    // The second reaches scratch through buffer instructions.
    for arch in [Arch::GFX942, Arch::GFX90A] {
        let kernels = Scratch::new(SOURCE);
        let [fresh, cached] =
            [(); 2].map(|()| kernels.builder(arch).build().unwrap().remove(0).warnings);
        assert_eq!(fresh, cached);
        assert_eq!(fresh.len(), marks.clone().count(), "{fresh:#?}");
        for (line, part) in marks.clone() {
            let place = format!("src/lib.rs:{line}: on {arch}, ");
            assert!(fresh.iter().any(|it| it.contains(&place) && it.contains(part)), "{fresh:#?}");
        }
    }
}
