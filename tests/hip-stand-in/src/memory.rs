//! Allocation, copies and fills.

use crate::code::*;
use crate::runtime::{Allocation, CURRENT_DEVICE, Handle, Release, Runtime, abort, call, require};
use crate::work::Work;
use std::{ptr, slice};
use wavesmith_sim::MemoryKind;

impl Runtime {
    pub(crate) fn allocate(
        &mut self,
        out: &mut u64,
        bytes: u64,
        allocation: Allocation,
    ) -> Result<(), Code> {
        *out = 0;
        if bytes > 0 {
            let gpu = &self.devices[allocation.device].gpu;
            *out = gpu.allocate(bytes, allocation.kind).map_err(|_| OUT_OF_MEMORY)?;
            self.allocations.insert(*out, allocation);
        }
        Ok(())
    }

    fn take_allocation(&mut self, address: u64) -> Allocation {
        let twice = || abort(format!("{address:#x} is freed twice, or was never allocated"));
        self.allocations.remove(&address).unwrap_or_else(twice)
    }

    /// Waits for the allocating device alone, and from HIP 7 on not even for that if it is pooled.
    fn free(&mut self, address: u64, pinned: bool) -> Result<(), Code> {
        if address != 0 {
            let Allocation { device, kind, pooled } = self.take_allocation(address);
            if pinned != (kind == MemoryKind::Pinned) {
                abort("pinned memory is freed by hipHostFree, and nothing else is");
            }
            if pooled.is_none() || self.release < Release::Seven {
                self.finish_device(device);
            }
            self.devices[device].gpu.free(address).unwrap_or_else(|error| abort(error));
        }
        Ok(())
    }

    fn knows(&self, address: u64) -> bool {
        self.current().gpu.allocation_at(address).is_some()
    }
}

fn plain(kind: MemoryKind) -> Allocation {
    Allocation { device: CURRENT_DEVICE.get(), kind, pooled: None }
}

#[unsafe(no_mangle)]
extern "C" fn hipMemGetInfo(free: &mut u64, total: &mut u64) -> Code {
    call("hipMemGetInfo", |hip| {
        let gpu = &hip.current().gpu;
        (*free, *total) = (gpu.free_bytes(), gpu.options().memory_bytes);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMalloc(out: &mut u64, bytes: u64) -> Code {
    call("hipMalloc", |hip| hip.allocate(out, bytes, plain(MemoryKind::Device)))
}

#[unsafe(no_mangle)]
extern "C" fn hipHostMalloc(out: &mut u64, bytes: u64, _flags: u32) -> Code {
    call("hipHostMalloc", |hip| hip.allocate(out, bytes, plain(MemoryKind::Pinned)))
}

#[unsafe(no_mangle)]
extern "C" fn hipMallocManaged(out: &mut u64, bytes: u64, flags: u32) -> Code {
    call("hipMallocManaged", |hip| {
        require(bytes > 0 && matches!(flags, 1 | 2), INVALID_VALUE)?;
        hip.allocate(out, bytes, plain(MemoryKind::Managed))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipFree(address: u64) -> Code {
    call("hipFree", |hip| hip.free(address, false))
}

#[unsafe(no_mangle)]
extern "C" fn hipHostFree(address: u64) -> Code {
    call("hipHostFree", |hip| hip.free(address, true))
}

/// Only between memory that HIP knows: for other memory, releases differ in whether they block.
#[unsafe(no_mangle)]
extern "C" fn hipMemcpyAsync(to: u64, from: u64, bytes: u64, _kind: i32, stream: Handle) -> Code {
    call("hipMemcpyAsync", |hip| {
        if bytes > 0 && !(hip.knows(to) && hip.knows(from)) {
            abort("an asynchronous copy names freed or pageable memory");
        }
        hip.queue(stream, Work::Copy { to, from, bytes })
    })
}

/// # Safety
/// An end that is not GPU memory is `bytes` of host memory.
#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemcpyWithStream(
    to: u64,
    from: u64,
    bytes: u64,
    _kind: i32,
    stream: Handle,
) -> Code {
    call("hipMemcpyWithStream", |hip| {
        hip.end_of(stream).map(|end| hip.run_to(end))?;
        let (gpu, len) = (&hip.current().gpu, bytes as usize);
        let host = |address| ptr::with_exposed_provenance_mut(address as usize);
        let copied = match (hip.knows(to), hip.knows(from)) {
            _ if bytes == 0 => Ok(()),
            (true, true) => gpu.copy(to, from, bytes),
            // SAFETY: the caller's contract.
            (true, false) => gpu.write(to, unsafe { slice::from_raw_parts(host(from), len) }),
            // SAFETY: the caller's contract.
            (false, true) => gpu.read(from, unsafe { slice::from_raw_parts_mut(host(to), len) }),
            (false, false) => abort("a copy names freed memory, or no GPU memory"),
        };
        copied.map_err(|_| INVALID_VALUE)
    })
}

fn set(name: &'static str, to: u64, pattern: &[u8], count: u64, stream: Handle) -> Code {
    call(name, |hip| {
        require(
            count == 0 || hip.knows(to) && to.is_multiple_of(pattern.len() as u64),
            INVALID_VALUE,
        )?;
        hip.queue(stream, Work::Fill { to, pattern: pattern.into(), count })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetD8Async(to: u64, value: u8, count: u64, stream: Handle) -> Code {
    set("hipMemsetD8Async", to, &[value], count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetD16Async(to: u64, value: u16, count: u64, stream: Handle) -> Code {
    set("hipMemsetD16Async", to, &value.to_le_bytes(), count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetD32Async(to: u64, value: i32, count: u64, stream: Handle) -> Code {
    set("hipMemsetD32Async", to, &value.to_le_bytes(), count, stream)
}
