//! Ranks on real GPUs: RCCL's calls, made where the watchdog can see them.

use super::CommunicatorId;
use super::call::Call;
use super::rccl::{Comm, Rccl};
use super::watchdog::Watchdog;
use super::world::{Phase, Queued, Seat, State};
use crate::Result;
use crate::driver::{Command, Handle, Owned, Target};
use crate::order::Queue;
use std::{sync::Arc, time::Instant};

/// After an abort each kernel in the queue takes some 30 ms to notice, which adds to the timeout.
const MOST_UNFINISHED: usize = 64;

pub(super) struct Link {
    /// It is live while the world has not failed. After that only a holder of the seat's turn who
    /// has seen no failure may go on with it.
    comm: Comm,
}

/// One rank's share of a group.
pub(super) struct Part<'a> {
    pub(super) seat: &'a Seat,
    pub(super) link: &'a Link,
    pub(super) queue: &'a Arc<Queue>,
    pub(super) first: Call,
}

/// Joins ranks of one world, each under its watchdog.
pub(super) fn join(
    rccl: Rccl,
    id: CommunicatorId,
    ranks: &[(&Seat, &Watchdog)],
) -> Result<Vec<Link>> {
    let _turns = Vec::from_iter(ranks.iter().map(|(seat, _)| seat.turn.lock()));
    let (first, mut links) = (ranks[0].0, Vec::new());
    // Within a group RCCL gives out the handle at once, so the wait at its end can be aborted.
    let joined = rccl.group(&first.device, || {
        ranks.iter().try_for_each(|(seat, watchdog)| {
            let comm = rccl.init(&seat.device, [seat.number, seat.world.size], id.to_bytes())?;
            watchdog.adopt(comm);
            links.push(Link { comm });
            Ok(())
        })
    });
    let state = &mut *first.world.lock();
    joined.map_err(|error| first.world.fail(state, error))?;
    state.check().map(|()| links)
}

/// Queues calls, and has `note` number them on their queues.
///
/// # Safety
/// The caller holds each part's turn, and each call has its part. The queues are open and follow
/// the work that conflicts with the calls, whose memory is theirs until they have run.
pub(super) unsafe fn exchange(
    parts: &[Part<'_>],
    calls: &[Call],
    note: impl FnOnce(),
) -> Result<()> {
    let (first, world) = (&parts[0], &parts[0].seat.world);
    parts.iter().try_for_each(Part::wait_for_room)?;
    let mut state = world.lock();
    world.enter(&mut state, calls, |_| Ok(()))?;
    let spare_events = Vec::from_iter(parts.iter().map(|part| part.begin(&mut state)));
    drop(state);

    let queued = first.link.comm.rccl.group(&first.seat.device, || {
        parts.iter().try_for_each(|Part { seat, link, queue, .. }| {
            let mut own = calls.iter().filter(|call| call.rank == seat.number);
            // SAFETY: the caller's contract, and no failure was seen under the turn.
            own.try_for_each(|call| unsafe { link.comm.queue(&seat.device, call, queue.handle()) })
        })
    });
    // Even a failure may have queued a part.
    note();
    let marked = queued.and_then(|()| {
        let marks = parts.iter().zip(spare_events).map(|(part, spare)| part.mark_end(spare));
        marks.collect::<Result<Vec<_>>>()
    });

    let state = &mut *world.lock();
    let checked = state.check();
    for (part, queued) in parts.iter().zip(marked.map_err(|error| world.fail(state, error))?) {
        let member = part.seat.member(state);
        member.phase = Phase::Idle;
        member.queued.push_back(queued);
    }
    checked
}

impl Part<'_> {
    fn wait_for_room(&self) -> Result<()> {
        let mut state = self.seat.world.lock();
        let old = self.seat.member(&mut state).queued.iter().nth_back(MOST_UNFINISHED - 1);
        let Some(end) = old.map(|queued| queued.end.0) else { return Ok(()) };
        drop(state);
        // SAFETY: the rank's events last as long as the world, and are of its device.
        unsafe { self.queue.driver().synchronize(Target::Event(end)) }
    }

    /// Starts the clock unless it is running, and gives an event if there is one to spare.
    fn begin(&self, state: &mut State) -> Option<(Handle, Owned)> {
        let member = self.seat.member(state);
        if member.queued.is_empty() {
            member.since = Instant::now();
        }
        member.phase = Phase::Calling(self.first);
        member.spare_events.pop()
    }

    fn mark_end(&self, spare: Option<(Handle, Owned)>) -> Result<Queued> {
        let end = spare.map_or_else(|| Owned::event(self.queue.driver(), false), Ok)?;
        // SAFETY: the queue is open, and the event is of its device.
        unsafe { self.queue.submit(&Command::Record(end.0))? };
        Ok(Queued { call: self.first, queue: self.queue.clone(), tick: self.queue.end(), end })
    }
}
