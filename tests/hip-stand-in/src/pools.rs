//! `hipMallocAsync`, with the faults that are known of it.

use crate::code::*;
use crate::runtime::{Allocation, Handle, Release, Runtime, call, require};
use crate::work::Work;
use wavesmith_sim::MemoryKind;

/// A block that `hipFreeAsync` has given back.
pub(crate) struct Freed {
    address: u64,
    bytes: u64,
    by: Handle,
    safe_for: Vec<Handle>,
}

impl Runtime {
    /// Waiting for an event makes all that its stream has freed count as idle, even what was freed
    /// after the event.
    pub(crate) fn share_freed_blocks(&mut self, of: Handle, with: Handle) {
        self.freed.iter_mut().filter(|it| it.by == of).for_each(|it| it.safe_for.push(with));
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipMallocAsync(out: &mut u64, bytes: u64, stream: Handle) -> Code {
    call("hipMallocAsync", |hip| {
        // HIP 5 would go ahead, but declares memory pools unsupported.
        require(hip.release > Release::Five, NOT_SUPPORTED)?;
        let device = hip.stream(stream)?.device;
        let allocation = Allocation { device, kind: MemoryKind::Device, pooled: Some(bytes) };
        let fits = |it: &Freed| it.bytes == bytes && it.safe_for.contains(&stream);
        if let Some(index) = hip.freed.iter().position(fits) {
            *out = hip.freed.remove(index).address;
            hip.allocations.insert(*out, allocation);
            return Ok(());
        }
        hip.allocate(out, bytes, allocation)?;
        // On Radeon cards, new pool memory is reported to read as zeros after it was written.
        if hip.release == Release::Seven && hip.devices[device].gpu.arch().wave_size() == 32 {
            let wipe = Work::Fill { to: *out, pattern: vec![0], count: bytes };
            hip.stream(stream)?.after_next = Some(wipe);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipFreeAsync(address: u64, stream: Handle) -> Code {
    call("hipFreeAsync", |hip| {
        hip.stream(stream)?;
        let bytes = hip.allocations.get(&address).and_then(|it| it.pooled).ok_or(INVALID_VALUE)?;
        hip.allocations.remove(&address);
        hip.freed.push(Freed { address, bytes, by: stream, safe_for: vec![stream] });
        Ok(())
    })
}
