//! Global memory: allocations, and the address space that every simulated GPU shares.

mod allocation;
mod overlay;
mod space;

pub(crate) use allocation::Allocation;
pub(crate) use overlay::{Overlay, PAGE_BYTES};
pub(crate) use space::{DEVICE_ADDRESSES, Quota, allocate, find, free, nearest, register};

use serde::Serialize;
use std::fmt;

/// What new memory and registers hold: a large negative integer, a huge float, a wild pointer.
pub(crate) const GARBAGE: u32 = 0xfbad_fbad;

/// The unit in which the sanitizer tracks memory, with one bit of a `u64` for each byte.
pub(crate) const LINE_BYTES: u64 = 64;

/// Where an allocation lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MemoryKind {
    /// The GPU's own memory. The host cannot dereference its addresses.
    Device,
    /// Fine-grained host memory. Its address is also a host pointer.
    Pinned,
    /// Fine-grained memory that migrates. Its address is also a host pointer.
    Managed,
    /// The code and statics of a [`Module`](crate::Module).
    Module,
    /// The arguments and dispatch packet of a launch.
    Arguments,
    /// What the runtime keeps for `printf`, `malloc` and grid-wide barriers.
    Services,
}

impl MemoryKind {
    /// Whether the host allocates and frees it.
    pub(crate) fn is_the_hosts(self) -> bool {
        !matches!(self, Self::Module | Self::Arguments | Self::Services)
    }

    pub(crate) fn is_fine_grained(self) -> bool {
        matches!(self, Self::Pinned | Self::Managed)
    }
}

/// One allocation, as reports name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AllocationInfo {
    /// Its first byte.
    pub address: u64,
    /// Its size.
    pub bytes: u64,
    /// Where it lives.
    pub kind: MemoryKind,
    /// Whether it has been freed.
    pub freed: bool,
}

impl fmt::Display for AllocationInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            MemoryKind::Device => "device allocation",
            MemoryKind::Pinned => "pinned allocation",
            MemoryKind::Managed => "managed allocation",
            MemoryKind::Module => "code object image",
            MemoryKind::Arguments => "kernel argument segment",
            MemoryKind::Services => "allocation of the device's runtime",
        };
        let freed = if self.freed { "freed " } else { "" };
        write!(f, "the {freed}{}-byte {what} at {:#x}", self.bytes, self.address)
    }
}

/// The lines that `len` bytes at `address` fall in, each with its mask of bytes.
pub(crate) fn lines_of(address: u64, len: u64) -> impl Iterator<Item = (u64, u64)> {
    let end = address + len;
    let lines = if len == 0 { 0..0 } else { address / LINE_BYTES..end.div_ceil(LINE_BYTES) };
    lines.map(move |line| {
        let first = address.max(line * LINE_BYTES);
        let count = end.min((line + 1) * LINE_BYTES) - first;
        (line, u64::MAX >> (LINE_BYTES - count) << (first % LINE_BYTES))
    })
}
