//! Writes that are kept apart from the memory that they are meant for.

use super::{Allocation, LINE_BYTES};
use std::collections::BTreeMap;
use std::ops::Range;

/// How much is copied at a first write. Allocations start at multiples of it.
pub(crate) const PAGE_BYTES: usize = 512;

/// Copies of the pages that have been written, by address. The others show through.
#[derive(Default)]
pub(crate) struct Overlay {
    pages: BTreeMap<u64, Box<[u8; PAGE_BYTES]>>,
    /// The addresses of the allocations that they are in. Most reads are of others.
    allocations: Vec<u64>,
}

/// The pages that `len` bytes at `offset` fall in: each one's offset, the bytes' place in it, and
/// their place among the `len`.
fn pieces(offset: u64, len: usize) -> impl Iterator<Item = (u64, Range<usize>, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = offset + done as u64;
        let (start, first) = (at as usize % PAGE_BYTES, done);
        let count = (PAGE_BYTES - start).min(len - done);
        done += count;
        (count > 0).then_some((at - start as u64, start..start + count, first..done))
    })
}

fn original(allocation: &Allocation, page: u64) -> [u8; PAGE_BYTES] {
    let mut bytes = [0; PAGE_BYTES];
    let len = (allocation.len.next_multiple_of(LINE_BYTES) - page).min(PAGE_BYTES as u64);
    allocation.read(page, &mut bytes[..len as usize]);
    bytes
}

impl Overlay {
    pub(crate) fn read(&self, allocation: &Allocation, offset: u64, out: &mut [u8]) {
        if !self.allocations.contains(&allocation.address) {
            return allocation.read(offset, out);
        }
        for (page, inside, part) in pieces(offset, out.len()) {
            match self.pages.get(&(allocation.address + page)) {
                Some(bytes) => out[part].copy_from_slice(&bytes[inside]),
                None => allocation.read(page + inside.start as u64, &mut out[part]),
            }
        }
    }

    pub(crate) fn write(&mut self, allocation: &Allocation, offset: u64, bytes: &[u8]) {
        if !self.allocations.contains(&allocation.address) {
            self.allocations.push(allocation.address);
        }
        for (page, inside, part) in pieces(offset, bytes.len()) {
            let copy = || Box::new(original(allocation, page));
            let page = self.pages.entry(allocation.address + page).or_insert_with(copy);
            page[inside].copy_from_slice(&bytes[part]);
        }
    }

    /// The addresses of the pages that have been written, in ascending order.
    pub(crate) fn written(&self, within: Range<u64>) -> impl Iterator<Item = u64> {
        self.pages.range(within).map(|(address, _)| *address)
    }

    /// The page of an allocation that starts at `address`, written or not.
    pub(crate) fn page(&self, allocation: &Allocation, address: u64) -> [u8; PAGE_BYTES] {
        let unwritten = || original(allocation, address - allocation.address);
        self.pages.get(&address).map_or_else(unwritten, |page| **page)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{MemoryKind, memory};

    #[test]
    fn it_agrees_with_a_copy_and_leaves_the_allocation_alone() {
        let (mut rng, len) = (fastrand::Rng::with_seed(1), 9 * PAGE_BYTES + 7);
        let allocation = memory::allocate(len as u64, MemoryKind::Device, false, None, 0..0);
        let allocation = allocation.unwrap();
        let before: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
        allocation.write(0, &before);
        let (mut overlay, mut copy, mut found) = (Overlay::default(), before.clone(), vec![0; len]);
        for _ in 0..40 {
            let start = rng.usize(..len);
            let part = &mut copy[start..len.min(start + rng.usize(..2 * PAGE_BYTES))];
            rng.fill(part);
            overlay.write(&allocation, start as u64, part);
            let from = rng.usize(..len);
            overlay.read(&allocation, from as u64, &mut found[from..]);
            assert!(found[from..] == copy[from..]);
        }
        allocation.read(0, &mut found);
        assert!(found == before);
        memory::free(allocation.address);
    }
}
