//! Moving data among GPUs.
//!
//! A [`Group`] checks its arguments, makes `call`s of them and orders them with the streams. The
//! ranks of a communicator that are in this process share a `world`, whose `ledger` matches their
//! calls. From there, simulated ranks and a lone one `meet` and make `copies`. The others go over a
//! `link` to `rccl`, with a `watchdog` beside it.

mod call;
mod copies;
mod deadlock;
mod group;
mod id;
mod ledger;
mod link;
mod meet;
mod rank;
mod rccl;
mod reduction;
mod start;
mod watchdog;
mod world;

pub use group::Group;
pub use id::CommunicatorId;
pub use rccl::Rccl;
pub use reduction::{Reducible, Reduction};

use crate::{Device, Element, Memory, MemoryMut, Result, Stream};
use bytemuck::Pod;
use rank::Rank;
use std::{fmt, sync::Arc, time::Duration};

/// One rank of a set of GPUs that exchange data, through RCCL (NCCL on NVIDIA's) or in the
/// simulator. It takes the `communicator` feature. Clones are cheap and are the same rank.
///
/// Every rank makes the same collective calls in the same order, with the same type and length.
/// Each is queued on the communicator's stream, and ordered with other work as a launch is. A call
/// may block until the other ranks make theirs, so each rank needs a thread or a process, unless
/// a [`Group`] holds the calls of all.
///
/// ```
/// use wavesmith::{Arch, Communicator, Device, Reduction};
///
/// let gpus = [Device::simulator(Arch::GFX942)?, Device::simulator(Arch::GFX942)?];
/// let sums = Communicator::run(&gpus, |ranks| {
///     let mut x = ranks.device().upload(&[1, ranks.rank() as u32])?;
///     ranks.all_reduce_in_place(&mut x, Reduction::Sum)?;
///     x.download()
/// })?;
/// assert_eq!(sums, [[2, 1], [2, 1]]);
/// # Ok::<(), wavesmith::Error>(())
/// ```
///
/// When a rank is late or gone, the call or the next wait for its stream gives
/// [`Error::Communication`](crate::Error::Communication), and so does every later call. Dropping
/// the last clone waits for its calls to end.
#[derive(Clone)]
#[doc(alias("ncclComm_t", "ncclCommDestroy"))]
pub struct Communicator {
    rank: Arc<Rank>,
    stream: Stream,
}

impl Communicator {
    /// Its number among the ranks, from 0.
    #[doc(alias = "ncclCommUserRank")]
    pub fn rank(&self) -> usize {
        self.rank.seat.number
    }

    /// The number of ranks.
    #[doc(alias = "ncclCommCount")]
    pub fn size(&self) -> usize {
        self.rank.seat.world.size
    }

    /// The device that it joined with.
    pub fn device(&self) -> &Device {
        &self.rank.seat.device
    }

    /// The stream that its calls are queued on: the device's default, unless it came from
    /// [`Self::on`].
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The same rank, with its calls queued on another stream of its device.
    pub fn on(&self, stream: &Stream) -> Self {
        Self { rank: self.rank.clone(), stream: stream.clone() }
    }

    /// How long a call may take, from when it is made or the one before it ends.
    ///
    /// It starts as the seconds in `WAVESMITH_COMMUNICATOR_TIMEOUT`, or else as 10 minutes. In the
    /// simulator it starts as 30 seconds, and time counts only while no rank runs a kernel.
    pub fn timeout(&self) -> Duration {
        self.rank.seat.member(&mut self.rank.seat.world.lock()).timeout
    }

    /// Changes [`Self::timeout`] for this rank, also for the calls that are under way.
    pub fn set_timeout(&self, timeout: Duration) {
        self.rank.seat.member(&mut self.rank.seat.world.lock()).timeout = timeout;
    }

    /// Sets each element of every rank's `to` to the reduction of that element of all `from`s.
    #[doc(alias = "ncclAllReduce")]
    #[track_caller]
    pub fn all_reduce<T: Reducible>(
        &self,
        from: &(impl Memory<T> + ?Sized),
        to: &mut (impl MemoryMut<T> + ?Sized),
        reduction: Reduction,
    ) -> Result<()> {
        Group::new().all_reduce(self, from, to, reduction)?.submit()
    }

    /// [`Self::all_reduce`] from a buffer into itself.
    #[track_caller]
    pub fn all_reduce_in_place<T: Reducible>(
        &self,
        buffer: &mut (impl MemoryMut<T> + ?Sized),
        reduction: Reduction,
    ) -> Result<()> {
        Group::new().all_reduce_in_place(self, buffer, reduction)?.submit()
    }

    /// [`Self::all_reduce`] for the rank `root` alone. The others' `to` is left as it is, and may
    /// be empty.
    #[doc(alias = "ncclReduce")]
    #[track_caller]
    pub fn reduce<T: Reducible>(
        &self,
        from: &(impl Memory<T> + ?Sized),
        to: &mut (impl MemoryMut<T> + ?Sized),
        reduction: Reduction,
        root: usize,
    ) -> Result<()> {
        Group::new().reduce(self, from, to, reduction, root)?.submit()
    }

    /// Copies the buffer of the rank `root` over those of the others.
    #[doc(alias("ncclBroadcast", "ncclBcast"))]
    #[track_caller]
    pub fn broadcast<T: Element + Pod>(
        &self,
        buffer: &mut (impl MemoryMut<T> + ?Sized),
        root: usize,
    ) -> Result<()> {
        Group::new().broadcast(self, buffer, root)?.submit()
    }

    /// Fills every rank's `to` with all `from`s, in the order of their ranks. `to` is
    /// [`Self::size`] times as long.
    #[doc(alias = "ncclAllGather")]
    #[track_caller]
    pub fn all_gather<T: Element + Pod>(
        &self,
        from: &(impl Memory<T> + ?Sized),
        to: &mut (impl MemoryMut<T> + ?Sized),
    ) -> Result<()> {
        Group::new().all_gather(self, from, to)?.submit()
    }

    /// Reduces all `from`s, and gives each rank its part of the result, in the order of the ranks.
    /// `from` is [`Self::size`] times as long as `to`.
    #[doc(alias = "ncclReduceScatter")]
    #[track_caller]
    pub fn reduce_scatter<T: Reducible>(
        &self,
        from: &(impl Memory<T> + ?Sized),
        to: &mut (impl MemoryMut<T> + ?Sized),
        reduction: Reduction,
    ) -> Result<()> {
        Group::new().reduce_scatter(self, from, to, reduction)?.submit()
    }

    /// Sends a buffer to the next [`Self::receive`] of `peer` from this rank. It does not end
    /// before that, so ranks that send to each other need a [`Group`].
    #[doc(alias = "ncclSend")]
    #[track_caller]
    pub fn send<T: Element + Pod>(
        &self,
        from: &(impl Memory<T> + ?Sized),
        peer: usize,
    ) -> Result<()> {
        Group::new().send(self, from, peer)?.submit()
    }

    /// Fills a buffer with what `peer` sends next to this rank, which has its type and length.
    #[doc(alias = "ncclRecv")]
    #[track_caller]
    pub fn receive<T: Element + Pod>(
        &self,
        to: &mut (impl MemoryMut<T> + ?Sized),
        peer: usize,
    ) -> Result<()> {
        Group::new().receive(self, to, peer)?.submit()
    }
}

impl fmt::Debug for Communicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Communicator(rank {} of {} on {})", self.rank(), self.size(), self.device())
    }
}
