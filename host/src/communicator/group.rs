//! Checking calls, and ordering them with the streams.

use super::call::{Call, Operation};
use super::link::{self, Part};
use super::reduction::Arithmetic;
use super::{Communicator, Reducible, Reduction, meet};
use crate::capture::exclude_replays;
use crate::capturing::refuse_capture;
use crate::resource::Access;
use crate::transfer::Operand;
use crate::{Element, Error, Memory, MemoryMut, Result};
use bytemuck::Pod;
use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::{fmt, panic::Location, sync::Arc};

/// Calls that start together, so that none waits for another of them: the sends and receives of an
/// exchange, or the calls of several ranks that one thread drives.
///
/// Each method is that of [`Communicator`] with the same name, and keeps its buffers borrowed until
/// [`Self::submit`]. All calls are of one communicator, and each rank's are on one stream.
///
/// ```
/// use wavesmith::{Arch, Communicator, Device, Group};
///
/// let gpus = [Device::simulator(Arch::GFX942)?, Device::simulator(Arch::GFX942)?];
/// let swapped = Communicator::run(&gpus, |ranks| {
///     let (gpu, other) = (ranks.device(), 1 - ranks.rank());
///     let (ours, mut theirs) = (gpu.upload(&[ranks.rank() as u32])?, gpu.zeros::<u32>(1)?);
///     Group::new().send(ranks, &ours, other)?.receive(ranks, &mut theirs, other)?.submit()?;
///     theirs.download()
/// })?;
/// assert_eq!(swapped, [[1], [0]]);
/// # Ok::<(), wavesmith::Error>(())
/// ```
#[derive(Default)]
#[must_use = "nothing is queued until `submit`"]
#[doc(alias = "ncclGroupStart")]
pub struct Group<'a> {
    /// In the order of their ranks, in which their turns are taken.
    members: BTreeMap<usize, Member<'a>>,
    calls: Vec<Call>,
}

struct Member<'a> {
    ranks: &'a Communicator,
    first: Call,
    accesses: Vec<Access<'a>>,
}

/// That `whole` is `shares` times as long as `share`.
fn expect_shares(name: &str, whole: Operand<'_>, share: Operand<'_>, shares: usize) -> Result<()> {
    if share.len.checked_mul(shares) == Some(whole.len) {
        return Ok(());
    }
    let (whole, share) = (whole.len, share.len);
    Err(Error::Invalid(match shares {
        1 => format!("`{name}` has buffers of {share} and {whole} elements; slice the longer one"),
        _ => format!(
            "`{name}` among {shares} ranks needs {shares} times {share} elements in its other \
             buffer, which has {whole}; slice it, or pad the ranks' shares to one length"
        ),
    }))
}

impl<'a> Group<'a> {
    /// One with no calls.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a [`Communicator::all_reduce`].
    #[track_caller]
    pub fn all_reduce<T: Reducible>(
        self,
        ranks: &'a Communicator,
        from: &'a (impl Memory<T> + ?Sized),
        to: &'a mut (impl MemoryMut<T> + ?Sized),
        reduction: Reduction,
    ) -> Result<Self> {
        let (from, to) = (Operand::reading(from), Operand::writing(to));
        expect_shares("all_reduce", to, from, 1)?;
        let operation = Operation::AllReduce(Arithmetic::of::<T>(reduction));
        self.add::<T>(ranks, operation, from.len, [Some(from), Some(to)])
    }

    /// Adds a [`Communicator::all_reduce_in_place`].
    #[track_caller]
    pub fn all_reduce_in_place<T: Reducible>(
        self,
        ranks: &'a Communicator,
        buffer: &'a mut (impl MemoryMut<T> + ?Sized),
        reduction: Reduction,
    ) -> Result<Self> {
        let (buffer, arithmetic) = (Operand::writing(buffer), Arithmetic::of::<T>(reduction));
        self.add::<T>(ranks, Operation::AllReduce(arithmetic), buffer.len, [Some(buffer); 2])
    }

    /// Adds a [`Communicator::reduce`].
    #[track_caller]
    pub fn reduce<T: Reducible>(
        self,
        ranks: &'a Communicator,
        from: &'a (impl Memory<T> + ?Sized),
        to: &'a mut (impl MemoryMut<T> + ?Sized),
        reduction: Reduction,
        root: usize,
    ) -> Result<Self> {
        let (from, to) = (Operand::reading(from), Operand::writing(to));
        let to = (ranks.rank() == root).then_some(to);
        to.map_or(Ok(()), |to| expect_shares("reduce", to, from, 1))?;
        let operation = Operation::Reduce { arithmetic: Arithmetic::of::<T>(reduction), root };
        self.add::<T>(ranks, operation, from.len, [Some(from), to])
    }

    /// Adds a [`Communicator::broadcast`].
    #[track_caller]
    pub fn broadcast<T: Element + Pod>(
        self,
        ranks: &'a Communicator,
        buffer: &'a mut (impl MemoryMut<T> + ?Sized),
        root: usize,
    ) -> Result<Self> {
        let buffer = Operand::writing(buffer);
        self.add::<T>(ranks, Operation::Broadcast { root }, buffer.len, [Some(buffer); 2])
    }

    /// Adds a [`Communicator::all_gather`].
    #[track_caller]
    pub fn all_gather<T: Element + Pod>(
        self,
        ranks: &'a Communicator,
        from: &'a (impl Memory<T> + ?Sized),
        to: &'a mut (impl MemoryMut<T> + ?Sized),
    ) -> Result<Self> {
        let (from, to) = (Operand::reading(from), Operand::writing(to));
        expect_shares("all_gather", to, from, ranks.size())?;
        self.add::<T>(ranks, Operation::AllGather, from.len, [Some(from), Some(to)])
    }

    /// Adds a [`Communicator::reduce_scatter`].
    #[track_caller]
    pub fn reduce_scatter<T: Reducible>(
        self,
        ranks: &'a Communicator,
        from: &'a (impl Memory<T> + ?Sized),
        to: &'a mut (impl MemoryMut<T> + ?Sized),
        reduction: Reduction,
    ) -> Result<Self> {
        let (from, to) = (Operand::reading(from), Operand::writing(to));
        expect_shares("reduce_scatter", from, to, ranks.size())?;
        let operation = Operation::ReduceScatter(Arithmetic::of::<T>(reduction));
        self.add::<T>(ranks, operation, to.len, [Some(from), Some(to)])
    }

    /// Adds a [`Communicator::send`]. A rank may send to itself, if it also receives in the group.
    #[track_caller]
    pub fn send<T: Element + Pod>(
        self,
        ranks: &'a Communicator,
        from: &'a (impl Memory<T> + ?Sized),
        peer: usize,
    ) -> Result<Self> {
        let from = Operand::reading(from);
        self.add::<T>(ranks, Operation::Send { peer }, from.len, [Some(from), None])
    }

    /// Adds a [`Communicator::receive`].
    #[track_caller]
    pub fn receive<T: Element + Pod>(
        self,
        ranks: &'a Communicator,
        to: &'a mut (impl MemoryMut<T> + ?Sized),
        peer: usize,
    ) -> Result<Self> {
        let to = Operand::writing(to);
        self.add::<T>(ranks, Operation::Receive { peer }, to.len, [None, Some(to)])
    }

    /// `T` is `Pod` because a rank in another process may send any bytes.
    #[track_caller]
    fn add<T: Pod>(
        mut self,
        ranks: &'a Communicator,
        operation: Operation,
        len: usize,
        buffers: [Option<Operand<'a>>; 2],
    ) -> Result<Self> {
        self.admit(ranks, operation)?;
        let [from, to] = buffers.map(|buffer| buffer.map_or(0, |buffer| buffer.address));
        let (rank, bytes, place) =
            (ranks.rank(), (len * size_of::<T>()) as u64, Location::caller());
        let (element, element_name) = (TypeId::of::<T>(), type_name::<T>());
        let call = Call { rank, operation, element, element_name, len, bytes, from, to, place };
        let new = Member { ranks, first: call, accesses: Vec::new() };
        let member = self.members.entry(rank).or_insert(new);
        for buffer in buffers.into_iter().flatten() {
            member.accesses.push(buffer.access_on(&ranks.stream)?);
        }
        self.calls.push(call);
        Ok(self)
    }

    fn admit(&self, ranks: &Communicator, operation: Operation) -> Result<()> {
        let (rank, size, device) = (ranks.rank(), ranks.size(), ranks.device());
        let is_foreign =
            |it: &Member<'_>| !Arc::ptr_eq(&it.ranks.rank.seat.world, &ranks.rank.seat.world);
        let problem = if let Some(other) = operation.other_rank().filter(|&other| other >= size) {
            format!("there is no rank {other}; the communicator has {size}, numbered from 0")
        } else if ranks.stream.device() != device {
            let theirs = ranks.stream.device();
            format!(
                "rank {rank} is on {device} and the stream on another device, {theirs}; use one of its own"
            )
        } else if self.members.values().next().is_some_and(is_foreign) {
            "a group cannot hold calls of two communicators; submit one for each".into()
        } else if self.members.get(&rank).is_some_and(|it| it.ranks.stream != ranks.stream) {
            format!("a group cannot hold calls of rank {rank} on two streams; use one for all")
        } else {
            return Ok(());
        };
        Err(Error::Invalid(problem))
    }

    /// Queues the calls. It may block until the other ranks have made theirs.
    #[doc(alias = "ncclGroupEnd")]
    pub fn submit(self) -> Result<()> {
        refuse_capture("communicate")?;
        let members = self.members.values();
        let Some(first) = members.clone().next().map(|it| it.ranks) else { return Ok(()) };
        let _turns = Vec::from_iter(members.clone().map(|it| it.ranks.rank.seat.turn.lock()));
        let accesses = members.clone().flat_map(|it| it.accesses.iter().copied());
        let _no_replays = exclude_replays(accesses);
        members.clone().try_for_each(|it| it.ranks.stream.order(it.accesses.iter().copied()))?;
        let note =
            || members.clone().for_each(|it| it.ranks.stream.note(it.accesses.iter().copied()));
        // SAFETY: the turns are held and the buffers borrowed. Earlier conflicts are waited for,
        // and later ones will wait for what is noted.
        unsafe {
            if let Some(parts) = members.clone().map(Member::part).collect::<Option<Vec<_>>>() {
                return link::exchange(&parts, &self.calls, note);
            }
            let result = meet::exchange(&first.rank.seat, first.stream.queue(), &self.calls);
            note();
            result
        }
    }
}

impl<'a> Member<'a> {
    /// `None` if the rank needs no library.
    fn part(&self) -> Option<Part<'a>> {
        let Communicator { rank, stream } = self.ranks;
        let link = rank.link.as_ref()?;
        Some(Part { seat: &rank.seat, link, queue: stream.queue(), first: self.first })
    }
}

impl fmt::Debug for Group<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group").field("calls", &self.calls.len()).finish_non_exhaustive()
    }
}
