//! A kernel's attributes and occupancy.

use crate::caller::{Address, Out, put};
use crate::code::*;
use crate::properties::compute_units;
use crate::runtime::{CURRENT_DEVICE, Runtime, call, hints};
use wavesmith_object::{Arch, Kernel};

hints!(hipFuncSetAttribute hipFuncSetCacheConfig hipFuncSetSharedMemConfig);

/// `hipFuncAttributes`.
#[repr(C)]
struct Attributes {
    binary_version_and_cache_mode: [i32; 2],
    constant_bytes: u64,
    scratch_bytes: u64,
    most_dynamic_lds_bytes: u32,
    most_work_items: u32,
    registers: u32,
    carveout_and_ptx_version: [i32; 2],
    lds_bytes: u64,
}

/// How many workgroups fit on one compute unit, which has four SIMDs.
pub(crate) fn resident_workgroups(
    kernel: &Kernel,
    arch: Arch,
    work_items: u32,
    lds_bytes: u64,
) -> u32 {
    let fits = u64::from(kernel.lds_bytes).saturating_add(lds_bytes) <= arch.lds_bytes().into();
    if !fits || !(1..=kernel.max_workgroup_size).contains(&work_items) {
        return 0;
    }
    let waves = 4 * kernel.occupancy(arch, work_items, lds_bytes as u32).waves_per_simd;
    (waves / work_items.div_ceil(kernel.wave_size.max(1))).max(1)
}

impl Runtime {
    /// Takes a kernel's address on the host, or a module's function.
    fn described(&mut self, kernel: Address) -> Outcome<(&Kernel, Arch)> {
        let function = self.registered_function(kernel)?;
        Ok((self.kernel(function)?.1, self.current().gpu.arch()))
    }

    fn attributes(&mut self, kernel: Address) -> Outcome<Attributes> {
        let (kernel, arch) = self.described(kernel)?;
        Ok(Attributes {
            binary_version_and_cache_mode: [0; 2],
            constant_bytes: 0,
            scratch_bytes: kernel.scratch_bytes.into(),
            most_dynamic_lds_bytes: arch.lds_bytes().saturating_sub(kernel.lds_bytes),
            most_work_items: kernel.max_workgroup_size,
            registers: kernel.vgprs,
            carveout_and_ptx_version: [0; 2],
            lds_bytes: kernel.lds_bytes.into(),
        })
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipFuncGetAttributes(out: Out<'_, Attributes>, kernel: Address) -> Code {
    call("hipFuncGetAttributes", |hip| put(out, hip.attributes(kernel)?))
}

#[unsafe(no_mangle)]
extern "C" fn hipFuncGetAttribute(out: Out<'_, u32>, attribute: u32, function: Address) -> Code {
    call("hipFuncGetAttribute", |hip| {
        let all = hip.attributes(function)?;
        let (lds, scratch) = (all.lds_bytes as u32, all.scratch_bytes as u32);
        let values = [
            all.most_work_items,
            lds,
            0,
            scratch,
            all.registers,
            0,
            0,
            0,
            all.most_dynamic_lds_bytes,
            0,
        ];
        put(out, *values.get(attribute as usize).ok_or(INVALID_VALUE)?)
    })
}

/// Each has a twin for a module's function, and one with flags that change nothing.
macro_rules! occupancy {
    ($($name:ident)*; $($best:ident)*) => {
        $(#[unsafe(no_mangle)]
        extern "C" fn $name(out: Out<'_, u32>, kernel: Address, work_items: u32, lds_bytes: u64) -> Code {
            call(stringify!($name), |hip| {
                let (kernel, arch) = hip.described(kernel)?;
                require(work_items != 0, INVALID_VALUE)?;
                put(out, resident_workgroups(kernel, arch, work_items, lds_bytes))
            })
        })*
        $(#[unsafe(no_mangle)]
        extern "C" fn $best(grid: Out<'_, u32>, size: Out<'_, u32>, kernel: Address, lds_bytes: u64, limit: u32) -> Code {
            call(stringify!($best), |hip| {
                let (workgroups, work_items) = fullest(hip.described(kernel)?, lds_bytes, limit)?;
                put(grid, workgroups * compute_units(CURRENT_DEVICE.get())).and(put(size, work_items))
            })
        })*
    };
}

occupancy! {
    hipOccupancyMaxActiveBlocksPerMultiprocessor
    hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags;
    hipOccupancyMaxPotentialBlockSize
    hipModuleOccupancyMaxPotentialBlockSize
    hipModuleOccupancyMaxPotentialBlockSizeWithFlags
}

/// The number and size of the workgroups that keep the most work-items on a compute unit.
fn fullest((kernel, arch): (&Kernel, Arch), lds_bytes: u64, limit: u32) -> Outcome<(u32, u32)> {
    let most =
        if limit == 0 { kernel.max_workgroup_size } else { limit.min(kernel.max_workgroup_size) };
    let sizes = (1..=32).map(|waves| (waves * kernel.wave_size).min(most));
    let choices = sizes.map(|size| (resident_workgroups(kernel, arch, size, lds_bytes), size));
    choices.max_by_key(|(workgroups, size)| workgroups * size).ok_or(INVALID_VALUE)
}
