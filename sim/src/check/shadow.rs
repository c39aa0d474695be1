//! Shadow memory: the recent accesses to each 64-byte line.
//!
//! A record has a mask of bytes, so a coalesced access takes one for each line, and neighbours
//! that share a word are told apart. A line keeps at most [`MAX_RECORDS`]; forgetting one can hide
//! a race, but cannot invent one.

use super::race::Kind;
use smallvec::SmallVec;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// With these, a 128-byte line alone in its page takes under 1024 bytes at worst.
const MAX_RECORDS: usize = 14;
const LINES_PER_PAGE: u64 = 8;
/// Neighbouring pages share a lock and sit together in its table.
const PAGES_PER_REGION: u64 = 32;
const PAGES_PER_BLOCK: usize = 16;
const BLOCKS_WORTH_A_THREAD: usize = 512;
const SHARDS: usize = 64;

/// Accesses by one instruction of one wave in one epoch.
#[derive(Debug, Clone, Copy)]
pub(super) struct Record {
    pub(super) bytes: u64,
    pub(super) group: u32,
    pub(super) epoch: u32,
    pub(super) pc: u32,
    /// Where the line's first byte would be among the wave's bytes, which tells a byte's lane.
    pub(super) position: i16,
    pub(super) wave: u8,
    pub(super) kind: Kind,
}

impl Record {
    /// The position of a record that several runs of lanes have added to.
    pub(super) const SCATTERED: i16 = i16::MIN;

    /// Positions from this one on are those of [`Self::of_one_value`].
    const VALUES: i16 = 0x4000;

    /// What stands in place of the position of a store that has one value in all lanes: a hash.
    pub(super) fn of_one_value(value: &[u8]) -> i16 {
        let hash = value.iter().rfold(0, |hash, &byte| (hash * 251 + u32::from(byte)) % 0x3ffd);
        Self::VALUES + hash as i16
    }

    pub(super) fn knows_lanes(&self) -> bool {
        self.position != Self::SCATTERED && self.position < Self::VALUES
    }

    pub(super) fn stores_the_same_as(&self, other: &Self) -> bool {
        self.position >= Self::VALUES && self.position == other.position
    }

    #[inline(always)]
    fn is_same_instruction(&self, other: &Self) -> bool {
        (self.pc, self.epoch, self.group, self.wave)
            == (other.pc, other.epoch, other.group, other.wave)
    }
}

#[derive(Default)]
pub(super) struct Line {
    /// Most lines have one, which needs no allocation.
    pub(super) records: SmallVec<[Record; 1]>,
    /// The bytes that any record may have.
    touched: u64,
}

impl Line {
    /// Adds an access, and calls `racing` with each earlier one that overlaps it and that neither
    /// `is_ordered` nor both reads.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        new: Record,
        is_ordered: impl Fn(&Record) -> bool,
        mut racing: impl FnMut(&Record),
    ) {
        let is_fresh = self.touched & new.bytes == 0;
        self.touched |= new.bytes;
        // A scatter fills a line one wave at a time, and need not look at the others' records.
        if is_fresh
            && self
                .records
                .last()
                .is_none_or(|last| (last.group, last.wave) != (new.group, new.wave))
        {
            return self.push(new);
        }
        let (mut twin, mut free) = (None, None);
        // Unordered accesses of the same kind that cover this one: a few stand for any number.
        let (mut near, mut far) = (0, 0);
        for (index, old) in self.records.iter_mut().enumerate() {
            if old.is_same_instruction(&new) {
                twin = Some(index);
                continue;
            }
            if old.bytes & new.bytes == 0 {
            } else if !is_ordered(old) {
                if old.kind.writes() || new.kind.writes() {
                    racing(old);
                }
                if old.kind == new.kind && new.bytes & !old.bytes == 0 {
                    *if old.group == new.group { &mut near } else { &mut far } += 1;
                }
            } else if new.kind.supersedes(old.kind) {
                old.bytes &= !new.bytes;
            }
            if old.bytes == 0 {
                free = Some(index);
            }
        }
        if let Some(twin) = twin.map(|index| &mut self.records[index]) {
            if new.bytes & !twin.bytes != 0 && twin.position != new.position {
                twin.position = if twin.bytes == 0 { new.position } else { Record::SCATTERED };
            }
            twin.bytes |= new.bytes;
        } else if let Some(index) = free {
            self.records[index] = new;
        } else if near < 2 && far < 3 {
            self.push(new);
        }
    }

    #[inline]
    fn push(&mut self, new: Record) {
        let len = self.records.len();
        if len < MAX_RECORDS {
            if len == self.records.capacity() {
                self.records.reserve_exact((2 * len).clamp(2, MAX_RECORDS - len));
            }
            return self.records.push(new);
        }
        // Writes matter more than reads, so they make way only for each other.
        let start = (new.bytes.trailing_zeros() + new.group + u32::from(new.wave)) as usize % len;
        let read = (start..len).chain(0..start).find(|&index| !self.records[index].kind.writes());
        if let Some(index) = read.or(new.kind.writes().then_some(start)) {
            self.records[index] = new;
        }
    }
}

/// The shadow of a workgroup's LDS.
#[derive(Default)]
pub(super) struct LdsShadow {
    lines: Vec<Line>,
    /// The lines that have records.
    used: Vec<usize>,
}

impl LdsShadow {
    #[inline]
    pub(super) fn line(&mut self, index: u64) -> &mut Line {
        let index = index as usize;
        if self.lines.len() <= index {
            self.lines.resize_with(index + 1, Line::default);
        }
        if self.lines[index].records.is_empty() {
            self.used.push(index);
        }
        &mut self.lines[index]
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&mut Record) -> bool) {
        self.used.retain(|&index| {
            let line = &mut self.lines[index];
            line.records.retain_mut(&mut keep);
            line.touched = line.records.iter().fold(0, |all, record| all | record.bytes);
            !line.records.is_empty()
        });
    }
}

type Page = [Line; LINES_PER_PAGE as usize];

/// Pages in the order of their first use. They come in blocks, which are quick to free.
#[derive(Default)]
struct Pages {
    places: HashMap<u64, usize, BuildHasherDefault<PageHasher>>,
    blocks: Vec<Box<[Page; PAGES_PER_BLOCK]>>,
}

impl Pages {
    #[inline]
    fn get(&mut self, page: u64) -> &mut Page {
        let next = self.places.len();
        let place = *self.places.entry(page).or_insert(next);
        if place == self.blocks.len() * PAGES_PER_BLOCK {
            self.blocks.push(Box::default());
        }
        &mut self.blocks[place / PAGES_PER_BLOCK][place % PAGES_PER_BLOCK]
    }
}

/// The shadow of the global memory that one launch has touched.
pub(super) struct GlobalShadow([Shard; SHARDS]);

/// Aligned, so that threads at different shards share no cache line.
#[derive(Default)]
#[repr(align(128))]
struct Shard(Mutex<Pages>);

impl Shard {
    #[inline]
    fn lock(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for GlobalShadow {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Shard::default()))
    }
}

/// Reaches one line after another, holding at most one lock.
pub(super) struct Cursor<'a> {
    shadow: &'a GlobalShadow,
    held: Option<(usize, MutexGuard<'a, Pages>)>,
}

impl GlobalShadow {
    pub(super) fn cursor(&self) -> Cursor<'_> {
        Cursor { shadow: self, held: None }
    }

    pub(super) fn free(self, threads: usize) {
        let blocks: usize = self.0.iter().map(|shard| shard.lock().blocks.len()).sum();
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(shard) = self.0.get(next.fetch_add(1, Relaxed)) {
                *shard.lock() = Pages::default();
            }
        };
        thread::scope(|scope| {
            for _ in 1..threads.min(blocks / BLOCKS_WORTH_A_THREAD) {
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }
}

impl Cursor<'_> {
    #[inline]
    pub(super) fn line(&mut self, index: u64) -> &mut Line {
        let page = index / LINES_PER_PAGE;
        let shard = (scramble(page / PAGES_PER_REGION) >> 58) as usize % SHARDS;
        self.held.take_if(|(held, _)| *held != shard);
        let lock = || (shard, self.shadow.0[shard].lock());
        let pages = &mut self.held.get_or_insert_with(lock).1;
        &mut pages.get(page)[(index % LINES_PER_PAGE) as usize]
    }
}

#[inline(always)]
fn scramble(value: u64) -> u64 {
    value.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The table picks a slot by the low bits, and tells entries apart by the high ones.
#[derive(Default)]
struct PageHasher(u64);

impl Hasher for PageHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(self.0 << 8 | u64::from(byte)));
    }

    #[inline]
    fn write_u64(&mut self, page: u64) {
        let slot = (scramble(page / PAGES_PER_REGION) >> 26) + page % PAGES_PER_REGION;
        self.0 = scramble(page) & !0 << 57 | slot;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// Which bytes of LDS or scratch have been written, by line.
#[derive(Default)]
pub(super) struct Written(Vec<u64>);

impl Written {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn line(&mut self, index: u64) -> &mut u64 {
        if self.0.len() <= index as usize {
            self.0.resize(index as usize + 1, 0);
        }
        &mut self.0[index as usize]
    }
}
