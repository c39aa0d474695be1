//! The barrier of the global wave sync, with which GPUs before gfx942 and gfx11 join a whole grid.

use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(crate) struct GridBarrier(Mutex<State>);

#[derive(Default)]
struct State {
    round: u64,
    waiting: u32,
}

impl GridBarrier {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts a wave that waits for so many others, and gives its round.
    pub(crate) fn arrive(&self, others: u32) -> u64 {
        let mut state = self.state();
        let round = state.round;
        if state.waiting >= others {
            *state = State { round: round + 1, waiting: 0 };
        } else {
            state.waiting += 1;
        }
        round
    }

    pub(crate) fn has_opened(&self, round: u64) -> bool {
        self.state().round > round
    }
}
