//! Every work-item gets the same arguments, so none can be a plain `&mut` or an unchecked pointer.

use wavesmith_device::kernel;

#[kernel]
fn slice(out: &mut [f32]) {} //~ ERROR every work-item would hold this `&mut` at once

#[kernel]
fn pointer(out: *mut f32) {} //~ ERROR make the kernel an `unsafe fn`
