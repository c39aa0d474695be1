//! The bytes of one allocation, which several threads read and write at once.

use super::{AllocationInfo, GARBAGE, LINE_BYTES, MemoryKind, lines_of};
use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

/// Host-visible memory is page-aligned, with a page on each side so that overruns hit no neighbour.
const PAGE_BYTES: usize = 4096;

/// One allocation. Loads acquire and stores release, so the simulated machine is no weaker than
/// the one that the kernel was compiled for.
pub(crate) struct Allocation {
    pub(crate) address: u64,
    pub(crate) len: u64,
    pub(crate) kind: MemoryKind,
    /// The offsets that kernels may write.
    pub(crate) writable: Range<u64>,
    block: NonNull<u8>,
    layout: Layout,
    guard: usize,
    is_borrowed: bool,
    /// One bit for each byte that has been written. Absent where writes cannot be seen.
    written: Option<Box<[AtomicU64]>>,
}

// SAFETY: the block is owned, and is only reached through atomics.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// Memory that holds garbage, or zeros for the services, or `None` if the host has none. Fine-grained memory gets its host
    /// address; the caller chooses the address of the other kinds.
    pub(super) fn new(len: u64, kind: MemoryKind, track_writes: bool) -> Option<Self> {
        let guard = if kind.is_fine_grained() { PAGE_BYTES } else { 0 };
        let padded = len.max(1).checked_next_multiple_of(LINE_BYTES)?;
        let size = usize::try_from(padded).ok()?.checked_add(2 * guard)?;
        let layout = Layout::from_size_align(size, guard.max(16)).ok()?;
        let is_zeroed = kind == MemoryKind::Services;
        // SAFETY: the size is not zero.
        let block =
            unsafe { if is_zeroed { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) } };
        let block = NonNull::new(block)?;
        for word in 0..if is_zeroed { 0 } else { size / 4 } {
            // SAFETY: the word is inside the new block, which is aligned.
            unsafe { block.cast::<u32>().add(word).write(GARBAGE) };
        }
        let written = (track_writes && kind == MemoryKind::Device)
            .then(|| (0..padded / LINE_BYTES).map(|_| AtomicU64::new(0)).collect());
        let address = (block.as_ptr().expose_provenance() + guard) as u64;
        Some(Self {
            address,
            len,
            kind,
            writable: 0..len,
            block,
            layout,
            guard,
            is_borrowed: false,
            written,
        })
    }

    /// The whole lines around some of the host's own memory, as pinned memory.
    ///
    /// # Safety
    /// Those lines stay readable and writable for as long as the allocation is used.
    pub(super) unsafe fn borrow(start: u64, len: u64) -> Option<Self> {
        let address = start - start % LINE_BYTES;
        let len = start.checked_add(len)?.checked_next_multiple_of(LINE_BYTES)? - address;
        Some(Self {
            address,
            len,
            kind: MemoryKind::Pinned,
            writable: 0..len,
            block: NonNull::new(std::ptr::with_exposed_provenance_mut(address as usize))?,
            layout: Layout::from_size_align(len as usize, 16).ok()?,
            guard: 0,
            is_borrowed: true,
            written: None,
        })
    }

    /// Whether the sanitizer follows the accesses at `offset`.
    #[inline]
    pub(crate) fn is_checked(&self, offset: u64) -> bool {
        self.writable.contains(&offset) && self.kind != MemoryKind::Services
    }

    pub(crate) fn info(&self) -> AllocationInfo {
        AllocationInfo { address: self.address, bytes: self.len, kind: self.kind, freed: false }
    }

    /// The host memory that it holds.
    pub(super) fn footprint(&self) -> usize {
        self.layout.size()
    }

    /// The offset of `len` bytes at `address`, if they are all inside.
    #[inline]
    pub(crate) fn offset_of(&self, address: u64, len: u64) -> Option<u64> {
        let offset = address.wrapping_sub(self.address);
        (offset <= self.len && len <= self.len - offset).then_some(offset)
    }

    /// The contents, padded to whole lines, as atomic integers of one size.
    #[inline]
    fn cells<T: Cell>(&self) -> &[T] {
        let len = (self.layout.size() - 2 * self.guard) / size_of::<T>();
        // SAFETY: the range is initialised, aligned to 16 and lives as long as `self`; any bits
        // are a valid `T`, and `T` allows shared mutation.
        unsafe { std::slice::from_raw_parts(self.block.add(self.guard).cast().as_ptr(), len) }
    }

    #[inline]
    fn words(&self) -> &[AtomicU32] {
        self.cells()
    }

    #[inline]
    pub(crate) fn read(&self, offset: u64, out: &mut [u8]) {
        let offset = offset as usize;
        let whole = if offset.is_multiple_of(4) { out.len() & !3 } else { 0 };
        let (words, rest) = out.split_at_mut(whole);
        for (out, word) in words.as_chunks_mut().0.iter_mut().zip(&self.words()[offset / 4..]) {
            *out = word.load(Acquire).to_le_bytes();
        }
        for (out, byte) in rest.iter_mut().zip(&self.cells::<AtomicU8>()[offset + whole..]) {
            *out = byte.load(Acquire);
        }
    }

    #[inline]
    pub(crate) fn write(&self, offset: u64, bytes: &[u8]) {
        let offset = offset as usize;
        let whole = if offset.is_multiple_of(4) { bytes.len() & !3 } else { 0 };
        let (words, rest) = bytes.split_at(whole);
        for (value, word) in words.as_chunks().0.iter().zip(&self.words()[offset / 4..]) {
            word.store(u32::from_le_bytes(*value), Release);
        }
        for (value, byte) in rest.iter().zip(&self.cells::<AtomicU8>()[offset + whole..]) {
            byte.store(*value, Release);
        }
    }

    /// Atomically replaces an aligned value of four or eight bytes, and returns the old one.
    pub(crate) fn update(&self, offset: u64, bytes: u32, new: impl Fn(u64) -> u64) -> u64 {
        if bytes == 8 {
            return self.cells::<AtomicU64>()[offset as usize / 8].update(SeqCst, SeqCst, new);
        }
        self.words()[offset as usize / 4]
            .update(SeqCst, SeqCst, |old| new(old.into()) as u32)
            .into()
    }

    /// Which bytes of the line at `offset` have been written.
    pub(crate) fn written(&self, offset: u64) -> u64 {
        let line = (offset / LINE_BYTES) as usize;
        self.written.as_ref().map_or(u64::MAX, |lines| lines[line].load(Relaxed))
    }

    /// Records a write to some bytes of the line at `offset`.
    pub(crate) fn mark_line(&self, offset: u64, bytes: u64) {
        if let Some(lines) = &self.written {
            let line = &lines[(offset / LINE_BYTES) as usize];
            if bytes == u64::MAX {
                line.store(bytes, Relaxed);
            } else if line.load(Relaxed) & bytes != bytes {
                line.fetch_or(bytes, AcqRel);
            }
        }
    }

    pub(crate) fn mark_written(&self, offset: u64, len: u64) {
        if self.written.is_some() {
            lines_of(offset, len).for_each(|(line, mask)| self.mark_line(line * LINE_BYTES, mask));
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if !self.is_borrowed {
            // SAFETY: the block was allocated with this layout, and nothing borrows it any more.
            unsafe { alloc::dealloc(self.block.as_ptr(), self.layout) };
        }
    }
}

/// An atomic integer of at most eight bytes.
trait Cell {}
impl Cell for AtomicU8 {}
impl Cell for AtomicU32 {}
impl Cell for AtomicU64 {}
