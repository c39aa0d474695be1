//! Ending a real rank's waits when its peers fail it, and closing its communicator.
//!
//! RCCL waits for ever, on the host and on the GPU, and only an abort from another thread ends that.
//! A thread that is stuck in the driver may hold its locks. So one thread watches the GPU's
//! progress, and another, which keeps out of the driver, watches the clock.

use super::rccl::{self, Comm};
use super::world::{Member, Phase, Seat, TIMEOUT_REMEDY};
use crate::{Error, Result};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};
use std::{io, thread};

/// How long a drop waits for RCCL to close, which in turn may wait for the other ranks to.
const CLOSING_TIME: Duration = Duration::from_secs(10);

pub(super) struct Watchdog {
    comms: SyncSender<Comm>,
    /// Nothing is sent on it: it closes when the threads have ended.
    ended: parking_lot::Mutex<Receiver<()>>,
}

pub(super) fn no_thread(cause: io::Error) -> Error {
    Error::Communication(format!("cannot start a thread: {cause}; raise `ulimit -u`"))
}

impl Watchdog {
    /// Starts the threads, which end when the rank has left or the world has failed.
    pub(super) fn start(seat: &Arc<Seat>) -> Result<Self> {
        let ((comms, adopted), (running, ended)) = (mpsc::sync_channel(0), mpsc::channel());
        let named = |job| thread::Builder::new().name(format!("wavesmith {job}"));
        let (seat, observed) = (seat.clone(), seat.clone());
        let observer = named("ends").spawn(move || observe(&observed)).map_err(no_thread)?;
        let watch = move || {
            // Or RCCL would start up the first GPU for this thread. It is a call to the driver, so
            // `adopt` waits for it: nothing of this rank can be stuck yet.
            let current = rccl::enter(&seat.device);
            if let Ok(comm) = adopted.recv() {
                guard(&seat, comm);
            }
            let _ = observer.join();
            drop((current, seat, running));
        };
        named("clock").spawn(watch).map_err(no_thread)?;
        Ok(Self { comms, ended: ended.into() })
    }

    /// Hands over the communicator to abort or destroy.
    pub(super) fn adopt(&self, comm: Comm) {
        let _ = self.comms.send(comm);
    }

    /// Waits for the calls of a rank that has left, and then a while for RCCL.
    pub(super) fn finish(self, seat: &Seat) {
        let mut state = seat.world.lock();
        while state.check().is_ok() && !is_over(seat.member(&mut state)) {
            seat.world.pause(&mut state);
        }
        drop((state, self.comms));
        let _ = self.ended.lock().recv_timeout(CLOSING_TIME);
    }
}

fn is_over(member: &Member) -> bool {
    matches!(member.phase, Phase::Left) && member.queued.is_empty()
}

/// Takes calls off the rank's list as they end.
fn observe(seat: &Seat) {
    let mut state = seat.world.lock();
    while state.check().is_ok() && !is_over(seat.member(&mut state)) {
        let oldest = seat.member(&mut state).queued.front().map(|queued| queued.end.0);
        // SAFETY: only this thread takes events off the list, and they are of this device.
        let ask = |end| unsafe { seat.device.driver().is_complete(end) };
        match parking_lot::MutexGuard::unlocked(&mut state, || oldest.map_or(Ok(false), ask)) {
            Ok(true) => {
                let member = seat.member(&mut state);
                member.spare_events.extend(member.queued.pop_front().map(|queued| queued.end));
                member.since = Instant::now();
            }
            Ok(false) => seat.world.pause(&mut state),
            Err(error) => drop(seat.world.fail(&mut state, error)),
        }
    }
}

/// What the rank is waiting for, if anything.
fn occupation(member: &Member) -> Option<String> {
    match (member.queued.front(), member.phase) {
        (Some(queued), _) => Some(queued.call.to_string()),
        (None, Phase::Calling(call)) => Some(call.to_string()),
        (None, Phase::Joining) => Some("joining".into()),
        (None, Phase::Idle | Phase::Left) => None,
    }
}

fn guard(seat: &Seat, comm: Comm) {
    let (world, rank) = (&seat.world, seat.number);
    let mut state = world.lock();
    while state.check().is_ok() && !is_over(seat.member(&mut state)) {
        let member = seat.member(&mut state);
        let (timeout, occupation) = (member.timeout, occupation(member));
        let health = match member.phase {
            Phase::Joining => Ok(()),
            // SAFETY: only this thread ends the communicator.
            Phase::Idle | Phase::Calling(_) | Phase::Left => unsafe { comm.health() },
        };
        let problem = match (health, occupation) {
            (Err(cause), Some(work)) => format!("rank {rank} failed in {work}: {cause}"),
            (Err(cause), None) => format!("rank {rank} failed: {cause}"),
            (Ok(()), Some(work)) if member.since.elapsed() > timeout => format!(
                "rank {rank} of {} gave up on {work} after {timeout:?}: another rank has died, is \
                 missing or makes other calls; see that rank's output, and {TIMEOUT_REMEDY}",
                world.size
            ),
            (Ok(()), _) => {
                world.pause(&mut state);
                continue;
            }
        };
        world.fail(&mut state, Error::Communication(problem));
    }
    let has_failed = state.check().is_err();
    drop(state);
    // SAFETY: after a failure, whoever takes the turn later does not use the communicator. Without
    // one, the rank has left and its calls have ended.
    unsafe { if has_failed { comm.abort(|| drop(seat.turn.lock())) } else { comm.destroy() } }
}
