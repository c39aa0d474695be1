use wavesmith_device::prelude::*;

#[kernel(block = 256)] //~ ERROR unknown option `block`; expected `workgroup`
fn unknown() {}

#[kernel(256)] //~ ERROR write options as `workgroup = 256`
fn unnamed() {}

#[kernel(workgroup = 64, workgroup = 64)] //~ ERROR given twice
fn twice() {}

#[kernel(workgroup = 64, max_workgroup = 64)] //~ ERROR keep one
fn both() {}

#[kernel(workgroup = (2, 2, 2, 2))] //~ ERROR write `X`, `(X, Y)` or `(X, Y, Z)`
fn four_axes() {}

#[kernel(T = [f32])] //~ ERROR no generic parameter `T`
fn not_generic() {}

#[kernel(workgroup = (64, 32))] //~ ERROR from 1 to 1024 work-items
fn too_large() {}

#[kernel(stack = 16385)] //~ ERROR at most 16384 bytes of scratch
fn too_deep() {}

#[kernel(allow(scratch))] //~ ERROR unknown warning `scratch`; expected `scratch_in_loop` or `failed_unroll`
fn unknown_warning() {}
