// error-pattern: `Padded` cannot be a kernel parameter
// error-pattern: bytemuck::Pod
use wavesmith_device::prelude::*;

#[derive(Clone, Copy)]
pub struct Padded(u8, u32);

#[kernel]
pub fn takes(value: Padded) {}
