#![forbid(unsafe_code)]
use wavesmith_device::launch::{Instantiated, KernelId};
use wavesmith_device::prelude::*;

#[kernel(T = [u8, u64])]
pub fn fill<T: Number>(out: Disjoint<T>) {}

impl Instantiated<(i8,)> for fill { //~ ERROR requires an `unsafe impl` declaration
    const KERNEL: KernelId = <fill as Instantiated<(u64,)>>::KERNEL;
}
