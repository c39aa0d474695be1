//! Global memory as a rehearsal sees it: the real thing, under the rehearsal's own writes.

use crate::MemoryKind;
use crate::dispatch::Run;
use crate::memory::{Allocation, Overlay};
use std::ops::Range;
use std::sync::Arc;

/// The most that one instruction moves: 16 bytes for each of 64 lanes.
const MOST_BYTES: usize = 1024;

/// A static of one build of a kernel that stands for the same static of another.
pub(crate) struct Alias {
    pub(crate) addresses: Range<u64>,
    pub(crate) image: Arc<Allocation>,
    pub(crate) offset: u64,
}

pub(crate) struct Sandbox {
    pub(crate) overlay: Overlay,
    aliases: Vec<Alias>,
    lane_order: Option<fastrand::Rng>,
    buffer: Vec<u8>,
}

/// Where a byte of a module's image really is.
fn resolve<'a>(aliases: &'a [Alias], image: &'a Allocation, offset: u64) -> (&'a Allocation, u64) {
    let address = image.address + offset;
    match aliases.iter().find(|alias| alias.addresses.contains(&address)) {
        Some(alias) => (&alias.image, alias.offset + address - alias.addresses.start),
        None => (image, offset),
    }
}

impl Sandbox {
    /// With a seed, lanes that write to one address take their turns in a random order.
    pub(crate) fn new(aliases: Vec<Alias>, seed: Option<u64>) -> Self {
        let lane_order = seed.map(fastrand::Rng::with_seed);
        Self { overlay: Overlay::default(), aliases, lane_order, buffer: vec![0; MOST_BYTES] }
    }

    /// The runs of a store or an atomic, in the order in which to apply them.
    #[inline(never)]
    pub(super) fn order(&mut self, runs: &[Run]) -> Vec<Run> {
        let mut runs = runs.to_vec();
        if let Some(rng) = &mut self.lane_order {
            rng.shuffle(&mut runs);
        }
        runs
    }

    /// An access may cover several small statics, which each build lays out in its own way.
    fn goes_by_bytes(&self, allocation: &Allocation) -> bool {
        allocation.kind == MemoryKind::Module && !self.aliases.is_empty()
    }

    #[inline(never)]
    pub(super) fn read(&self, allocation: &Allocation, offset: u64, out: &mut [u8]) {
        if !self.goes_by_bytes(allocation) {
            return self.overlay.read(allocation, offset, out);
        }
        for (offset, byte) in (offset..).zip(out.chunks_mut(1)) {
            let (allocation, offset) = resolve(&self.aliases, allocation, offset);
            self.overlay.read(allocation, offset, byte);
        }
    }

    /// Lets `change` rewrite `len` bytes.
    #[inline(never)]
    pub(super) fn change(
        &mut self,
        allocation: &Allocation,
        offset: u64,
        len: usize,
        change: impl FnOnce(&mut [u8]),
    ) {
        let mut buffer = std::mem::take(&mut self.buffer);
        let bytes = &mut buffer[..len];
        self.read(allocation, offset, bytes);
        change(bytes);
        if self.goes_by_bytes(allocation) {
            for (offset, byte) in (offset..).zip(bytes.chunks(1)) {
                let (allocation, offset) = resolve(&self.aliases, allocation, offset);
                self.overlay.write(allocation, offset, byte);
            }
        } else {
            self.overlay.write(allocation, offset, bytes);
        }
        self.buffer = buffer;
    }
}
