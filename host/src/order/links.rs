//! What one queue waits for on others, as far as that has not been checked for failures.

use super::failure::Failures;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// All the waits for one other queue, of type `Q`.
pub(super) struct Link<Q> {
    /// It is gone only once all its work has run, and it has checked its own links.
    pub(super) queue: Weak<Q>,
    pub(super) failures: Arc<Failures>,
    /// The latest of its ticks that is waited for.
    pub(super) tick: u64,
    /// The waiting queue's ticks of the first wait and of the latest.
    pub(super) first: u64,
    pub(super) latest: u64,
}

impl<Q> Clone for Link<Q> {
    fn clone(&self) -> Self {
        Self { queue: self.queue.clone(), failures: self.failures.clone(), ..*self }
    }
}

/// The links by the other queue's number.
pub(super) struct Links<Q> {
    all: HashMap<u64, Link<Q>>,
    /// The least `first` among them.
    first: u64,
}

impl<Q> Default for Links<Q> {
    fn default() -> Self {
        Self { all: HashMap::new(), first: u64::MAX }
    }
}

impl<Q> Links<Q> {
    pub(super) fn add(&mut self, id: u64, link: Link<Q>) {
        if let Some(known) = self.all.get_mut(&id) {
            if link.tick > known.tick {
                (known.tick, known.latest) = (link.tick, link.latest.max(known.latest));
            }
            return;
        }
        if self.all.len() == self.all.capacity() {
            self.retain(|_, it| it.queue.strong_count() > 0 || it.failures.affect(it.tick));
            self.all.reserve(self.all.len());
        }
        self.first = self.first.min(link.first);
        self.all.insert(id, link);
    }

    pub(super) fn retain(&mut self, keep: impl Fn(u64, &Link<Q>) -> bool) {
        self.all.retain(|&id, link| keep(id, link));
        self.first = self.all.values().map(|link| link.first).min().unwrap_or(u64::MAX);
    }

    pub(super) fn cover(&self, id: u64, tick: u64) -> bool {
        self.all.get(&id).is_some_and(|link| link.tick >= tick)
    }

    pub(super) fn any_before(&self, tick: u64) -> bool {
        !self.all.is_empty() && self.first <= tick
    }

    /// Those that the work up to `tick` follows.
    pub(super) fn before(&self, tick: u64) -> HashMap<u64, Link<Q>> {
        let all = self.any_before(tick).then_some(&self.all).into_iter().flatten();
        all.filter(|(_, link)| link.first <= tick).map(|(&id, link)| (id, link.clone())).collect()
    }
}
