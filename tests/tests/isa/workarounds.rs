//! Rust kernels with the patterns that LLVM 22 miscompiles, against the same functions on the CPU.

use crate::random;
use wavesmith::{Argument, Grid};
use wavesmith_object::Arch;
use wavesmith_tests::kernels;
use workarounds_kernels::*;

fn check(name: &str, function: fn(&[u64; WORDS], u32) -> Option<u64>) {
    for arch in [Arch::GFX942, Arch::GFX1100] {
        let module = kernels::module("workarounds", arch);
        let words: [u64; WORDS] = random(1, WORDS, |rng| rng.u64(..)).try_into().unwrap();
        let on_words = module.device().upload(&words).unwrap();
        let mut out = module.device().zeros::<u64>(64).unwrap();
        let arguments = [Argument::memory(&on_words), Argument::memory_mut(&mut out)];
        // SAFETY: these are the parameters of every kernel in the crate, and all are safe code.
        unsafe { module.launch_by_name(&format!("run_{name}"), Grid::covering(64), &arguments) }
            .unwrap();
        let expected: Vec<_> = (0..64).map(|i| function(&words, i).unwrap_or(0)).collect();
        crate::assert_same(&out.download().unwrap(), &expected, &format!("{name} on {arch}"));
    }
}

#[test]
fn a_wide_multiply_add_keeps_its_masks() {
    check("masked_product", masked_product);
}

#[test]
fn a_uniform_f16_survives_a_branch() {
    check("half_sign", half_sign);
}

#[test]
fn a_value_reaches_every_path_out_of_nested_branches() {
    check("nested_branches", nested_branches);
}

#[test]
fn a_wide_or_keeps_a_high_half_of_ones() {
    check("wide_or", wide_or);
}

#[test]
fn a_byte_has_at_most_eight_leading_zeros() {
    check("narrow_count", narrow_count);
}
