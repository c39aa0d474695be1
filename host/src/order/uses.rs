//! The queued work that uses one allocation.

use super::Queue;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::collections::{BTreeMap, HashMap};
use std::{iter, ops::Range, sync::Arc};

/// A sweep joins a queue's reads, or its writes, into one range if it has more than this many.
const EXACT_RANGES: usize = 32;

/// The latest reads and writes of each range by each queue, but for those that a write followed.
#[derive(Default)]
pub(crate) struct Uses(Mutex<Index>);

/// Ranges of about one length lie together by their starts, so those that overlap another are
/// found without looking at many more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// Twice the logarithm of the length, plus one for a write.
    class: u32,
    start: u64,
    end: u64,
    queue: u64,
}

impl Key {
    fn new(queue: &Queue, addresses: &Range<u64>, writes: bool) -> Self {
        let Range { start, end } = *addresses;
        let class = 2 * (end - start).max(1).ilog2() + u32::from(writes);
        Self { class, start, end, queue: queue.id() }
    }

    fn writes(self) -> bool {
        self.class % 2 == 1
    }
}

type Use = (Arc<Queue>, u64);

#[derive(Default)]
struct Index {
    uses: BTreeMap<Key, Use>,
    /// A bit for each class that has occurred since the last sweep.
    classes: u128,
    /// The length at which to sweep: twice that after the last sweep.
    crowded: usize,
}

impl Index {
    fn conflicts(&self, range: &Range<u64>, writes: bool) -> impl Iterator<Item = (&Key, &Use)> {
        const OF_WRITES: u128 = u128::MAX / 3 * 2;
        let mut left = self.classes & if writes { u128::MAX } else { OF_WRITES };
        let classes = iter::from_fn(move || {
            let class = (left != 0).then(|| left.trailing_zeros())?;
            left &= left - 1;
            Some(class)
        });
        let near = classes.flat_map(|class| {
            let (at, longest) =
                (|start| Key { class, start, end: 0, queue: 0 }, u64::MAX >> (63 - class / 2));
            self.uses.range(at(range.start.saturating_sub(longest))..at(range.end))
        });
        near.filter(|(key, _)| range.start < key.end)
    }

    fn insert(&mut self, key: Key, new: Use) {
        self.classes |= 1 << key.class;
        let tick = new.1;
        self.uses.entry(key).and_modify(|known| known.1 = known.1.max(tick)).or_insert(new);
    }

    fn sweep(&mut self) {
        self.uses.retain(|_, (queue, tick)| !queue.is_settled(*tick));
        if self.uses.len() > EXACT_RANGES {
            self.join_ranges();
        }
        self.classes = self.uses.keys().fold(0, |classes, key| classes | 1 << key.class);
        self.crowded = 2 * self.uses.len() + 2;
    }

    fn join_ranges(&mut self) {
        let mut groups = HashMap::<_, Vec<Key>>::new();
        for &key in self.uses.keys() {
            groups.entry((key.queue, key.writes())).or_default().push(key);
        }
        for ((_, writes), keys) in groups.into_iter().filter(|it| it.1.len() > EXACT_RANGES) {
            let (start, end) =
                keys.iter().fold((u64::MAX, 0), |all, it| (all.0.min(it.start), all.1.max(it.end)));
            let removed = keys.iter().filter_map(|key| self.uses.remove(key));
            if let Some(latest) = removed.max_by_key(|(_, tick)| *tick) {
                self.insert(Key::new(&latest.0, &(start..end), writes), latest);
            }
        }
    }
}

impl Uses {
    /// The work that must come before an access, leaving out that on the queue `except`.
    pub(crate) fn conflicts(
        &self,
        addresses: &Range<u64>,
        writes: bool,
        except: Option<&Arc<Queue>>,
    ) -> SmallVec<[Use; 8]> {
        let (index, except) = (self.0.lock(), except.map(|queue| queue.id()));
        let others = index.conflicts(addresses, writes).filter(|it| Some(it.0.queue) != except);
        others.map(|(_, found)| found.clone()).collect()
    }

    pub(crate) fn note(&self, queue: &Arc<Queue>, tick: u64, addresses: &Range<u64>, writes: bool) {
        let (index, key) = (&mut *self.0.lock(), Key::new(queue, addresses, writes));
        if writes {
            // Whatever conflicts with these conflicts with this write too, and so will follow them.
            let is_replaced = |(old, (other, at)): &(&Key, &Use)| {
                let is_earlier =
                    if old.queue == key.queue { *at <= tick } else { queue.follows(other, *at) };
                **old != key && key.start <= old.start && old.end <= key.end && is_earlier
            };
            let replaced = index.conflicts(addresses, true).filter(is_replaced);
            for old in replaced.map(|it| *it.0).collect::<SmallVec<[_; 8]>>() {
                index.uses.remove(&old);
            }
        }
        if let Some(known) = index.uses.get_mut(&key) {
            known.1 = known.1.max(tick);
            return;
        }
        if index.uses.len() >= index.crowded {
            index.sweep();
        }
        index.insert(key, (queue.clone(), tick));
    }
}
