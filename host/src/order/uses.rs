//! The queued work that uses one allocation.

use super::Queue;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::{ops::Range, sync::Arc};

/// Past this many entries, a queue's new ranges widen one that it already has.
const EXACT_ENTRIES: usize = 32;

/// The latest reads and writes of each range by each queue. Its length is bounded by
/// [`EXACT_ENTRIES`] plus the number of queues in use.
#[derive(Default)]
pub(super) struct Uses(Mutex<SmallVec<[Use; 2]>>);

struct Use {
    queue: Arc<Queue>,
    tick: u64,
    addresses: Range<u64>,
    writes: bool,
}

impl Uses {
    /// The work that must come before an access, leaving out that on the queue `except`.
    pub(super) fn conflicts(
        &self,
        addresses: &Range<u64>,
        writes: bool,
        except: Option<&Arc<Queue>>,
    ) -> SmallVec<[(Arc<Queue>, u64); 8]> {
        let conflicts = |known: &&Use| {
            (writes || known.writes)
                && known.addresses.start < addresses.end
                && addresses.start < known.addresses.end
                && except.is_none_or(|queue| !Arc::ptr_eq(queue, &known.queue))
        };
        self.0.lock().iter().filter(conflicts).map(|it| (it.queue.clone(), it.tick)).collect()
    }

    pub(super) fn note(&self, queue: &Arc<Queue>, tick: u64, addresses: &Range<u64>, writes: bool) {
        let uses = &mut *self.0.lock();
        let ours = |known: &Use| Arc::ptr_eq(queue, &known.queue);
        let same = |it: &Use| ours(it) && it.addresses == *addresses && it.writes == writes;
        let found = uses.iter().position(same).or_else(|| {
            uses.retain(|known| !known.queue.is_settled(known.tick));
            uses.iter().rposition(ours).filter(|_| uses.len() >= EXACT_ENTRIES)
        });
        let Some(known) = found.map(|index| &mut uses[index]) else {
            return uses.push(Use {
                queue: queue.clone(),
                tick,
                addresses: addresses.clone(),
                writes,
            });
        };
        known.tick = known.tick.max(tick);
        known.writes |= writes;
        known.addresses.start = known.addresses.start.min(addresses.start);
        known.addresses.end = known.addresses.end.max(addresses.end);
    }
}
