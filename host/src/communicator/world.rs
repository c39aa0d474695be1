//! What the ranks of one communicator share, as far as they are in this process.

use super::CommunicatorId;
use super::call::Call;
use super::ledger::Ledger;
use crate::driver::{Handle, Owned};
use crate::order::Queue;
use crate::{Device, Error, Result};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// How often whatever waits looks at the clock and the GPU.
const PERIOD: Duration = Duration::from_millis(20);

pub(super) const TIMEOUT_REMEDY: &str =
    "if it is only slow, raise WAVESMITH_COMMUNICATOR_TIMEOUT or the communicator's own timeout";

/// Only the holder of this lock may lock several worlds.
static WORLDS: Mutex<Vec<Weak<World>>> = Mutex::new(Vec::new());

pub(super) struct World {
    id: CommunicatorId,
    pub(super) size: usize,
    /// No driver is called under this lock while a GPU could be stuck, or the watchdog would be too.
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) members: BTreeMap<usize, Member>,
    pub(super) ledger: Ledger,
    /// The first thing that went wrong. Nothing is started after it.
    failure: Option<Error>,
}

/// What a rank's thread is doing in the communicator.
#[derive(Clone, Copy)]
pub(super) enum Phase {
    Joining,
    Idle,
    Calling(Call),
    Left,
}

pub(super) struct Member {
    pub(super) device: Device,
    pub(super) timeout: Duration,
    pub(super) phase: Phase,
    /// What is on a real GPU and has not been seen to end, oldest first.
    pub(super) queued: VecDeque<Queued>,
    pub(super) spare_events: Vec<(Handle, Owned)>,
    /// When the oldest unfinished thing got its turn.
    pub(super) since: Instant,
}

pub(super) struct Queued {
    pub(super) call: Call,
    pub(super) queue: Arc<Queue>,
    pub(super) tick: u64,
    pub(super) end: (Handle, Owned),
}

/// A rank's place in a world.
pub(super) struct Seat {
    pub(super) world: Arc<World>,
    pub(super) number: usize,
    pub(super) device: Device,
    /// Held for the length of a call.
    pub(super) turn: Mutex<()>,
}

impl Seat {
    /// Enters the world of `id`, which is made if this rank is the first.
    pub(super) fn take(
        device: &Device,
        [number, size]: [usize; 2],
        id: CommunicatorId,
        timeout: Duration,
    ) -> Result<Arc<Self>> {
        let world = World::find(id, size);
        let mut state = world.lock();
        if let Some(problem) = state.objection(device, [number, size], world.size) {
            let error = Error::Communication(problem);
            let is_forming = state.members.values().all(|it| matches!(it.phase, Phase::Joining));
            return Err(if is_forming { world.fail(&mut state, error) } else { error });
        }
        state.check()?;
        let (device, (queued, spare_events)) = (device.clone(), Default::default());
        let (phase, since) = (Phase::Joining, Instant::now());
        let member = Member { device: device.clone(), timeout, phase, queued, spare_events, since };
        state.members.insert(number, member);
        state.ledger.admit(number);
        drop(state);
        world.notify();
        Ok(Arc::new(Self { world, number, device, turn: Mutex::default() }))
    }

    pub(super) fn member<'a>(&self, state: &'a mut State) -> &'a mut Member {
        state.members.get_mut(&self.number).expect("a seat's member stays")
    }

    pub(super) fn leave(&self) {
        let state = &mut *self.world.lock();
        self.member(state).phase = Phase::Left;
        // It is those that wait for this rank that report it.
        let _ = self.world.refuse_waits_for_leavers(state);
        self.world.notify();
    }
}

impl State {
    pub(super) fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn objection(&self, device: &Device, [rank, size]: [usize; 2], ours: usize) -> Option<String> {
        if self.members.contains_key(&rank) {
            return Some(format!(
                "rank {rank} joins twice with one id; give each rank its own number, and each \
                 communicator a new id"
            ));
        }
        if let Some(other) = self.members.keys().next().filter(|_| size != ours) {
            return Some(format!(
                "ranks disagree on their number: rank {other} joins as one of {ours}, but rank \
                 {rank} as one of {size}; give all the same size"
            ));
        }
        let (other, _) = self.members.iter().find(|(_, member)| member.device == *device)?;
        Some(format!(
            "ranks {other} and {rank} are both on {device}; give each rank a GPU of its own, or \
             simulate them with WAVESMITH_DEVICE=sim and `Device::for_rank`"
        ))
    }
}

impl World {
    fn find(id: CommunicatorId, size: usize) -> Arc<Self> {
        let mut all = WORLDS.lock();
        all.retain(|world| world.strong_count() > 0);
        let others = Vec::from_iter(all.iter().filter_map(Weak::upgrade));
        let world = others.iter().find(|world| world.id == id).cloned().unwrap_or_else(|| {
            let (state, changed) = Default::default();
            let world = Arc::new(Self { id, size, state, changed });
            all.push(Arc::downgrade(&world));
            world
        });
        // The last holder of another world frees its devices, which may take long.
        drop(all);
        world
    }

    /// Shows `look` every world of the process as it is at one moment.
    pub(super) fn with_all(look: impl FnOnce(&mut [(&Self, MutexGuard<'_, State>)])) {
        let all = WORLDS.lock();
        let worlds = Vec::from_iter(all.iter().filter_map(Weak::upgrade));
        look(&mut Vec::from_iter(worlds.iter().map(|world| (&**world, world.lock()))));
        drop(all);
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub(super) fn notify(&self) {
        self.changed.notify_all();
    }

    /// Lets go of the state until it changes, or for a moment.
    pub(super) fn pause(&self, state: &mut MutexGuard<'_, State>) {
        self.changed.wait_for(state, PERIOD);
    }

    /// Ends the communicator, and gives the first failure. The streams learn of it before any
    /// watchdog stops their kernels, so no wait takes a stopped one for finished.
    pub(super) fn fail(&self, state: &mut State, error: Error) -> Error {
        if let Err(first) = state.check() {
            return first;
        }
        let queued = state.members.values().flat_map(|member| &member.queued);
        for Queued { queue, .. } in queued.filter(|it| !it.queue.has_finished(it.tick)) {
            queue.fail(error.clone());
        }
        self.notify();
        state.failure.insert(error).clone()
    }

    /// Enters calls in the ledger, and passes on each operation that they complete.
    pub(super) fn enter(
        &self,
        state: &mut State,
        calls: &[Call],
        mut complete: impl FnMut(&[Call]) -> Result<()>,
    ) -> Result<()> {
        state.check()?;
        for &call in calls {
            let whole = state.ledger.add(call).map_err(Error::Communication);
            let entered = whole.and_then(|whole| whole.map_or(Ok(()), |calls| complete(&calls)));
            entered.map_err(|error| self.fail(state, error))?;
        }
        self.refuse_waits_for_leavers(state)
    }

    fn refuse_waits_for_leavers(&self, state: &mut State) -> Result<()> {
        let has_left = |rank| matches!(state.members[&rank].phase, Phase::Left);
        let Some((&call, gone)) = state.ledger.waits().find(|&(_, rank)| has_left(rank)) else {
            return Ok(());
        };
        let problem = format!(
            "rank {} waits in {call} for rank {gone}, which has dropped its communicator; \
             see why that rank ended early",
            call.rank
        );
        Err(self.fail(state, Error::Communication(problem)))
    }
}
