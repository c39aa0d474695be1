//! The one address space of the process's simulated GPUs.
//!
//! Device addresses are made up, far apart and not reused, so that an overrun or a stale pointer
//! hits nothing. Fine-grained memory has its host address, and is quarantined once freed.

use super::{Allocation, AllocationInfo};
use std::collections::{BTreeMap, VecDeque, btree_map::Entry};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Valid 48-bit GPU addresses, where no host puts its heap.
pub(crate) const DEVICE_ADDRESSES: Range<u64> = 0x1000_0000_0000..0x5000_0000_0000;
/// The least distance between device allocations.
const GAP: u64 = 16 << 20;
/// How many freed allocations are remembered, and how much host memory they may keep.
const MAX_FREED: usize = 4096;
const MAX_QUARANTINE_BYTES: usize = 64 << 20;

/// The memory that one GPU has handed out. Its allocations are freed with it.
#[derive(Default)]
pub(crate) struct Quota {
    pub(crate) used: AtomicU64,
}

struct Live {
    allocation: Arc<Allocation>,
    quota: Option<Arc<Quota>>,
}

struct AddressSpace {
    live: BTreeMap<u64, Live>,
    freed: VecDeque<(AllocationInfo, Option<Arc<Allocation>>)>,
    quarantined: usize,
    next: u64,
}

static SPACE: RwLock<AddressSpace> = RwLock::new(AddressSpace {
    live: BTreeMap::new(),
    freed: VecDeque::new(),
    quarantined: 0,
    next: DEVICE_ADDRESSES.start,
});

fn read() -> RwLockReadGuard<'static, AddressSpace> {
    SPACE.read().unwrap_or_else(PoisonError::into_inner)
}

fn write() -> RwLockWriteGuard<'static, AddressSpace> {
    SPACE.write().unwrap_or_else(PoisonError::into_inner)
}

impl AddressSpace {
    /// The next device address with room for `len` bytes, starting over when they run out.
    fn place(&mut self, len: u64) -> u64 {
        loop {
            let (address, end) = (self.next, (self.next + len + GAP).next_multiple_of(GAP));
            let below = self.live.range(..end).next_back();
            let taken = below.map_or(0, |(start, live)| start + live.allocation.len + GAP);
            if end > DEVICE_ADDRESSES.end {
                self.next = DEVICE_ADDRESSES.start;
            } else if taken > address {
                self.next = taken.next_multiple_of(GAP);
            } else {
                self.next = end;
                return address;
            }
        }
    }

    fn remove(&mut self, address: u64) {
        let Some(Live { allocation, quota }) = self.live.remove(&address) else { return };
        let Some(quota) = quota else { return };
        quota.used.fetch_sub(allocation.len, Relaxed);
        let info = AllocationInfo { freed: true, ..allocation.info() };
        let kept = Some(allocation)
            .filter(|a| a.kind.is_fine_grained() && a.footprint() <= MAX_QUARANTINE_BYTES);
        self.quarantined += kept.as_ref().map_or(0, |kept| kept.footprint());
        self.freed.push_back((info, kept));
        while self.freed.len() > MAX_FREED || self.quarantined > MAX_QUARANTINE_BYTES {
            let oldest = self.freed.pop_front().and_then(|(_, kept)| kept);
            self.quarantined -= oldest.map_or(0, |kept| kept.footprint());
        }
    }
}

impl Quota {
    /// Frees everything that was charged to this quota.
    pub(crate) fn free_all(self: &Arc<Self>) {
        let mut space = write();
        let ours = |live: &Live| live.quota.as_ref().is_some_and(|quota| Arc::ptr_eq(quota, self));
        let addresses: Vec<_> =
            space.live.iter().filter(|(_, live)| ours(live)).map(|(address, _)| *address).collect();
        addresses.into_iter().for_each(|address| space.remove(address));
    }
}

/// Makes an allocation and gives it an address. The caller has charged
/// `quota`, which is refunded on [`free`].
pub(crate) fn allocate(
    len: u64,
    kind: super::MemoryKind,
    track_writes: bool,
    quota: Option<Arc<Quota>>,
    writable: Range<u64>,
) -> Option<Arc<Allocation>> {
    let mut allocation = Allocation::new(len, kind, track_writes)?;
    allocation.writable = writable;
    let mut space = write();
    if !kind.is_fine_grained() {
        allocation.address = space.place(len);
    }
    let allocation = Arc::new(allocation);
    space.live.insert(allocation.address, Live { allocation: allocation.clone(), quota });
    Some(allocation)
}

/// Lets kernels reach the host's own memory, and gives the address to [`free`].
///
/// # Safety
/// As for [`Allocation::borrow`].
pub(crate) unsafe fn register(start: u64, len: u64) -> Option<u64> {
    // SAFETY: the caller's contract.
    let allocation = Arc::new(unsafe { Allocation::borrow(start, len) }?);
    let mut space = write();
    let Entry::Vacant(entry) = space.live.entry(allocation.address) else { return None };
    Some(entry.insert(Live { allocation, quota: None }).allocation.address)
}

/// Frees the allocation that starts at `address`. A launch that is using it keeps its bytes alive.
pub(crate) fn free(address: u64) {
    write().remove(address);
}

/// The live allocation that starts last at or before `address`.
pub(crate) fn find(address: u64) -> Option<Arc<Allocation>> {
    read().live.range(..=address).next_back().map(|(_, live)| live.allocation.clone())
}

/// The allocation, live or freed, that a stray address most likely came from.
pub(crate) fn nearest(address: u64) -> Option<AllocationInfo> {
    let space = read();
    let (below, above) = (space.live.range(..=address).next_back(), space.live.range(address..));
    let live = below.into_iter().chain(above.take(1)).map(|(_, live)| live.allocation.info());
    let distance = |info: &AllocationInfo| {
        let last = info.address + info.bytes.saturating_sub(1);
        address.abs_diff(address.clamp(info.address, last))
    };
    let known = live.chain(space.freed.iter().rev().map(|(info, _)| *info));
    known.min_by_key(distance).filter(|info| distance(info) < GAP)
}
