//! Finds the allocation behind a kernel's address, or says what is wrong with it.

use super::event::{Event, Site};
use crate::memory::{self, Allocation};
use crate::{FindingKind, Space};
use std::sync::Arc;

const REMEMBERED: usize = 16;

/// The allocations that one worker has used lately, which spares it the address space's lock.
#[derive(Default)]
pub(crate) struct Allocations {
    recent: Vec<Arc<Allocation>>,
    oldest: usize,
}

impl Allocations {
    /// The allocation that holds all of a range, and the range's offset in it.
    #[inline]
    pub(crate) fn find(&mut self, address: u64, len: u64) -> Option<(&Allocation, u64)> {
        let known = self.recent.iter().position(|a| a.offset_of(address, len).is_some());
        let index = known.or_else(|| self.fetch(address, len))?;
        let allocation = &self.recent[index];
        Some((allocation, address - allocation.address))
    }

    #[cold]
    fn fetch(&mut self, address: u64, len: u64) -> Option<usize> {
        let allocation = memory::find(address).filter(|a| a.offset_of(address, len).is_some())?;
        if self.recent.len() < REMEMBERED {
            self.recent.push(allocation);
            return Some(self.recent.len() - 1);
        }
        self.oldest = (self.oldest + 1) % REMEMBERED;
        self.recent[self.oldest] = allocation;
        Some(self.oldest)
    }
}

pub(crate) fn is_allocated(address: u64, len: u32) -> bool {
    memory::find(address).is_some_and(|a| a.offset_of(address, len.into()).is_some())
}

/// The fault for an access, such as "this 4-byte load", that no live allocation holds.
#[cold]
pub(crate) fn stray(site: Site, what: &str, address: u64) -> Box<Event> {
    let (kind, why) = match memory::nearest(address) {
        Some(near) if near.freed && address.wrapping_sub(near.address) < near.bytes => (
            FindingKind::UseAfterFree,
            "is in memory that was freed; keep it until the launch ends",
        ),
        Some(_) => {
            (FindingKind::OutOfBounds, "is outside its allocation; check the index and the length")
        }
        None => (
            FindingKind::OutOfBounds,
            "is far from every allocation; check the pointer and the index",
        ),
    };
    site.event(kind, format!("{what} {why}")).at(Space::Global, address)
}
