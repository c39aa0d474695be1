//! What went wrong on a queue, or in the work that it followed.

use crate::error::{Error, Result};
use parking_lot::Mutex;
use std::io::{Write, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

struct Failure {
    error: Error,
    /// Whether the queue that it happened on has reported it. No other does after that.
    is_over: AtomicBool,
    is_reported: AtomicBool,
}

impl Drop for Failure {
    fn drop(&mut self) {
        if !*self.is_reported.get_mut() {
            let error = &self.error;
            let _ = writeln!(stderr(), "wavesmith: nothing waited for a failed kernel: {error}");
        }
    }
}

struct Held {
    failure: Arc<Failure>,
    /// Work up to this tick is not affected.
    after: u64,
}

#[derive(Default)]
struct Slots {
    own: Option<Held>,
    inherited: Option<Held>,
}

/// One queue's first failure since its last report. It may outlive the queue.
#[derive(Default)]
pub(super) struct Failures(Mutex<Slots>);

impl Failures {
    fn slots(&self) -> parking_lot::MutexGuard<'_, Slots> {
        let mut slots = self.0.lock();
        slots.inherited.take_if(|held| held.failure.is_over.load(SeqCst));
        slots
    }

    pub(super) fn raise(&self, error: Error, after: u64) {
        self.slots().own.get_or_insert_with(|| {
            let (is_over, is_reported) = Default::default();
            Held { failure: Arc::new(Failure { error, is_over, is_reported }), after }
        });
    }

    fn before(&self, tick: u64) -> Option<Arc<Failure>> {
        let Slots { own, inherited } = &*self.slots();
        own.iter().chain(inherited).find(|held| held.after < tick).map(|it| it.failure.clone())
    }

    pub(super) fn affect(&self, tick: u64) -> bool {
        self.before(tick).is_some()
    }

    /// Takes on what affects `tick` of another queue, for the work after `after`. Says whether
    /// that is news.
    pub(super) fn inherit(&self, other: &Self, tick: u64, after: u64) -> bool {
        let Some(failure) = other.before(tick) else { return false };
        let inherited = &mut self.slots().inherited;
        let is_news = inherited.as_ref().is_none_or(|held| held.after > after);
        if is_news && !failure.is_over.load(SeqCst) {
            *inherited = Some(Held { failure, after });
            return true;
        }
        false
    }

    pub(super) fn report(&self) -> Result<()> {
        let Slots { own, inherited } = std::mem::take(&mut *self.slots());
        own.iter().for_each(|held| held.failure.is_over.store(true, SeqCst));
        let all = own.iter().chain(&inherited);
        all.clone().for_each(|held| held.failure.is_reported.store(true, SeqCst));
        all.take(1).try_for_each(|held| Err(held.failure.error.clone()))
    }
}
