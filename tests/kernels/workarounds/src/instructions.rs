//! Kernels that ask for particular instructions.

use wavesmith_device::prelude::*;

/// Each lane's value less that of the lane before it in its row of 16, or less zero.
#[kernel(workgroup = 64)]
pub fn differences(x: Disjoint<u32>) {
    use wave::dpp::{Control, RowShiftRight};
    for (_, x) in x {
        *x = x.wrapping_mul(3).wrapping_sub(RowShiftRight::<1>.read(*x, 0));
    }
}

/// The signed and unsigned dot products of four bytes, by their instructions, beside alpha blending.
#[cfg(not(wavesmith_dot_products = "false"))]
#[kernel(workgroup = 64)]
pub fn dots_beside_blend(x: &[[u32; 2]], bytes: &[u8], out: Disjoint<[u32; 3]>) {
    wavesmith_device::llvm! {
        unsafe fn udot4(a: u32, b: u32, sum: u32, clamps: bool) -> u32 = "llvm.amdgcn.udot4";
        unsafe fn sdot4(a: u32, b: u32, sum: u32, clamps: bool) -> u32 = "llvm.amdgcn.sdot4";
    }
    for (i, out) in out {
        let ([a, b], t) = (x[i], bytes[2 * i] as u32 * bytes[2 * i + 1] as u32);
        // SAFETY: they ask for nothing.
        *out = unsafe { [udot4(a, b, 0, false), sdot4(a, b, 0, false), (t + (t >> 8)) >> 8] };
    }
}
