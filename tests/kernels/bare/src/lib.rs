//! Kernels on `core::arch::amdgpu` alone, each of which a plain `cargo build` gets wrong.

#![cfg(target_arch = "amdgpu")]
#![no_std]
#![feature(abi_gpu_kernel, stdarch_amdgpu)]
// These are the arguments that rustc passes wrongly and the builder puts right.
#![allow(improper_gpu_kernel_arg)]

use core::arch::amdgpu as gpu;

#[panic_handler]
fn stop(_: &core::panic::PanicInfo<'_>) -> ! {
    gpu::endpgm()
}

#[inline(never)]
fn lanes_where(holds: bool) -> u32 {
    gpu::ballot(holds).count_ones()
}

#[inline(never)]
fn meet() {
    gpu::s_barrier();
}

/// Lanes below `used` store how many lanes saw an odd number. The unused ones see 1.
#[unsafe(no_mangle)]
unsafe extern "gpu-kernel" fn vote_between_branches(numbers: *mut u32, used: u32) {
    let lane = gpu::workitem_id_x();
    let (is_used, slot) = (lane < used, numbers.wrapping_add(lane as usize));
    // SAFETY: the test passes `used` numbers.
    let number = if is_used { unsafe { slot.read() } } else { 1 };
    let odd = lanes_where(number % 2 == 1);
    if is_used {
        // SAFETY: as above.
        unsafe { slot.write(odd) };
    }
}

/// Reverses `0..used` through `stage`, which is right only if the one barrier orders memory.
#[unsafe(no_mangle)]
unsafe extern "gpu-kernel" fn barrier_between_branches(stage: *mut u32, out: *mut u32, used: u32) {
    let id = gpu::workitem_id_x();
    let is_used = id < used;
    if is_used {
        // SAFETY: the test passes two buffers of `used` elements.
        unsafe { stage.add(id as usize).write(id) };
    }
    meet();
    if is_used {
        // SAFETY: as above.
        unsafe { out.add(id as usize).write(stage.add((used - 1 - id) as usize).read()) };
    }
}

/// Has the same machine code as the next.
#[unsafe(no_mangle)]
extern "gpu-kernel" fn invert_unsigned(bits: &mut u64) {
    *bits = !*bits;
}

#[unsafe(no_mangle)]
extern "gpu-kernel" fn invert_signed(bits: &mut i64) {
    *bits = !*bits;
}

/// Comparing slices calls `memcmp`.
#[unsafe(no_mangle)]
unsafe extern "gpu-kernel" fn compare(a: *const u8, b: *const u8, len: usize, out: &mut [i32; 2]) {
    // SAFETY: the test passes `len` bytes on each side.
    let [a, b] = [a, b].map(|start| unsafe { core::slice::from_raw_parts(start, len) });
    *out = [i32::from(a == b), a.cmp(b) as i32];
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Three(u16, u64, u32);

#[derive(Clone, Copy)]
#[repr(C)]
struct Two(u32, u64);

#[inline(never)]
fn double(two: &mut Two) {
    *two = Two(two.0 * 2, two.1 * 2);
}

/// rustc passes `three` by pointer, and splits `two` and `borrowed` in different ways.
#[unsafe(no_mangle)]
extern "gpu-kernel" fn structs(
    odd: u32,
    two: Two,
    three: Three,
    mut borrowed: Two,
    out: &mut [u64; 8],
) {
    double(&mut borrowed);
    let Three(a, b, c) = three;
    *out = [odd.into(), two.0.into(), two.1, a.into(), b, c.into(), borrowed.0.into(), borrowed.1];
}
