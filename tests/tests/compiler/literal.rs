//! The literal build as a remedy.

use wavesmith::{Argument, Device, Grid};
use wavesmith_builder::Builder;
use wavesmith_object::{Arch, CodeObject};
use wavesmith_tests::kernels::{self, Scratch};

const BLENDS: &str = "#![no_std] use wavesmith_device::prelude::*;
    fn blend(x: &[u8], out: Disjoint<u8>) {
        for (i, out) in out {
            let t = x[2 * i] as u32 * x[2 * i + 1] as u32;
            *out = ((t + (t >> 8)) >> 8) as u8;
        }
    }
    #[kernel] pub fn folded(x: &[u8], out: Disjoint<u8>) { blend(x, out) }
    #[kernel(literal)] pub fn by_attribute(x: &[u8], out: Disjoint<u8>) { blend(x, out) }
    #[kernel] pub fn by_call(x: &[u8], out: Disjoint<u8>) { tuning::literal(); blend(x, out) }";

/// Which of the three kernels are right.
fn are_right(object: CodeObject) -> [bool; 3] {
    let gpu = Device::simulator_with(object.arch(), Default::default()).unwrap();
    // SAFETY: the builder has just made it.
    let module = unsafe { gpu.load_object(object) }.unwrap();
    ["folded", "by_attribute", "by_call"].map(|kernel| {
        let (x, mut out) = (gpu.upload(&[200_u8, 101]).unwrap(), gpu.zeros::<u8>(1).unwrap());
        let arguments = [Argument::memory(&x), Argument::memory_mut(&mut out)];
        // SAFETY: these are the kernel's types.
        unsafe { module.launch_by_name(kernel, Grid::covering(1), &arguments) }.unwrap();
        out.download().unwrap() == [79]
    })
}

#[test]
fn it_is_chosen_for_one_kernel_or_for_the_crate() {
    let kernels = Scratch::new(BLENDS);
    let builder = kernels.builder(Arch::GFX942).without_cures(["all"]);
    let build = |builder: Builder| builder.build().unwrap().remove(0).object;
    assert_eq!(are_right(build(builder.clone())), [false, true, true]);
    assert_eq!(are_right(build(builder.literal())), [true; 3]);
    // It changes nothing for NVIDIA, but must build.
    kernels.builder(Arch::SM_90).literal().build().unwrap();
}

#[test]
fn every_sample_is_right_when_literal() {
    let archs = if wavesmith_tests::full() { Arch::TESTED } else { &[Arch::GFX950, Arch::GFX1100] };
    for arch in kernels::archs(archs) {
        let object = crate::samples::built(arch, Builder::literal);
        // SAFETY: the builder has just made it.
        let load = || unsafe { kernels::device(arch).load_object(object.clone()) };
        crate::samples::assert_right(|| load().unwrap());
    }
}
