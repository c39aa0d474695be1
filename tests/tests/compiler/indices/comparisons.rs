//! A comparison is made in 32 bits only if both of its sides fit.

use wavesmith::{Argument, Device, Grid};
use wavesmith_object::Arch;
use wavesmith_tests::kernels::Scratch;

/// The reads give it a fast path, and only the comparisons use `low` and `high`.
const SOURCE: &str = "#![no_std] use wavesmith_device::prelude::*;
    #[kernel(workgroup = (8, 8))]
    pub fn band(w: usize, low: usize, high: usize, x: &[u32], out: &[Slot<u32>]) {
        let (column, row) = (work_item::global_id().x, work_item::global_id().y);
        if column < w && row < w {
            let at = row * w + column;
            let sum = x[at] + x[at + 1] + x[at + w] + x[at + 2 * w] + x[at + 3 * w + 1];
            out[at].set(if at < high { sum } else { 1000 } + if low < at { 1 } else { 0 });
        }
    }";

#[test]
fn either_side_may_be_above_2_to_the_32() -> wavesmith::Result<()> {
    let (gpu, w) = (Device::simulator(Arch::GFX942)?, 7_usize);
    // SAFETY: the builder has just made it.
    let module = unsafe { gpu.load_object(Scratch::new(SOURCE).build(gpu.arch()).unwrap()) }?;
    let (x, far) = (gpu.upload(&[1_u32; 200])?, 1 << 32);
    for [low, high] in [[9_usize, 30], [far + 9, 30], [9, far + 30]] {
        let mut out = gpu.zeros::<u32>(w * w)?;
        let sizes = [w, low, high];
        let mut arguments = Vec::from_iter(sizes.iter().map(Argument::value));
        arguments.extend([Argument::memory(&x), Argument::memory_mut(&mut out)]);
        // SAFETY: these are the kernel's parameters.
        unsafe { module.launch_by_name("band", Grid::workgroups(1), &arguments)? };
        let term = |at| if at < high { 5 } else { 1000 } + u32::from(low < at);
        assert_eq!(out.download()?, Vec::from_iter((0..w * w).map(term)), "{low} and {high}");
    }
    Ok(())
}
