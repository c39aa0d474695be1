//! Ranks that need no library: simulated ones, and one that is alone.
//!
//! A call blocks until it has been answered, as RCCL's may. The last rank to arrive does the work.

use super::call::Call;
use super::world::{Seat, State, TIMEOUT_REMEDY};
use super::{copies, deadlock};
use crate::order::Queue;
use crate::{Error, Result};
use std::time::Instant;

/// Waits until every rank has taken its seat.
pub(super) fn join(seat: &Seat) -> Result<()> {
    let size = seat.world.size;
    wait(seat, |state| {
        let absent = (0..size).find(|rank| !state.members.contains_key(rank))?;
        Some(format!("rank {} waits for rank {absent} of {size} to join", seat.number))
    })
}

/// Makes the calls of `seat`'s rank and perhaps of others, and waits for the answers.
///
/// # Safety
/// `queue` is open and on that rank's device. Until this returns, the calls' memory is allocated
/// and theirs alone, and `queue` follows the work that conflicts with them.
pub(super) unsafe fn exchange(seat: &Seat, queue: &Queue, calls: &[Call]) -> Result<()> {
    let world = &seat.world;
    let unanswered = |state: &State| {
        let is_ours = |open: &Call| calls.iter().any(|call| call.rank == open.rank);
        let (call, other) = state.ledger.waits().find(|(open, _)| is_ours(open))?;
        Some(format!("rank {} waits in {call} for rank {other}", call.rank))
    };
    let mut state = world.lock();
    // SAFETY: the other calls' threads are still in this function, since one leaves it only once
    // its calls are out of the ledger or the world has failed.
    world.enter(&mut state, calls, |whole| unsafe { copies::carry_out(queue, whole) })?;
    world.notify();
    if unanswered(&state).is_none() {
        return Ok(());
    }
    drop(state);
    deadlock::fail_cycle_from(&seat.device);
    wait(seat, unanswered)
}

/// Waits until `obstacle` names none. Kernels are slow here, so their time does not count.
fn wait(seat: &Seat, obstacle: impl Fn(&State) -> Option<String>) -> Result<()> {
    let (mut state, mut since, mut seen) = (seat.world.lock(), Instant::now(), None);
    while let Some(obstacle) = obstacle(&state) {
        state.check()?;
        let drivers = state.members.values().map(|member| member.device.driver());
        let activity = drivers.map(|driver| driver.activity()).sum::<Option<u64>>();
        if activity.is_none() || activity != seen {
            (since, seen) = (Instant::now(), activity);
        }
        let timeout = seat.member(&mut state).timeout;
        if since.elapsed() > timeout {
            let problem = format!(
                "{obstacle}, which has not come in {timeout:?}; give each rank a thread or put \
                 their calls in one `Group`, and {TIMEOUT_REMEDY}"
            );
            return Err(seat.world.fail(&mut state, Error::Communication(problem)));
        }
        seat.world.pause(&mut state);
    }
    Ok(())
}
