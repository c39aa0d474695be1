//! The ways to get a communicator.

use super::rank::{Rank, needs_library};
use super::watchdog::no_thread;
use super::{Communicator, CommunicatorId};
use crate::capturing::refuse_capture;
use crate::variables::variable;
use crate::{Backend, Device, Error, Result};
use parking_lot::Mutex;
use std::{panic, slice, sync::Arc, thread, time::Duration};

/// RCCL counts ranks in an `int`.
const MOST_RANKS: usize = i32::MAX as usize;

fn default_timeout(device: &Device) -> Result<Duration> {
    let parse = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let expected = "a positive number of seconds";
    let set = variable("WAVESMITH_COMMUNICATOR_TIMEOUT", expected, |text| {
        parse(text).filter(|timeout| !timeout.is_zero())
    })?;
    Ok(set.unwrap_or(match device.driver().backend() {
        Backend::Hip | Backend::Cuda => Duration::from_mins(10),
        Backend::Simulator => Duration::from_secs(30),
    }))
}

impl Communicator {
    /// A rank for each of these devices, in their order. They are distinct, and of one back end.
    /// One device alone needs no library.
    #[doc(alias = "ncclCommInitAll")]
    pub fn of_devices(devices: &[Device]) -> Result<Vec<Self>> {
        let Some(first) = devices.first() else {
            return Err(Error::Invalid("a communicator needs a device; the list is empty".into()));
        };
        let backend = first.driver().backend();
        if let Some(other) = devices.iter().find(|it| it.driver().backend() != backend) {
            return Err(Error::Invalid(format!(
                "{first} and {other} cannot be in one communicator; list devices of one back end"
            )));
        }
        let id = match needs_library(backend, devices.len()) {
            true => CommunicatorId::new(first)?,
            false => CommunicatorId::local(),
        };
        Self::start(devices, [0, devices.len()], id, default_timeout(first)?)
    }

    /// Runs `work` as each rank of [`Self::of_devices`], on a thread each, waits for their streams,
    /// and gives the results in order.
    ///
    /// When a rank fails or panics, those that wait for it fail too. It is the first error or the
    /// panic that comes back.
    pub fn run<R: Send, E: From<Error> + Send>(
        devices: &[Device],
        work: impl Fn(&Self) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let (ranks, first_error) = (Self::of_devices(devices)?, Mutex::new(None));
        let keep = |error: E| _ = first_error.lock().get_or_insert(error);
        // The error is kept before the rank is dropped, which is what fails the others.
        let act = |rank: Self| {
            let finish = |result| Ok(rank.stream.synchronize().map(|()| result)?);
            work(&rank).and_then(finish).map_err(keep).ok()
        };
        let results = thread::scope(|scope| {
            let mut ranks = ranks.into_iter();
            let threads = Vec::from_iter(ranks.by_ref().map_while(|rank| {
                let thread = thread::Builder::new().name(format!("rank {}", rank.rank()));
                let started = thread.spawn_scoped(scope, || act(rank));
                started.map_err(|cause| keep(no_thread(cause).into())).ok()
            }));
            drop(ranks);
            let ends = threads.into_iter().map(|thread| thread.join());
            ends.filter_map(|end| end.unwrap_or_else(|it| panic::resume_unwind(it))).collect()
        });
        first_error.into_inner().map_or(Ok(results), Err)
    }

    /// Joins as `rank` of `size`, and returns when all have. Every rank passes the same `id`.
    /// Simulated ranks must be threads of one process.
    ///
    /// It is an error if they have not all joined within the default of [`Self::timeout`].
    #[doc(alias = "ncclCommInitRank")]
    pub fn join(device: &Device, rank: usize, size: usize, id: CommunicatorId) -> Result<Self> {
        Self::join_within(device, rank, size, id, default_timeout(device)?)
    }

    /// [`Self::join`] with a timeout, which also becomes that of the calls.
    pub fn join_within(
        device: &Device,
        rank: usize,
        size: usize,
        id: CommunicatorId,
        timeout: Duration,
    ) -> Result<Self> {
        if rank >= size || size > MOST_RANKS {
            return Err(Error::Invalid(format!(
                "cannot join as rank {rank} of {size}; ranks count from 0, and there are at most \
                 {MOST_RANKS}"
            )));
        }
        id.check(device.driver().backend())?;
        Ok(Self::start(slice::from_ref(device), [rank, size], id, timeout)?.remove(0))
    }

    fn start(
        devices: &[Device],
        first_and_size: [usize; 2],
        id: CommunicatorId,
        timeout: Duration,
    ) -> Result<Vec<Self>> {
        refuse_capture("start a communicator")?;
        let ranks = Rank::join(devices, first_and_size, id, timeout)?.into_iter();
        let wrap =
            |rank: Rank| Self { stream: rank.seat.device.default_stream(), rank: Arc::new(rank) };
        Ok(ranks.map(wrap).collect())
    }
}
